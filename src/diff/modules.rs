//! Pairs the modules of two versions, and compares each pair.

use super::change::ChangeKind::*;
use super::change::{Change, FileChange};
use super::commands::{commands, flag_changes, forget_parameters};
use super::interface::{module_changes, symbol_changes};
use crate::facts::{Declaration, Interface};
use crate::index::exports::{Audience, Export, audience, export, reexports};
use crate::index::{FileId, Index, SourceFile, SymbolRef};
use crate::markdown::code;
use crate::model::{Diagnostic, Difference, differences};
use crate::prelude::*;

/// A file that does not parse is not compared, and is given to `skip`.
pub fn api_changes(old: &Index, new: &Index, skip: impl Fn(Diagnostic)) -> Vec<FileChange> {
    let [old_files, new_files] =
        [old, new].map(|index| index.files.ids().filter(move |&it| audience(index, it) != Audience::Nobody));
    let mut added = new_files.filter(|&file| old.files.find(&new[file].path).is_none()).collect_vec();
    let mut entries = Vec::new();
    let mut add = |path: &str, change: Change| entries.push(FileChange { path: path.to_owned(), area: "api", change });
    let whole = |kind, breaking, description| Change { kind, breaking, symbol: None, description, is_public: true };
    for before in old_files {
        let (was, is_imported) = (&old[before], audience(old, before) == Audience::Importers);
        let moved = || {
            let position = added.iter().position(|&it| new[it].name == was.name);
            Some(added.remove(position.or_else(|| added.iter().position(|&it| is_moved(was, &new[it])))?))
        };
        let Some(after) = new.files.find(&was.path).or_else(moved) else {
            let offers_names = !was.module.symbols.is_empty() || !reexports(old, before).is_empty();
            let description = format!("removed module {}", code(&was.name));
            add(&was.path, whole(Removed, is_imported && offers_names, description));
            continue;
        };
        let is = &new[after];
        if is.path != was.path {
            let description = format!("module {} moved here from {}", code(&was.name), code(&was.path));
            add(&is.path, whole(Changed, is_imported && is.name != was.name, description));
        }
        match was.module.problems.first().or(is.module.problems.first()) {
            _ if was.module.text_hash == is.module.text_hash => {}
            Some(problem) => skip(problem.in_file(&is.path)),
            None => Pair { old, new, before, after }.changes().into_iter().for_each(|change| add(&is.path, change)),
        }
    }
    for file in added.into_iter().map(|file| &new[file]).filter(|file| !file.module.symbols.is_empty()) {
        add(&file.path, whole(Added, false, format!("new module {}", code(&file.name))));
    }
    entries
}

/// Two versions of one module.
struct Pair<'i> {
    old: &'i Index,
    new: &'i Index,
    before: FileId,
    after: FileId,
}

impl Pair<'_> {
    fn changes(&self) -> Vec<Change> {
        let (was, is) = (self.old.module(self.before), self.new.module(self.after));
        let (mut old, mut new, mut changes) = (Interface::new(was), Interface::new(is), Vec::new());
        let later_commands = commands(self.new, self.after);
        for (name, flags) in commands(self.old, self.before) {
            if let Some(later) = later_commands.get(name)
                && let Some((was, is)) = old.declarations.get_mut(name).zip(new.declarations.get_mut(name))
            {
                forget_parameters(was);
                forget_parameters(is);
                changes.extend(flag_changes([was, is], &flags, later));
            }
        }
        changes.extend(module_changes(&old, &new));
        // A name that is no longer defined here may still be offered here.
        for (&name, declaration) in &old.declarations {
            let own = self.new.symbols_named(self.after, name).next();
            let is_alias =
                own.is_some_and(|own| declaration.kind.is_definition() && !self.new[own].kind.is_definition());
            let target = export(self.new, self.after, name)
                .filter(|&it| own.is_none() || (is_alias && own.map(Export::Defined) != Some(it)));
            if let Some(target) = target {
                changes.retain(|change| change.symbol.as_deref() != Some(name));
                changes.extend(self.relocation(declaration, target, &new));
            } else if own.is_none()
                && crate::model::outer_name(name).is_some_and(|class| self.is_relocated(class, &new))
            {
                let description = format!("removed {} {}", declaration.noun(), code(name));
                changes.push(Change::of(Removed, declaration, true, description));
            }
        }
        let lost =
            reexports(self.old, self.before).into_iter().filter(|name| export(self.new, self.after, name).is_none());
        let lost = lost.filter(|name| !old.declarations.contains_key(name)).map(|name| {
            let description = format!("{} is no longer re-exported", code(name));
            Change { kind: Removed, breaking: true, symbol: Some(name.to_owned()), description, is_public: true }
        });
        changes.extend(lost);
        let [before, after] = [was, is].map(|module| module.fingerprints());
        for (name, _) in differences(&before, &after).into_iter().filter(|(_, it)| *it == Difference::Code) {
            let is_told = changes.iter().any(|change| change.symbol.as_deref() == Some(name));
            let function = new.declarations.get(name).filter(|it| it.kind.is_function() && !is_told);
            changes
                .extend(function.map(|it| Change::of(Changed, it, false, format!("body of {} changed", code(name)))));
        }
        changes.iter_mut().for_each(|change| change.breaking &= self.can_break(change));
        changes
    }

    /// Whether the class is offered here, and defined elsewhere.
    fn is_relocated(&self, class: &str, new: &Interface) -> bool {
        new.declarations.get(class).is_none_or(|it| !it.kind.is_definition())
            && export(self.new, self.after, class).is_some()
    }

    /// The changes to a symbol that is now inherited, imported or an alias.
    fn relocation(&self, was: &Declaration, target: Export, new: &Interface) -> Vec<Change> {
        let class = crate::model::outer_name(was.name);
        let defined = if let Export::Defined(symbol) = target { Some(symbol) } else { None };
        let origin = |SymbolRef { file, id }: SymbolRef| {
            code(&format!("{}.{}", self.new[file].name, self.new.module(file)[id].name))
        };
        let how = match (class, defined.and_then(|symbol| self.new.parent(symbol))) {
            (Some(class), _) if self.is_relocated(class, new) => None,
            (Some(_), Some(base)) => Some(format!("inherited from {}", code(&self.new[base].name))),
            (Some(_), None) => Some("set on the instance".to_owned()),
            (None, _) if new.declarations.contains_key(was.name) => {
                defined.map(|it| format!("an alias of {}", origin(it)))
            }
            (None, _) => Some("imported from another module".to_owned()),
        };
        let moved = how.map(|how| (false, format!("{} is now {how}", code(was.name))));
        let now = defined.map(|it| Declaration { name: was.name, ..Declaration::new(self.new.module(it.file), it.id) });
        let compared = now.iter().flat_map(|is| symbol_changes(was, is, new.language.conventions().is_checked));
        moved.into_iter().chain(compared).map(|(breaks, text)| Change::of(Changed, was, breaks, text)).collect()
    }

    /// Whether code elsewhere may rely on what changed.
    fn can_break(&self, change: &Change) -> bool {
        let (old, name) = (self.old, change.symbol.as_deref().unwrap_or_default());
        match audience(old, self.before) {
            Audience::Package => {
                let top = name.split('.').next().unwrap_or(name);
                let offers_it = |&file: &FileId| {
                    let is_starred = old[file].wildcards.contains(&self.before);
                    audience(old, file) == Audience::Importers && (is_starred || reexports(old, file).contains(&top))
                };
                let lacks_it = |file: FileId| {
                    self.new.files.find(&old[file].path).is_none_or(|now| export(self.new, now, name).is_none())
                };
                old.graph
                    .dependents(self.before)
                    .iter()
                    .copied()
                    .filter(offers_it)
                    .any(|it| change.kind != Removed || lacks_it(it))
            }
            audience => audience == Audience::Importers,
        }
    }
}

/// Whether two files define mostly the same things.
fn is_moved(old: &SourceFile, new: &SourceFile) -> bool {
    let [before, after] = [old, new].map(|file| {
        let symbols = file.module.symbols.iter().filter(|symbol| !symbol.is_local && symbol.name != "main");
        symbols.map(|symbol| &symbol.name).collect::<BTreeSet<_>>()
    });
    !before.is_empty() && before.intersection(&after).count() * 3 >= before.len().max(after.len()) * 2
}
