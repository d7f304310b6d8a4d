//! Suggestions for a misspelt name.

/// The candidate most like `wrong`, if one is near enough to be what was meant.
pub fn closest<'c>(wrong: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let wrong = wrong.to_lowercase();
    let scored =
        candidates.into_iter().map(|candidate| (strsim::jaro_winkler(&wrong, &candidate.to_lowercase()), candidate));
    scored
        .filter(|(score, _)| *score > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
        .map(|(_, candidate)| candidate)
}

/// The end of an error message that suggests the closest of `known`, or else nothing.
pub fn did_you_mean<'k>(written: &str, known: impl Iterator<Item = &'k str>) -> String {
    closest(written, known).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}
