//! Drift between configuration files, schemas and code.

use super::dispatch::Dispatches;
use super::load::{Loading, Place, Request};
use super::{Config, EntryRef, Family, Key};
use crate::eval::Origin;
use crate::index::{FileId, Index};
use crate::model::{Data, short_name};
use crate::prelude::*;
use crate::settings::Profile;
use crate::spelling::did_you_mean;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub path: String,
    pub line: u32,
    /// `unread`, `undeclared`, `invalid` or `unhandled`.
    pub kind: &'static str,
    pub key: String,
    pub message: String,
}

pub fn lint(index: &Index, config: &Config, profiles: &[Profile]) -> Vec<Finding> {
    let mut findings = chain(undeclared_reads(index, config), unhandled(index, config)).collect_vec();
    let read = |path: &str| index.data_at(path).cloned();
    for (at, family) in config.families.iter().enumerate() {
        // A loader may add keys that no file has.
        if family.loader.is_some() && !family.is_schema_known {
            let loading = Loading { index, config, profiles, read: &read };
            let loaded = loading.load_with(Some(at), &Request::default(), None).map(|it| it.values).unwrap_or_default();
            findings.retain(|finding| finding.kind != "undeclared" || !loaded.contains_key(&finding.key));
        }
        findings.extend(
            family.keys.iter().filter(|(_, key)| key.is_unread).filter_map(|(name, key)| unread(index, name, key)),
        );
        if family.is_schema_known && family.app.is_none() {
            findings.extend(undeclared_in_files(index, family));
        }
        let check = |&file: &usize| invalid(&Loading { index, config, profiles, read: &read }, at, file);
        let files = if family.is_schema_known || family.app.is_some() { &family.files[..] } else { &[] };
        findings.par_extend(files.par_iter().flat_map_iter(check));
    }
    // A field that stands under several keys is reported once, and an undeclared key is not also unread.
    let is_repeated = |a: &Finding, b: &Finding| {
        let is_same_key = (&a.path, a.line, short_name(&a.key)) == (&b.path, b.line, short_name(&b.key));
        a == b || (is_same_key && b.kind == "unread" && a.kind != "invalid")
    };
    findings.into_iter().sorted().dedup_by(is_repeated).collect()
}

fn in_file(index: &Index, at: EntryRef, kind: &'static str, key: &str, message: String) -> Finding {
    let (path, entry) = index.entry(at);
    Finding { path: path.to_owned(), line: entry.line, kind, key: key.to_owned(), message }
}

fn unread(index: &Index, name: &str, key: &Key) -> Option<Finding> {
    let message = format!("no code outside tests reads `{name}`");
    match (key.default, key.field) {
        (None, Some(field)) => {
            let (path, line) = (index[field.symbol.file].path.clone(), index[field.symbol].line);
            Some(Finding { path, line, kind: "unread", key: name.to_owned(), message })
        }
        (default, _) => {
            default.or(key.overrides.first().copied()).map(|at| in_file(index, at, "unread", name, message))
        }
    }
}

fn undeclared_reads(index: &Index, config: &Config) -> Vec<Finding> {
    let reads = index
        .files
        .ids_without_tests()
        .flat_map(|file| config.reads_in_file(file).iter().map(move |read| (file, read)));
    let finding = |(file, read): (FileId, &super::Read)| {
        let advice = did_you_mean(&read.key, config.families[read.family].keys.keys().map(String::as_str));
        let outcome = if read.is_optional { ", so the fallback always applies" } else { "" };
        Finding {
            path: index[file].path.clone(),
            line: index.module(file).line_at(index.module(file)[read.expr].span.end - 1),
            kind: "undeclared",
            key: read.key.clone(),
            message: format!("`{}` is read, and no file or schema declares it{outcome}{advice}", read.key),
        }
    };
    // A test for a key and the read under it are one finding.
    let is_repeated = |a: &(FileId, &super::Read), b: &(FileId, &super::Read)| {
        let owner = |&(file, read): &(FileId, &super::Read)| (file, index.module(file).owner_of(read.expr));
        a.1.is_optional && b.1.is_optional && a.1.key == b.1.key && owner(a) == owner(b)
    };
    reads.filter(|(_, read)| config.is_undeclared(read)).dedup_by(is_repeated).map(finding).collect()
}

fn undeclared_in_files(index: &Index, family: &Family) -> Vec<Finding> {
    let is_typed = |name: &str| {
        let prefix = name.rfind('.').map_or("", |dot| &name[..=dot]);
        family.classes.iter().any(|(_, own)| own == prefix)
    };
    let fields = || family.keys.iter().filter(|(_, key)| key.field.is_some()).map(|(name, _)| name.as_str());
    // The loader may take a key for itself before it builds the schema.
    let is_for_loader = |name: &str| {
        family.loader.is_some_and(|loader| index.module(loader.file()).literals().any(|(text, _)| text == name))
    };
    let extra = family.keys.iter().filter(|(name, key)| key.field.is_none() && is_typed(name) && !is_for_loader(name));
    let schema = family.schema.map_or("", |class| &index[class].name);
    let findings = |(name, key): (&String, &Key)| {
        let message = format!("`{name}` is set here, and `{schema}` has no such field{}", did_you_mean(name, fields()));
        chain(&key.default, &key.overrides)
            .map(|&at| in_file(index, at, "undeclared", name, message.clone()))
            .collect_vec()
    };
    extra.flat_map(findings).collect()
}

/// Loads the file, and keeps what is refused of its own values.
fn invalid(loading: &Loading, at: usize, file: usize) -> Vec<Finding> {
    let (index, family) = (loading.index, &loading.config.families[at]);
    let path = &index.data_files[file].0;
    let Ok(loaded) = loading.load_directly(at, file).map(|choice| choice.loaded) else { return Vec::new() };
    let all = if family.app.is_some() { &loaded.rejections } else { &loaded.interpreter.rejections };
    let finding = |rejection: &crate::eval::Rejection| {
        let (key, origin) = match &rejection.field {
            Some((key, origin)) if family.keys.get(key).is_some_and(|key| key.field.is_some()) => {
                (key.clone(), origin.clone()?)
            }
            None if family.app.is_some() && rejection.message.starts_with("Could not find") => {
                ("defaults".to_owned(), rejection.origin.clone())
            }
            _ => return None,
        };
        let Place { line, .. } = Place::of(index, &origin);
        let is_own = matches!(&origin, Origin::File(own, _) if **own == **path);
        is_own.then(|| Finding {
            path: path.clone(),
            line: line.unwrap_or(1),
            kind: "invalid",
            key,
            message: rejection.message.clone(),
        })
    };
    all.iter().filter_map(finding).collect()
}

fn unhandled(index: &Index, config: &Config) -> Vec<Finding> {
    let files = index.files.ids_without_tests().filter(|&file| !config.reads_in_file(file).is_empty());
    let dispatches = files
        .flat_map(|file| Dispatches::new(index, config, file).exhaustive().into_iter().map(move |found| (file, found)));
    let finding = |(file, dispatch): (FileId, super::dispatch::Dispatch)| {
        let mut members = index.members_of(config.key(dispatch.read).filter(|_| dispatch.read.is_followed)?)?;
        members.retain(|member| {
            !dispatch.handled.contains(member) && dispatch.possible.as_ref().is_none_or(|all| all.contains(member))
        });
        // A member that turns a feature off is tested for before the feature's code is called.
        members.retain(|member| {
            !member.as_text().is_some_and(|text| ["", "none", "disabled"].contains(&&*text.to_lowercase()))
        });
        let shown = members.iter().map(Data::to_json).join(", ");
        // Code that lists only a few values is written for those alone.
        (1..=dispatch.handled.len()).contains(&members.len()).then(|| Finding {
            path: index[file].path.clone(),
            line: index.module(file).line_at(dispatch.offset),
            kind: "unhandled",
            key: dispatch.read.key.clone(),
            message: format!("`{}` may be {shown}, for which this has no case", dispatch.read.key),
        })
    };
    dispatches.filter_map(finding).collect()
}
