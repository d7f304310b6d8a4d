//! Changes to click's commands. Their callers give flags, and never the function's parameters.

use super::change::Change;
use super::change::ChangeKind::*;
use super::interface::without_style;
use crate::facts::{Code, Declaration};
use crate::index::flags::Flag;
use crate::index::{FileId, Index};
use crate::markdown::{code, short_code};
use crate::model::short_name;
use crate::prelude::*;

/// The flags of one command in source order, by each of their names, and each with its code.
pub type Flags<'i> = IndexMap<&'i str, (&'i Flag, String)>;

/// By the name of the function.
pub fn commands(index: &Index, file: FileId) -> BTreeMap<&str, Flags<'_>> {
    let (line, module) = (index.command_line(file), index.module(file));
    let flags_of = |&id| {
        let own = line.flags.iter().filter(|flag| flag.functions.contains(&id));
        (
            &*module[id].name,
            own.flat_map(|flag| flag.names.iter().map(move |name| (name.as_str(), (flag, module.quote(flag.expr)))))
                .collect(),
        )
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
    let callee = |decorator: &Code| decorator.one_line.split('(').next().map(str::to_owned);
    let has_new_decorator =
        later.decorators.iter().any(|it| !command.decorators.iter().map(callee).contains(&callee(it)));
    let (of, mut changes) = (code(command.name), Vec::new());
    let mut add = |breaks: bool, description: String| changes.push(Change::of(Changed, command, breaks, description));
    let noun = |name: &str| format!("{} {}", if name.starts_with('-') { "flag" } else { "argument" }, code(name));
    let [before, after] = [(old, new), (new, old)].map(|(flags, others)| {
        flags.keys().copied().filter(|name| !name.starts_with('-') && others.contains_key(name)).collect_vec()
    });
    if before != after {
        add(true, format!("the arguments of {of} changed their order"));
    }
    for (&name, (was, old_code)) in old {
        let shown = |flag: &Flag| flag.default.as_ref().map_or("none".to_owned(), |value| short_code(value, 60));
        match new.get(name).map(|(is, _)| is) {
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
            Some(_) if without_style(&new[name].1) != without_style(old_code) => {
                add(false, format!("declaration of {} on {of} changed", noun(name)))
            }
            Some(_) => {}
        }
    }
    for (&name, (is, _)) in new.iter().filter(|(name, _)| !old.contains_key(*name)) {
        let is_alias = is.names.iter().any(|other| old.contains_key(other.as_str()));
        add(is.is_required && !is_alias, format!("new {} on {of}", noun(name)));
    }
    changes
}
