//! Ranked search. The site's `search.js` ranks the same index in the same way: change both together.

use super::subject::{Scope, Subject, named_symbols};
use crate::analyze::docstring::is_licence;
use crate::analyze::guides::{GuideSection, sections};
use crate::catalog::source_of;
use crate::facts::Codebase;
use crate::markdown::{shortened, slug};
use crate::model::DataFile;
use crate::prelude::*;

/// Where a word stands in an entry. The position in [`FIELD_WEIGHTS`].
#[derive(Clone, Copy)]
enum Field {
    Name,
    /// The class, module and folders around it.
    Place,
    Text,
}

const FIELD_WEIGHTS: [f64; 3] = [10.0, 4.0, 2.0];
const WHOLE_NAME_WEIGHT: f64 = 60.0;
const COVERAGE_WEIGHT: f64 = 8.0;
const STOP_WORDS: [&str; 14] =
    ["a", "an", "the", "of", "to", "in", "is", "and", "for", "how", "what", "where", "does", "are"];

#[derive(Serialize)]
pub struct Entry {
    pub kind: &'static str,
    pub path: String,
    /// None for a module.
    pub symbol: Option<String>,
    pub line: Option<u32>,
    pub page: Option<String>,
    pub anchor: Option<String>,
    pub summary: String,
    /// The words of its own name, run together, and how many they are.
    #[serde(skip)]
    pub name: (String, usize),
    /// Multiplies its score: above 1 for what is much used, well below for tests.
    #[serde(skip)]
    pub weight: f64,
}

pub struct SearchIndex {
    pub entries: Vec<Entry>,
    /// For each word, the entries that hold it: position × 4 + field.
    pub postings: FxHashMap<String, Vec<u32>>,
}

/// The lower-case words of `text`, split at snake_case and CamelCase too.
pub fn words(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for run in text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty()) {
        let (mut start, mut previous) = (0, ' ');
        for (at, character) in run.char_indices() {
            let starts_word = || run[at + character.len_utf8()..].starts_with(char::is_lowercase);
            if at > 0 && character.is_uppercase() && (previous.is_lowercase() || starts_word()) {
                found.push(run[start..at].to_lowercase());
                start = at;
            }
            previous = character;
        }
        found.push(run[start..].to_lowercase());
    }
    found
}

/// With the words of each field, between spaces.
type Indexed = (Entry, [String; 3]);

fn indexed(mut entry: Entry, name: &str, place: &str, text: &str) -> Indexed {
    let mut name = words(name);
    entry.name = (name.concat(), name.len());
    name.push(entry.name.0.clone());
    (entry, [name, words(place), words(text)].map(|words| words.join(" ")))
}

fn weight(code: &Codebase, subject: Subject) -> f64 {
    let (index, config) = (&code.index, code.config());
    let (users, factor) = match subject {
        Subject::Module(file) => (index.graph.dependents(file).len(), 1.05),
        Subject::Key { family, name } => (config.families[family].readers_of(name).len(), 1.05),
        Subject::Feature { .. } => (0, 0.9),
        Subject::Symbol(symbol) => {
            let factor = match &index[symbol] {
                _ if index.deprecation(symbol).is_some() => 0.8,
                found if !found.kind.is_definition() && !index.is_made_class(symbol) => 0.8,
                found if found.parent.is_some() || !found.is_public => 0.92,
                _ => 1.0,
            };
            (index.graph.uses_of(symbol).len(), factor)
        }
    };
    let weight =
        factor * (1.0 + 0.02 * f64::from((users + 1).ilog2())) * if subject.is_test(index) { 0.3 } else { 1.0 };
    (weight * 1000.0).round() / 1000.0
}

fn of_subject<'i>(scope: Scope<'i>, subject: Subject<'i>) -> Indexed {
    let (code, index, at) = (scope.code, &scope.code.index, subject.definition(scope));
    let (name, doc) = (subject.name(index), subject.doc(code).unwrap_or_default());
    let language = crate::source::language_of(at.path).unwrap_or_default();
    let entry = Entry {
        kind: subject.kind(index),
        path: at.path.to_owned(),
        symbol: (!matches!(subject, Subject::Module(_))).then(|| name.to_owned()),
        line: at.line,
        page: at.page,
        anchor: at.anchor,
        summary: shortened(&crate::analyze::doc_summary(language, &doc).unwrap_or_default(), 140),
        name: Default::default(),
        weight: weight(code, subject),
    };
    let (around, own) = name.rsplit_once(['.', ':']).unwrap_or(("", name));
    let path = if matches!(subject, Subject::Key { .. }) { "config" } else { at.path };
    indexed(entry, own, &format!("{around} {path}"), &doc)
}

pub fn is_yaml(path: &str) -> bool {
    matches!(paths::extension(path), "yml" | "yaml")
}

/// A note on a page.
pub struct NoteText<'p> {
    pub page: &'p str,
    pub heading: String,
    pub words: String,
    /// Its first paragraph is then only a label.
    pub is_by_model: bool,
    pub is_displaced: bool,
}

fn of_note(NoteText { page, heading, words, is_by_model, is_displaced }: NoteText, output: &str) -> Indexed {
    let said = words.split_once("\n\n").filter(|_| is_by_model).map_or(&*words, |(_, rest)| rest);
    let entry = Entry {
        kind: "note",
        path: source_of(page).map_or_else(|| crate::paths::join(output, page), str::to_owned),
        symbol: heading.strip_prefix('`').and_then(|name| name.strip_suffix('`')).map(str::to_owned),
        line: None,
        page: Some(page.to_owned()),
        anchor: Some(slug(&heading)).filter(|anchor| !anchor.is_empty() && !is_displaced),
        summary: shortened(&said.split_whitespace().join(" "), 140),
        name: Default::default(),
        weight: 1.1,
    };
    indexed(entry, "", "", &words)
}

/// Below 1, so that code comes before the prose and the settings that name it.
const WEIGHT_OF_OTHER_FILES: f64 = 0.7;

fn of_other_file(kind: &'static str, path: &str, title: Option<&str>, line: u32, summary: &str, text: &str) -> Indexed {
    let entry = Entry {
        kind,
        path: path.to_owned(),
        symbol: title.map(str::to_owned),
        line: Some(line),
        page: None,
        anchor: None,
        summary: shortened(summary, 140),
        name: Default::default(),
        weight: WEIGHT_OF_OTHER_FILES,
    };
    indexed(entry, title.unwrap_or(paths::stem(path)), path, text)
}

/// An entry for each section.
fn of_guide(path: &str, text: &str) -> Vec<Indexed> {
    let entry = |GuideSection { title, line, lines }: GuideSection| {
        let prose = lines
            .iter()
            .skip_while(|line| !line.starts_with(char::is_alphabetic))
            .take_while(|line| !line.is_empty())
            .join(" ");
        let is_worth_it = !title.is_empty() || !(prose.is_empty() || is_licence(&prose));
        is_worth_it.then(|| {
            of_other_file("guide", path, Some(title).filter(|it| !it.is_empty()), line, &prose, &lines.join("\n"))
        })
    };
    sections(text).into_iter().filter_map(entry).collect()
}

/// One entry for the file, found by its keys, values and comments.
fn of_yaml(path: &str, file: &DataFile) -> Indexed {
    let text = file.entries.iter().flat_map(|it| chain([&it.key, &it.written], &it.comment)).join(" ");
    let keys = file.entries.iter().map(|entry| &entry.key).filter(|key| !key.contains('.')).take(12).join(", ");
    of_other_file("yaml", path, None, 1, &keys, &text)
}

impl SearchIndex {
    pub fn new(scope: Scope, notes: Vec<NoteText>) -> SearchIndex {
        let (code, index) = (scope.code, &scope.code.index);
        let of_file = |file| named_symbols(code, file, |_| true).map(Subject::Symbol).chain([Subject::Module(file)]);
        let subjects: Vec<Subject> = Subject::keys(code).chain(index.files.ids().flat_map(of_file)).collect();
        let mut all: Vec<Indexed> = subjects.into_par_iter().map(|subject| of_subject(scope, subject)).collect();
        all.par_extend(index.guides.par_iter().flat_map_iter(|(path, text)| of_guide(path, text)));
        all.par_extend(
            index.data_files.par_iter().filter(|(path, _)| is_yaml(path)).map(|(path, file)| of_yaml(path, file)),
        );
        all.extend(notes.into_iter().map(|note| of_note(note, scope.output)));
        let mut built = SearchIndex { entries: Vec::with_capacity(all.len()), postings: FxHashMap::default() };
        for ((entry, fields), position) in all.into_iter().zip(0u32..) {
            built.entries.push(entry);
            for (words, field) in fields.into_iter().zip([Field::Name, Field::Place, Field::Text]) {
                for word in words.split_ascii_whitespace() {
                    let postings = built.postings.entry(word.to_owned()).or_default();
                    let is_first = postings.last().is_none_or(|last| last / 4 != position);
                    postings.extend(is_first.then_some(position * 4 + field as u32));
                }
            }
        }
        built
    }

    /// The entries that match at least half of the words, best first.
    pub fn search(&self, query: &str) -> Vec<&Entry> {
        let mut wanted = words(query.trim().trim_end_matches(".py").trim_end_matches(".rs"));
        let whole = wanted.concat();
        let last = words(query.rsplit(['.', ':', '/']).next().unwrap_or_default()).concat();
        if wanted.iter().any(|word| !STOP_WORDS.contains(&word.as_str())) {
            wanted.retain(|word| !STOP_WORDS.contains(&word.as_str()));
        }
        // For each entry: the score, the words matched, and those matched in the name.
        let mut totals = vec![(0.0, 0, 0); self.entries.len()];
        for word in &wanted {
            let mut best = vec![(0.0, false); self.entries.len()];
            for (known, postings) in &self.postings {
                let likeness = likeness(word, known);
                for posting in postings.iter().filter(|_| likeness > 0.0) {
                    let (at, field) = ((posting / 4) as usize, (posting % 4) as usize);
                    if likeness * FIELD_WEIGHTS[field] > best[at].0 {
                        best[at] = (likeness * FIELD_WEIGHTS[field], field == Field::Name as usize);
                    }
                }
            }
            for (total, (score, is_name)) in totals.iter_mut().zip(best) {
                *total = (total.0 + score, total.1 + usize::from(score > 0.0), total.2 + usize::from(is_name));
            }
        }
        let score = |(entry, (sum, matched, in_name)): (&Entry, (f64, usize, usize))| {
            let (name, length) = &entry.name;
            let share = matched as f64 / wanted.len() as f64;
            let as_whole = match () {
                _ if name.is_empty() => 0.0,
                _ if *name == whole || (*name == last && matched == wanted.len()) => 1.0,
                _ if is_typo(&whole, name) => 0.4,
                _ => 0.0,
            };
            let by_words = if matched * 2 > wanted.len() { sum / wanted.len() as f64 } else { 0.0 };
            let coverage = if by_words > 0.0 { in_name.min(*length) as f64 / (*length).max(1) as f64 } else { 0.0 };
            ((by_words + COVERAGE_WEIGHT * coverage) * share * share + WHOLE_NAME_WEIGHT * as_whole) * entry.weight
        };
        let scores = self.entries.iter().zip(totals).map(score);
        let mut found: Vec<(f64, &Entry)> = scores.zip(&self.entries).filter(|(score, _)| *score > 0.0).collect();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.into_iter().map(|(_, entry)| entry).collect()
    }
}

/// One slip in four letters or more, and two from ten on.
fn is_typo(typed: &str, known: &str) -> bool {
    let allowed = usize::from(typed.len() >= 4) + usize::from(typed.len() >= 10);
    allowed > 0 && typed.len().abs_diff(known.len()) <= allowed && strsim::osa_distance(typed, known) <= allowed
}

fn likeness(typed: &str, known: &str) -> f64 {
    match () {
        _ if known == typed => 1.0,
        _ if typed.len() >= 2 && known.starts_with(typed) => 0.7,
        _ if is_typo(typed, known) => 0.5,
        _ if typed.len() >= 4 && known.contains(typed) => 0.4,
        _ => 0.0,
    }
}

impl std::fmt::Display for Entry {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let name = self.symbol.as_ref().map(|symbol| format!("{symbol}  ")).unwrap_or_default();
        write!(f, "{:<9} {name}{}", self.kind, super::describe::located(&self.path, self.line))?;
        if self.summary.is_empty() { Ok(()) } else { write!(f, "\n{:<9} {}", "", self.summary) }
    }
}
