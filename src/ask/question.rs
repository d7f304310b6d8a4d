//! Recognises a question about the code. No model is involved: a question is a few fixed phrases around some names.

use super::request::bare;
use crate::prelude::*;
use crate::source::language_of;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    Impact,
    Tests,
    /// A key's value, or else what a name is.
    Value,
    Path,
    /// A path, with its goal named before its start.
    PathBackwards,
    Reach,
    Users,
    Sharding,
    Changes,
    LastCommit,
}

#[derive(Debug, PartialEq)]
pub struct Question {
    pub topic: Topic,
    pub names: Vec<String>,
    /// The words after "for", "with" and their like: configuration files, settings and a number of devices.
    pub circumstances: Vec<String>,
}

/// `_` is a name, `+` is several, `a|b` is either word, and `?` makes a word optional. The first match counts.
const FORMS: &[(&str, Topic)] = &[
    (
        "what|which tests do|should|must? i|we? need? to? run? cover|reach|exercise|run? for|after|if|when? i|we? CHANGE? +",
        Topic::Tests,
    ),
    ("what|which tests do|should|must? i|we? need? to? run", Topic::Tests),
    (
        "what will|would|could|can|might? i|we? break|breaks|happens|happen|changes if|when|by i|we? CHANGE PART? of? +",
        Topic::Impact,
    ),
    ("what will|would|could|can|might? break|breaks|happens|happen if|when _ changes|changed", Topic::Impact),
    ("if|when i|we CHANGE PART? of? + what will|would|could|can|might? break|breaks|happens|happen", Topic::Impact),
    ("what is|are|gets|would|will be? affected|impacted by|if|when i|we? CHANGE? to? +", Topic::Impact),
    ("what does|would|will CHANGE _ break|affect", Topic::Impact),
    ("what? is? impact of CHANGE? +", Topic::Impact),
    ("is it safe to CHANGE +", Topic::Impact),
    ("can i|we safely? CHANGE +", Topic::Impact),
    ("what|who depends on _", Topic::Impact),
    ("what does|did|do|will|would i|we|my|our|this change|changes|edit|edits? break|affect", Topic::Impact),
    ("how do|can i|we get from _ to _", Topic::Path),
    ("how does|do|can|would|will i|we? _? get|reach|call|arrive|lead to|at|into? _", Topic::Path),
    ("how does|do|can|would|will i|we? _? end up calling|in|at|running _", Topic::Path),
    ("does|can|will _ reach|call|run _", Topic::Path),
    ("what|show? is? call? path|chain of? calls? from _ to _", Topic::Path),
    ("how is|does _ get? reached|called|run|invoked from|by _", Topic::PathBackwards),
    ("how|when is|does _ get? reached|called|run|invoked", Topic::Path),
    ("what|which code? is|gets switched|turned? off|disabled in|from? _?", Topic::Reach),
    ("what|which code? can? run|runs from|in _", Topic::Reach),
    ("how is|are + sharded|partitioned", Topic::Sharding),
    ("what has? changed in|with last|latest commit", Topic::LastCommit),
    ("what has? changed since|after _", Topic::Changes),
    ("what has? changed between _ and _", Topic::Changes),
    ("what has? changed", Topic::Changes),
    ("who|what calls|uses|reads|imports _", Topic::Users),
    ("where is|are _ called|used|read|defined|set|imported", Topic::Users),
    ("where does _ come from", Topic::Value),
    ("what|which value does _ have|get|take", Topic::Value),
    ("what is|are + set to", Topic::Value),
    ("what is|are default? value|values? of|for? +", Topic::Value),
    ("what does _ do|mean", Topic::Users),
];

const PART: &str = "signature|body|default|value|behaviour|behavior|name";
const CHANGE: &str =
    "change|changed|changing|edit|editing|modify|modifying|remove|removing|delete|deleting|rename|renaming|touch";
/// Left out before matching. They say what kind of thing a name is, or nothing.
const FILLERS: [&str; 14] = [
    "the",
    "a",
    "an",
    "please",
    "function",
    "method",
    "class",
    "module",
    "file",
    "key",
    "setting",
    "effective",
    "actually",
    "ever",
];
const CIRCUMSTANCES: [&str; 7] = ["for", "with", "under", "when", "on", "in", "using"];
/// Longer text is a request, or pasted output.
const MOST_WORDS: usize = 30;

/// Whether the text asks something, rather than asks for pages.
pub fn is_question(text: &str) -> bool {
    const OPENINGS: [&str; 14] =
        ["what", "what's", "who", "where", "which", "how", "why", "when", "is", "are", "does", "do", "if", "should"];
    text.split_whitespace().next().is_some_and(|word| is_one_of(word, &OPENINGS))
        && !text.to_lowercase().contains("documentation for")
}

pub fn parse(text: &str) -> Option<Question> {
    let text = text.replace(['’'], "'").replace("What's", "What is").replace("what's", "what is").replace(" = ", "=");
    let words = text.split_whitespace().map(|word| {
        // A word in quotes is a name, whatever it says.
        let is_quoted = word.starts_with(['`', '"', '\'', '“']);
        (
            is_quoted,
            if word.contains('=') { word.trim_matches(['`', '?', ',']) } else { bare(word).trim_end_matches('(') },
        )
    });
    let words = words.filter(|(_, word)| !word.is_empty()).take(MOST_WORDS + 1).collect_vec();
    let is_filler = |&(is_quoted, word): &(bool, &str)| !is_quoted && FILLERS.contains(&&*word.to_lowercase());
    let kept = words.iter().filter(|word| !is_filler(word)).map(|(_, word)| *word).collect_vec();
    let all = words.iter().map(|(_, word)| *word).collect_vec();
    // The second try is for a name that is a filler, as in "what is key".
    let without_articles = all.iter().copied().filter(|word| !FILLERS[..3].contains(word)).collect_vec();
    [kept, without_articles].iter().filter(|_| all.len() <= MOST_WORDS).find_map(|words| {
        FORMS.iter().find_map(|(form, topic)| {
            let (form, mut names) = (form.replace("CHANGE", CHANGE).replace("PART", PART), Vec::new());
            let rest = matched(&form.split(' ').collect_vec(), words, &mut names)?;
            let circumstances = rest.iter().filter(|word| !is_one_of(word, &CIRCUMSTANCES) && **word != "and");
            names.retain(|name| name != "and");
            Some(Question { topic: *topic, names, circumstances: circumstances.map(|&word| word.to_owned()).collect() })
        })
    })
}

fn is_one_of(word: &str, known: &[&str]) -> bool {
    known.iter().any(|other| word.eq_ignore_ascii_case(other))
}

/// The words after the form, which are none or begin with "for" or its like. The names are added to `names`.
fn matched<'w, 't>(form: &[&str], words: &'w [&'t str], names: &mut Vec<String>) -> Option<&'w [&'t str]> {
    let Some((part, later)) = form.split_first() else {
        return words.first().is_none_or(|word| is_one_of(word, &CIRCUMSTANCES)).then_some(words);
    };
    let (choices, known) = (part.trim_end_matches('?'), names.len());
    if let Some((word, rest)) = words.split_first() {
        let is_name = matches!(choices, "_" | "+") && !is_one_of(word, &CIRCUMSTANCES);
        if is_name || is_one_of(word, &choices.split('|').collect_vec()) {
            // "`f` in a.py" is `a.py:f`.
            let (name, rest) = match rest {
                ["in" | "of", file, rest @ ..] if is_name && language_of(file).is_some() => {
                    (format!("{file}:{word}"), rest)
                }
                _ => (word.to_string(), rest),
            };
            names.extend(is_name.then_some(name));
            let found = matched(later, rest, names).or_else(|| (choices == "+").then(|| matched(form, rest, names))?);
            if found.is_some() {
                return found;
            }
            names.truncate(known);
        }
    }
    part.ends_with('?').then(|| matched(later, words, names))?
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn a_name_comes_back_however_it_is_asked_about(
            name in "x[a-zA-Zé_]{1,6}(\\.py|\\.[a-z]{2,5}|::f)?",
            form in prop::sample::select(vec![
                ("What breaks if I change @?", Topic::Impact), ("what would break when we remove the function @", Topic::Impact),
                ("Which tests should I run after changing @?", Topic::Tests), ("which tests cover @", Topic::Tests),
                ("what's @ for small-7b?", Topic::Value), ("What is the value of @ when a=1", Topic::Value),
                ("how is @ reached", Topic::Path), ("Who calls @?", Topic::Users),
            ]),
            quote in prop::sample::select(vec!["", "`", "\""]),
        ) {
            let question = parse(&form.0.replace('@', &format!("{quote}{name}{quote}"))).unwrap();
            prop_assert_eq!((question.topic, question.names), (form.1, vec![name]));
        }
    }
}
