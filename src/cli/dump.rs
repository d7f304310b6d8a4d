use super::outcomes::warn_about_inputs;
use super::{Context, Status};
use crate::index::rust::cargo::{Package, Target};
use crate::index::{FileId, Index, SymbolRef, Use, UseKind};
use crate::model::*;
use crate::page::parts::{distinct, grouped};
use anyhow::Result;
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;

const FORMAT: u32 = 1;

#[derive(clap::Args)]
pub struct Args {
    /// As for `generate`; with none, every source, tests too
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    #[arg(long, default_value = "json", value_parser = ["json"])]
    format: String,
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let workspace = context.workspace(None)?;
    let targets = args.targets.iter().map(|target| workspace.targets().find(target)).collect::<Result<Vec<_>>>()?;
    let paths: BTreeSet<&str> = targets.iter().flatten().map(|target| target.path.as_str()).collect();
    let inputs = workspace.inputs(|path| paths.contains(path));
    warn_about_inputs(&context.console, &workspace, &inputs);
    let index = inputs.index(&workspace);
    let is_wanted =
        |path: &str| if paths.is_empty() { workspace.project.filter.includes(path) } else { paths.contains(path) };
    let files: Vec<FileId> = index.files.ids().filter(|&file| is_wanted(&index[file].path)).collect();
    let modules: Vec<Value> = files.into_par_iter().map(|file| module(index, file)).collect();
    context.console.json(&Value::from_iter([("format", Value::from(FORMAT)), ("modules", Value::from(modules))]))?;
    Ok(Status::Done)
}

/// Brackets that only group are left out, unless the text needs them to run over several lines.
fn written(module: &Module, expr: ExprId) -> String {
    let text = module.source(expr);
    let is_bracketed = module.text[..module[expr].span.start as usize].trim_end().ends_with('(');
    let needs_brackets = !module.is_rust()
        && text.contains('\n')
        && is_bracketed
        && !crate::analyze::is_valid(module.language, &format!("_ = {text}"));
    if needs_brackets { format!("({text})") } else { text.to_owned() }
}

fn module(index: &Index, file: FileId) -> Value {
    let (source, module) = (&index[file], index.module(file));
    let paths = |files: &mut dyn Iterator<Item = &FileId>| files.map(|&it| index[it].path.as_str()).collect::<Vec<_>>();
    let (definitions, variables): (Vec<SymbolRef>, Vec<SymbolRef>) =
        index.symbols(file).filter(|&it| index[it].form() != Form::Impl).partition(|&it| {
            index[it].kind.is_definition() || (module.is_rust() && index[it].kind != SymbolKind::Attribute)
        });
    let reaching = index
        .symbols(file)
        .flat_map(|it| index.tests.reaching(it))
        .map(|reach| reach.test.file)
        .filter(|_| module.is_rust());
    let tests: BTreeSet<FileId> =
        index.graph.dependents(file).iter().copied().filter(|&it| index[it].is_test).chain(reaching).collect();
    let imports = module.imports.iter().map(|it| json!({"module": format!("{}{}", ".".repeat(it.level as usize), it.module), "name": it.name, "alias": it.alias, "line": module.line_at(it.span.start)}));
    let environment = index.environment(file).into_iter().map(|it| json!({"name": it.name, "access": it.access, "line": module.line_of(it.expr), "value": it.value.map(|value| module.source(value))}));
    let flags = index.command_line(file).flags.into_iter().map(|it| json!({"names": it.names, "commands": it.commands, "default": it.default, "required": it.is_required, "help": it.help, "line": module.line_of(it.expr)}));
    let mut json = json!({
        "path": source.path,
        "name": source.name,
        "language": module.language,
        "doc": module.doc,
        "is_test": source.is_test,
        "problems": module.problems,
        "exports": module.exports,
        "imports": imports.collect::<Vec<_>>(),
        "dependencies": paths(&mut index.graph.dependencies(file).keys()),
        "dependents": paths(&mut index.graph.dependents(file).iter()),
        "tests": paths(&mut tests.iter()),
        "config": config(index, file),
        "env": environment.collect::<Vec<_>>(),
        "flags": flags.collect::<Vec<_>>(),
        "todos": module.remarks.iter().filter(|it| it.is_todo).map(|it| json!({"text": it.text, "line": module.line_at(it.at)})).collect::<Vec<_>>(),
    });
    json["test_names"] = index.tests.in_file(file).iter().map(|&test| index.test_name(test)).collect();
    if !module.is_rust() {
        json["collected"] = (index.tests.has_tests(file) && index.uncollected(file).is_none()).into();
    } else {
        let packages = index.files.crates.packages.iter();
        let targets = packages.flat_map(|package| package.targets.iter().map(move |target| (package, target)));
        let target = |(package, it): (&Package, &Target)| json!({"package": package.name, "kind": it.kind.word(), "name": it.name, "required_features": it.required_features, "doctest": it.has_doctests, "features": package.features.keys().collect::<Vec<_>>()});
        json["targets"] = targets.filter(|(_, it)| it.path == source.path).map(target).collect();
    }
    if let Some((package, _)) = index.files.crates.target(file) {
        let gated = module
            .gates
            .iter()
            .flat_map(|gate| Index::features_in(&gate.condition).map(|name| (name, module.line_at(gate.span.start))));
        let key = |(name, lines): (&str, Vec<u32>)| {
            let is_declared = package.features.contains_key(name);
            json!({"key": name, "default": package.is_on_by_default(name), "defined_in": is_declared.then_some(&package.manifest), "lines": lines, "declared": is_declared, "computed": false})
        };
        json["config"] = grouped(gated).into_iter().map(key).collect();
    }
    json["symbols"] = definitions.into_iter().map(|it| definition(index, it)).collect();
    json["variables"] = variables.into_iter().map(|it| variable(index, it)).collect();
    json
}

fn config(index: &Index, file: FileId) -> Vec<Value> {
    let module = index.module(file);
    let mut readings = grouped(index.config.reads_in_file(file).iter().map(|read| (&read.key, read)));
    readings.sort_by_key(|(key, _)| *key);
    let reading = |(name, reads): (&String, Vec<&crate::index::config::Read>)| {
        let key = index.config.key(reads[0]);
        let is_computed = key.is_some_and(|key| key.computed_in.iter().any(|(_, is_always)| *is_always));
        let default = key.and_then(|key| index.default_of(key));
        let value = default
            .as_ref()
            .and_then(|it| it.entry.map(|entry| entry.value.clone()).or_else(|| index.schema_default(key?)));
        let lines: BTreeSet<u32> = reads.iter().map(|read| module.line_at(module[read.expr].span.end - 1)).collect();
        let defined_in = default.map(|it| it.path).or_else(|| Some(&index[key?.field?.symbol.file].path));
        json!({"key": name, "default": value.map(|it| it.to_json()), "defined_in": defined_in, "lines": lines, "declared": key.is_some(), "computed": is_computed})
    };
    readings.into_iter().map(reading).collect()
}

fn uses(index: &Index, symbol: SymbolRef, is_wanted: impl Fn(UseKind) -> bool) -> Vec<Value> {
    let place = |found: &Use| (found.file, found.owner, index.line_of(found), found.kind);
    let places = distinct(index.graph.uses_of(symbol).iter().filter(|found| is_wanted(found.kind)).map(place));
    let entry = |(file, owner, line, kind): (FileId, Option<SymbolId>, u32, UseKind)| {
        let mut entry =
            json!({"path": index[file].path, "symbol": owner.map(|id| &index.module(file)[id].name), "line": line});
        if kind != UseKind::Call {
            entry["kind"] = json!(kind);
        }
        entry
    };
    places.into_iter().map(entry).collect()
}

fn definition(index: &Index, at: SymbolRef) -> Value {
    let (module, symbol) = (index.module(at.file), &index[at]);
    let text = |expr: Option<ExprId>| expr.map(|it| written(module, it));
    let param = |param: &Param| json!({"name": param.name, "kind": param.kind, "annotation": text(param.annotation), "default": text(param.default)});
    let base = |base: &Argument| {
        format!(
            "{}{}",
            if base.is_spread && !module.source(base.value).starts_with('*') { "*" } else { "" },
            written(module, base.value)
        )
    };
    let is_base = |it: &&Argument| {
        it.keyword.is_none() && !module.text[..module[it.value].span.start as usize].trim_end().ends_with("**")
    };
    let raise = |raise: crate::index::raises::Raise| json!({"type": raise.type_name, "line": module.line_at(raise.at), "when": when(module, &raise.conditions), "message": raise.message, "kind": raise.manner});
    let tests = distinct(
        index
            .tests
            .reaching(at)
            .iter()
            .map(|reach| format!("{}::{}", index[reach.test.file].path, index.test_name(reach.test))),
    );
    let mut json = json!({
        "name": symbol.name,
        "kind": symbol.noun().replace(' ', "_"),
        "line": symbol.line,
        "end_line": module.line_at(symbol.span.end.saturating_sub(1)),
        "async": symbol.is_async,
        "public": symbol.is_public,
        "deprecated": index.deprecation(at).is_some(),
        "doc": symbol.doc,
        "decorators": symbol.decorators.iter().map(|&it| written(module, it)).collect::<Vec<_>>(),
        "bases": symbol.bases.iter().filter(is_base).map(base).collect::<Vec<_>>(),
        "returns": text(symbol.annotation.filter(|_| symbol.kind.is_function())),
        "params": symbol.params.iter().map(param).collect::<Vec<_>>(),
        "raises": index.raises(at).into_iter().map(raise).collect::<Vec<_>>(),
        "subclasses": index.subclasses(at).into_iter().map(|it| json!({"path": index[it.file].path, "symbol": index[it].name})).collect::<Vec<_>>(),
        "tested_by": tests,
    });
    if let Some(item) = &symbol.item {
        let block = |it: SymbolRef| {
            let implemented = index[it].bases.first().map(|base| index.module(it.file).quote(base.value));
            let methods: Vec<_> = index.methods(it).into_iter().map(|method| &index[method].name).collect();
            json!({"path": index[it.file].path, "line": index[it].line, "trait": implemented, "methods": methods})
        };
        (json["visibility"], json["unsafe"], json["cfg"]) =
            (json!(item.visibility), json!(item.is_unsafe), json!(item.gates));
        json["generics"] = json!(item.generics.map(|it| module.one_line(it)));
        json["impls"] = index.impls_of(at).into_iter().map(block).collect();
    }
    json["callers"] = uses(index, at, |kind| kind == UseKind::Call).into();
    json["references"] = uses(index, at, |kind| kind != UseKind::Call).into();
    json
}

/// The tests on the way as one expression, after any `case` that must match.
fn when(module: &Module, conditions: &[Condition]) -> Option<String> {
    let cases = conditions.iter().filter_map(|condition| match *condition {
        Condition::Matches { subject, pattern } => {
            Some(format!("{} matches {}", module.quote(subject), module.one_line(pattern)))
        }
        _ => None,
    });
    Some(cases.chain(module.conjunction(conditions)).collect::<Vec<_>>().join(" and ")).filter(|text| !text.is_empty())
}

fn variable(index: &Index, at: SymbolRef) -> Value {
    let (module, symbol) = (index.module(at.file), &index[at]);
    json!({
        "name": symbol.name,
        "kind": if index.is_made_class(at) { "class".to_owned() } else { symbol.noun().replace(' ', "_") },
        "line": symbol.line,
        "public": symbol.is_public,
        "doc": symbol.doc,
        "annotation": symbol.annotation.map(|it| written(module, it)),
        "value": symbol.value.map(|it| written(module, it)),
        "callers": uses(index, at, |kind| kind == UseKind::Call),
    })
}
