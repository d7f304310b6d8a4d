//! Expands defaults lists into the layers of a configuration, in the order in which Hydra merges them.

use super::{App, Stored};
use crate::index::{Index, SymbolRef};
use crate::model::Data;
use crate::prelude::*;
use crate::spelling::did_you_mean;

const DEEPEST_NESTING: usize = 50;
const MOST_LAYERS: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    /// A position in [`Index::data_files`].
    File(usize),
    Class(SymbolRef),
}

pub struct Layer {
    pub content: Content,
    /// The dotted key under which its keys go. Empty for the top.
    pub package: String,
}

/// What the command line says of a group: `db=mysql`, `+db=mysql` or `~db`.
pub struct Choice {
    /// The group, with `@package` if one is given.
    pub key: String,
    pub options: Vec<String>,
    pub action: Action,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Replace,
    Append,
    Delete,
}

/// Why Hydra would refuse, and the list at fault.
pub struct Refusal(pub String, pub Option<Content>);

/// One item of a defaults list.
#[derive(Clone, Default)]
struct Item {
    /// As written: relative to the file's own group, unless it starts with `/`.
    group: String,
    package: Option<String>,
    options: Vec<String>,
    /// It picks from a group, so it can be overridden.
    is_choice: bool,
    is_optional: bool,
    is_override: bool,
}

impl Item {
    fn parse(data: &Data) -> Option<Item> {
        let (written, options) = match data {
            Data::Text(path) => (path, None),
            Data::Map(entries) if let [(key, options)] = &entries[..] => (key, Some(options)),
            _ => return None,
        };
        let words = written.split_whitespace().collect_vec();
        let (path, package) = words
            .last()?
            .split_once('@')
            .map_or((words[words.len() - 1], None), |(path, package)| (path, Some(package.to_owned())));
        let (group, options, is_choice) = match options {
            None => {
                (&path[..path.rfind('/').map_or(0, |at| at.max(1))], vec![paths::file_name(path).to_owned()], false)
            }
            Some(Data::Null) => (path, Vec::new(), true),
            Some(Data::List(options)) => (path, options.iter().map(Data::to_text).collect(), true),
            Some(option) => (path, vec![option.to_text()], true),
        };
        let has = |keyword: &str| words[..words.len() - 1].contains(&keyword);
        Some(Item {
            group: group.to_owned(),
            package,
            options,
            is_choice,
            is_optional: has("optional"),
            is_override: has("override"),
        })
    }

    fn is_self(&self) -> bool {
        !self.is_choice && self.options == ["_self_"]
    }

    fn group_path(&self, parent: &Parent) -> String {
        self.group.strip_prefix('/').map_or_else(|| paths::join(&parent.group, &self.group), str::to_owned)
    }

    /// `header` is the package that the chosen file asks for.
    fn package(&self, parent: &Parent, option: &str, header: Option<&str>) -> String {
        let header = header.map(|header| format!("_global_.{header}"));
        let own =
            self.package.clone().or(header).unwrap_or_else(|| self.group.trim_start_matches('/').replace('/', "."));
        let own = own.replace("_name_", option).replace("_group_", &self.group_path(parent).replace('/', "."));
        let parts = parent
            .package
            .split('.')
            .chain(own.split('.'))
            .filter(|part| !matches!(*part, "" | "_here_"))
            .collect_vec();
        parts.rsplit(|part| *part == "_global_").next().unwrap_or_default().join(".")
    }

    /// How an override names it.
    fn key(&self, parent: &Parent) -> String {
        let (group, package) = (self.group_path(parent), self.package(parent, "_name_", None));
        match package {
            package if package == group.replace('/', ".") => group,
            package => format!("{group}@{}", non_empty(package).unwrap_or("_global_".into())),
        }
    }
}

/// The file whose list is being expanded.
#[derive(Clone, Default)]
struct Parent {
    group: String,
    package: String,
    content: Option<Content>,
    depth: usize,
}

pub struct Composer<'c> {
    pub index: &'c Index,
    pub app: &'c App,
    pub stored: &'c [Stored],
}

#[derive(Default)]
struct State {
    /// The first for a key wins. Each says whether a list has used it.
    overrides: IndexMap<String, (Vec<String>, bool)>,
    deletions: IndexMap<String, (Vec<String>, bool)>,
    chosen: FxHashMap<String, String>,
    /// Last first, since later lists override earlier ones.
    layers: Vec<Layer>,
    /// The choices of an earlier pass, which `${group}` in a list refers to.
    known: Option<FxHashMap<String, String>>,
    has_interpolation: bool,
}

/// Gives the `defaults` field of a stored dataclass.
pub type ClassDefaults<'d> = &'d mut dyn FnMut(SymbolRef) -> Option<Data>;

impl Composer<'_> {
    /// The file or class at `path` from the app's folder, with the package that it asks for.
    pub fn find(&self, path: &str) -> Option<(Content, Option<&str>)> {
        let path = path.trim_end_matches(".yaml").trim_end_matches(".yml");
        let full = paths::resolve(&self.app.folder, path);
        let file = ["yaml", "yml"].iter().find_map(|extension| self.index.data_file(&format!("{full}.{extension}")));
        let stored = || {
            self.stored
                .iter()
                .rfind(|stored| stored.path == path)
                .map(|it| (Content::Class(it.class), it.package.as_deref()))
        };
        file.map(|at| (Content::File(at), self.index.data_files[at].1.package.as_deref())).or_else(stored)
    }

    pub fn options(&self, group: &str) -> Vec<&str> {
        let folder = paths::resolve(&self.app.folder, group);
        let files = self.index.data_files.iter().map(|(path, _)| path).filter(|path| paths::parent(path) == folder);
        let stored = self
            .stored
            .iter()
            .filter(|stored| paths::parent(&stored.path) == group)
            .map(|stored| paths::file_name(&stored.path));
        files.map(|path| paths::stem(path)).chain(stored).collect()
    }

    pub fn compose(&self, choices: &[Choice], of_class: ClassDefaults) -> Result<Vec<Layer>, Refusal> {
        let mut state = self.pass(choices, None, of_class)?;
        if state.has_interpolation {
            state = self.pass(choices, Some(state.chosen), of_class)?;
        }
        let is_unused = |(key, (_, is_used)): &(&String, &(Vec<String>, bool))| !is_used && !key.starts_with("hydra/");
        if let Some((key, (options, _))) = state.overrides.iter().find(is_unused) {
            let advice = format!("to append it, write +{key}={}", options.join(","));
            return Err(Refusal(format!("Could not override '{key}': it is not in the defaults list; {advice}"), None));
        } else if let Some((key, _)) = state.deletions.iter().find(is_unused) {
            return Err(Refusal(format!("Could not delete '{key}': it is not in the defaults list"), None));
        }
        Ok(state.layers.into_iter().rev().collect())
    }

    fn pass(
        &self,
        choices: &[Choice],
        known: Option<FxHashMap<String, String>>,
        of_class: ClassDefaults,
    ) -> Result<State, Refusal> {
        let (mut state, mut appended) = (State { known, ..State::default() }, Vec::new());
        for Choice { key, options, action } in choices {
            match action {
                Action::Replace => _ = state.overrides.insert(key.clone(), (options.clone(), false)),
                Action::Delete => _ = state.deletions.insert(key.clone(), (options.clone(), false)),
                Action::Append => {
                    let item = Item::parse(&Data::Map(vec![(format!("/{key}"), Data::Null)]));
                    appended.extend(item.map(|item| Item { options: options.clone(), ..item }));
                }
            }
        }
        let primary = Item::parse(&Data::Text(self.app.name.clone())).unwrap_or_default();
        self.include(&primary, paths::file_name(&self.app.name), &Parent::default(), appended, &mut state, of_class)?;
        Ok(state)
    }

    /// Adds the layers of one option, and of all that its own list includes.
    fn include(
        &self,
        item: &Item,
        option: &str,
        parent: &Parent,
        appended: Vec<Item>,
        state: &mut State,
        of_class: ClassDefaults,
    ) -> Result<(), Refusal> {
        let group = item.group_path(parent);
        let Some((content, header)) = self.find(&paths::join(&group, option)) else {
            let advice = did_you_mean(option, self.options(&group).into_iter());
            let is_of_hydra = group.split('/').next() == Some("hydra") && parent.depth > 0;
            let message = format!("Could not find '{}'{advice}", paths::join(&group, option));
            return if item.is_optional || is_of_hydra { Ok(()) } else { Err(Refusal(message, parent.content)) };
        };
        if parent.depth > DEEPEST_NESTING || state.layers.len() > MOST_LAYERS {
            return Err(Refusal("its defaults list includes itself".into(), Some(content)));
        }
        let own = Parent {
            group,
            package: item.package(parent, option, header.or(self.app.is_legacy.then_some("_global_"))),
            content: Some(content),
            depth: parent.depth + 1,
        };
        let list = match content {
            Content::File(at) => self.index.data_files[at].1.get("defaults").map(|entry| entry.value.clone()),
            Content::Class(class) => of_class(class),
        };
        let mut items = if let Some(Data::List(items)) = list {
            items.iter().filter_map(Item::parse).collect_vec()
        } else {
            Vec::new()
        };
        if !items.iter().any(Item::is_self) {
            let at = if self.app.is_legacy { 0 } else { items.len() };
            items.splice(at..at, Item::parse(&Data::Text("_self_".into())));
        }
        items.extend(appended);
        for item in items.iter().filter(|item| item.is_override) {
            state.overrides.entry(item.key(&own)).or_insert((item.options.clone(), false));
        }
        for item in items.iter().rev().filter(|item| !item.is_override) {
            if item.is_self() {
                state.layers.push(Layer { content, package: own.package.clone() });
            } else {
                for option in self.chosen(item, &own, state)?.iter().rev() {
                    self.include(item, option, &own, Vec::new(), state, of_class)?;
                }
            }
        }
        Ok(())
    }

    fn includes_others(&self, file: usize) -> bool {
        let list = self.index.data_files[file].1.get("defaults").map(|entry| &entry.value);
        matches!(list, Some(Data::List(items)) if items.iter().filter_map(Item::parse).any(|item| !item.is_override))
    }

    fn chosen(&self, item: &Item, parent: &Parent, state: &mut State) -> Result<Vec<String>, Refusal> {
        let (key, mut options) = (item.key(parent), item.options.clone());
        if let Some((replacement, is_used)) = state.overrides.get_mut(&key).filter(|_| item.is_choice) {
            (options, *is_used) = (replacement.clone(), true);
        }
        if let Some((only, is_used)) = state.deletions.get_mut(&key).filter(|_| item.is_choice)
            && (only.is_empty() || *only == options)
        {
            (options, *is_used) = (Vec::new(), true);
        }
        if options == ["???"] {
            let known = self.options(&item.group_path(parent)).join(", ");
            return Err(Refusal(
                format!("You must specify '{key}', as in --set {key}=OPTION; it has {known}"),
                parent.content,
            ));
        } else if options.iter().any(|option| option.contains("${")) {
            state.has_interpolation = true;
            let Some(known) = &state.known else { return Ok(Vec::new()) };
            let fill = |option: &mut String| {
                known.iter().for_each(|(key, choice)| *option = option.replace(&format!("${{{key}}}"), choice))
            };
            options.iter_mut().for_each(fill);
        }
        if item.is_choice && options.len() < 2 {
            let choice = options.first().cloned().unwrap_or_default();
            // Hydra overlooks a repeated choice of a file that has a list of its own.
            let is_checked = matches!(self.find(&paths::join(&item.group_path(parent), &choice)), Some((Content::File(at), _)) if !self.includes_others(at));
            if state.chosen.insert(key.clone(), choice.clone()).is_some_and(|earlier| earlier != choice || is_checked) {
                return Err(Refusal(
                    format!("'{key}' appears more than once in the defaults lists; write `override {key}`"),
                    parent.content,
                ));
            }
        }
        Ok(options)
    }
}
