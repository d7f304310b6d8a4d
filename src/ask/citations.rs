//! Checks whether a name or path that a model put in backticks exists in the repository.

use crate::facts::Target;
use crate::index::{FileId, Index, SymbolRef};
use crate::knowledge::config::is_config_name;
use crate::knowledge::rust::{is_in_prelude, is_standard_crate};
use crate::knowledge::stdlib;
use crate::model::{MODULE_BLOCK, Variable};
use crate::page::Linker;
use crate::prelude::*;
use crate::query::{Scope, Subject, lookup};
use crate::source::{Inventory, language_of};

const EXTENSIONS: [&str; 12] = ["py", "pyi", "rs", "yml", "yaml", "toml", "md", "sh", "json", "txt", "cfg", "ini"];

pub enum Finding {
    /// Exists in the repository. Holds the address of its page or file.
    Known(String),
    /// An ordinary word, an external name, or an ambiguous one.
    Unlinked,
    Unknown,
}

pub struct Citations<'c> {
    pub scope: Scope<'c>,
    pub link: Linker<'c>,
    pub inventory: &'c Inventory,
    /// The module that the text is about.
    pub file: FileId,
}

fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(is_name_char) && !text[at + word.len()..].starts_with(is_name_char))
}

pub fn has_file_extension(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(stem, extension)| !stem.is_empty() && EXTENSIONS.contains(&extension))
}

impl<'c> Citations<'c> {
    fn index(&self) -> &'c Index {
        &self.scope.code.index
    }

    fn is_in_any_source(&self, word: &str) -> bool {
        let index = self.index();
        let mut entries = index.data_files.iter().flat_map(|(_, data)| &data.entries);
        index.files.ids().any(|file| has_word(&index.module(file).text, word))
            || entries.any(|entry| has_word(&entry.key, word) || has_word(&entry.written, word))
            || index.files.crates.packages.iter().any(|package| package.features.contains_key(word))
    }

    fn address(&self, subject: Subject<'c>) -> Finding {
        let at = subject.definition(self.scope);
        let anchor = prefixed("#", at.anchor);
        Finding::Known(match (subject, at.page) {
            (Subject::Symbol(symbol), _) => self.link.target(Target::Symbol(self.scope.code.name(symbol))),
            (_, Some(page)) => self.link.page_target(&page) + &anchor,
            (_, None) => self.link.file_target(at.path),
        })
    }

    /// Looks up a symbol, module or key. None if nothing has that name.
    fn named(&self, name: &str) -> Option<Finding> {
        let mut found = lookup::candidates(self.scope.code, name);
        let is_near = |subject: &Subject| {
            matches!(subject, Subject::Key { .. })
                || matches!(subject, Subject::Symbol(symbol) if symbol.file == self.file)
        };
        // A plain word such as `add` counts as a name only if this module or the configuration defines it.
        let is_distinctive = name.contains(['_', '.', ':']) || name.chars().skip(1).any(char::is_uppercase);
        if found.iter().any(is_near) || !is_distinctive {
            found.retain(is_near);
        }
        lookup::keep_likely(self.index(), name, &mut found);
        found.first().map(|&first| if found.len() == 1 { self.address(first) } else { Finding::Unlinked })
    }

    pub fn path(&self, written: &str) -> Finding {
        let (path, member) = written.split_once([':', '#']).unwrap_or((written, ""));
        let path = path.trim_start_matches("./").trim_end_matches('/');
        let is_end_of = |whole: &str| lookup::ends_with_parts(whole, path, '/');
        if language_of(path).is_some() && starts_name(member.trim_start_matches(':')) && !written.contains('#') {
            return self.named(written).unwrap_or(Finding::Unknown);
        }
        let sources = lookup::files_named(self.index(), path);
        let others = || self.inventory.files.iter().filter(|file| !file.is_untracked).map(|file| file.path.as_str());
        let all = || others().chain(self.inventory.tracked.iter().map(|entry| entry.path.as_str()));
        match (&sources[..], &others().filter(|other| is_end_of(other)).collect_vec()[..]) {
            (own, _) if own.contains(&self.file) => self.address(Subject::Module(self.file)),
            (&[only], _) => self.address(Subject::Module(only)),
            ([], [only]) => Finding::Known(self.link.file_target(only)),
            _ if all().any(|other| is_end_of(other) || paths::ancestors(other).any(is_end_of))
                || self.link.catalog.pages.contains(path) =>
            {
                Finding::Unlinked
            }
            _ if language_of(path).is_none() && self.is_in_any_source(path) => Finding::Unlinked,
            // `src/output` is a missing path, whereas `input/output` is not a path at all.
            _ if has_file_extension(path) || all().any(|other| other.split('/').next() == path.split('/').next()) => {
                Finding::Unknown
            }
            _ => Finding::Unlinked,
        }
    }

    fn qualified(&self, name: &str, parts: &[&str]) -> Finding {
        let (index, first, last) = (self.index(), parts[0], parts[parts.len() - 1]);
        let holder = parts.iter().position(|part| is_config_name(part)).filter(|at| at + 1 < parts.len());
        if let Some(key) = holder
            .and_then(|at| Subject::keys(self.scope.code).find(|key| key.name(index) == parts[at + 1..].join(".")))
        {
            return self.address(key);
        }
        let holders = lookup::candidates(self.scope.code, &parts[..parts.len() - 1].join("."));
        let mentions_member = |class: SymbolRef| has_word(index.module(class.file).slice(index[class].span), last);
        let has_member = |subject: &Subject| match *subject {
            Subject::Symbol(class) => index.classes_above(class).chain([class]).any(mentions_member),
            Subject::Module(file) => index.module(file).imports.iter().any(|import| import.bound_name() == Some(last)),
            Subject::Key { .. } | Subject::Feature { .. } => false,
        };
        let is_scope = |subject: &Subject| {
            matches!(subject, Subject::Module(_))
                || matches!(*subject, Subject::Symbol(class) if index[class].kind == crate::model::SymbolKind::Class)
        };
        let is_ours = first == "crate" || lookup::candidates(self.scope.code, first).iter().any(is_scope);
        let module = index.module(self.file);
        let is_first = |variable: &Variable| variable.scope != MODULE_BLOCK && module.slice(variable.name) == first;
        let mut imports = index.files.ids().flat_map(|file| &index.module(file).imports);
        let is_imported = imports.any(|import| {
            import.module.split(['.', ':']).next() == Some(first) || import.alias.as_deref() == Some(first)
        });
        let is_standard =
            [stdlib::contains, stdlib::is_builtin, is_standard_crate, is_in_prelude].iter().any(|has| has(first));
        let is_from_elsewhere = !is_ours && (is_imported || is_standard);
        // An attribute of one of this module's variables, such as `x.shape`, whose type may be external.
        let is_of_a_variable =
            holder.is_none() && has_word(&module.text, first) && (!is_ours || module.variables.iter().any(is_first));
        let is_plausible =
            is_of_a_variable && (self.is_in_any_source(last) || (!is_ours && first != "self" && !last.contains('_')));
        if holders.iter().any(has_member) || is_from_elsewhere || is_plausible || self.is_in_any_source(name) {
            Finding::Unlinked
        } else {
            Finding::Unknown
        }
    }

    /// Checks a code span. `is_about_settings` is whether the surrounding text mentions configuration.
    pub fn span(&self, text: &str, is_about_settings: bool) -> Finding {
        let end = text.find(['(', '=', ' ', '[', '<', '!']).unwrap_or(text.len());
        let (name, rest) = (text[..end].trim_end_matches(':'), &text[end..]);
        let is_assigned = rest.trim_start().starts_with('=') || text[..end].ends_with(':');
        let parts: Vec<&str> = name.split(['.', ':']).filter(|part| !part.is_empty()).collect();
        if name.contains("://") || name.contains(['*', '{', '$', '~']) || name.starts_with(['/', '-']) {
            Finding::Unlinked
        } else if name.contains('/')
            || has_file_extension(name.split(':').next().unwrap_or(name))
                && !self.index().module(self.file).text.contains(&format!("{name}("))
                && !rest.starts_with('(')
        {
            self.path(name)
        } else if parts.is_empty()
            || !parts.iter().all(|part| is_identifier(part))
            || (rest.starts_with(' ') && !is_assigned && parts.len() == 1)
        {
            Finding::Unlinked
        } else if let Some(found) = self.named(name) {
            found
        } else if parts.len() > 1 {
            if parts.iter().all(|part| part.len() == 1) { Finding::Unlinked } else { self.qualified(name, &parts) }
        } else {
            let is_claim =
                name.trim_matches('_').contains('_') && (is_about_settings || is_assigned || rest.starts_with('('));
            if is_claim && !self.is_in_any_source(name) { Finding::Unknown } else { Finding::Unlinked }
        }
    }
}
