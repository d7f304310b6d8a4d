//! Changes to click's commands. Their callers give flags, and never the function's parameters.

use super::change::Change;
use super::change::ChangeKind::*;
use crate::facts::Declaration;
use crate::index::flags::Flag;
use crate::index::{FileId, Index};
use crate::markdown::{code, short_code};
use crate::model::short_name;
use crate::prelude::*;

/// The flags of one command, by each of their names.
pub type Flags<'i> = BTreeMap<&'i str, &'i Flag>;

/// By the name of the function.
pub fn commands(index: &Index, file: FileId) -> BTreeMap<&str, Flags<'_>> {
    let (line, module) = (index.command_line(file), index.module(file));
    let flags_of = |&id| {
        let own = line.flags.iter().filter(|flag| flag.functions.contains(&id));
        (&*module[id].name, own.flat_map(|flag| flag.names.iter().map(move |name| (name.as_str(), flag))).collect())
    };
    line.functions.iter().map(flags_of).collect()
}

/// Removes from a command's declaration what its flags say better.
pub fn forget_parameters(command: &mut Declaration) {
    command.parameters.truncate(command.implicit_parameters);
    let is_flag =
        |written: &str| written.split_once('(').is_some_and(|(it, _)| matches!(short_name(it), "option" | "argument"));
    command.decorators.retain(|decorator| !is_flag(&decorator.one_line));
}

/// Both declarations have been through [`forget_parameters`].
pub fn flag_changes([command, later]: [&Declaration; 2], old: &Flags, new: &Flags) -> Vec<Change> {
    let is_old = |written: &str| command.decorators.iter().any(|decorator| decorator.one_line == written);
    let has_new_decorator = later.decorators.iter().any(|decorator| !is_old(&decorator.one_line));
    let (of, mut changes) = (code(command.name), Vec::new());
    let mut add = |breaks: bool, description: String| changes.push(Change::of(Changed, command, breaks, description));
    let noun = |name: &str| format!("{} {}", if name.starts_with('-') { "flag" } else { "argument" }, code(name));
    for (&name, was) in old {
        let shown = |flag: &Flag| flag.default.as_ref().map_or("none".to_owned(), |value| short_code(value, 60));
        match new.get(name) {
            None if has_new_decorator => {
                add(false, format!("{} of {of} is gone, unless a new decorator adds it", noun(name)))
            }
            None => add(true, format!("removed {} from {of}", noun(name))),
            Some(is) if is.is_required && !was.is_required => {
                add(true, format!("{} of {of} is now required", noun(name)))
            }
            Some(is) if is.values != was.values => {
                add(true, format!("{} of {of} takes another number of values", noun(name)))
            }
            Some(is) if is.default != was.default => {
                add(false, format!("default of {} on {of} {} → {}", noun(name), shown(was), shown(is)))
            }
            Some(_) => {}
        }
    }
    for (&name, is) in new.iter().filter(|(name, _)| !old.contains_key(*name)) {
        let is_alias = is.names.iter().any(|other| old.contains_key(other.as_str()));
        add(is.is_required && !is_alias, format!("new {} on {of}", noun(name)));
    }
    changes
}
