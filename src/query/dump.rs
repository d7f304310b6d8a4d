//! The facts of a module in the JSON of `libdoc dump`, whose form is promised.

use super::routes::{self, when};
use crate::facts::*;
use crate::index::{FileId, SymbolRef};
use crate::model::{Form, Language, SymbolKind};
use crate::prelude::*;
use serde_json::{Value, json};

pub const FORMAT: u32 = 1;

fn list<T>(items: impl IntoIterator<Item = T>, entry: impl Fn(T) -> Value) -> Value {
    items.into_iter().map(entry).collect()
}

pub fn module(code: &Codebase, file: FileId) -> Value {
    let facts = &module_facts(code, file, &[]);
    let ModuleFacts { module, configuration, related, testing, .. } = facts;
    let symbols = facts.symbols.iter().filter(|(_, symbol)| symbol.declaration.form != Form::Impl);
    let importing_tests = related.dependents.iter().filter(|user| user.module.is_test).map(|user| user.module.path);
    let mut json = json!({
        "path": module.path,
        "name": module.name,
        "language": module.language,
        "doc": facts.doc,
        "is_test": module.is_test,
        "problems": facts.problems,
        "exports": configuration.exports,
        "imports": list(&related.imports, |(import, line)| json!({"module": import.written_module(), "name": import.name, "alias": import.alias, "line": line})),
        "dependencies": list(&related.dependencies, |used| used.module.path.into()),
        "dependents": list(&related.dependents, |user| user.module.path.into()),
        "env": list(&configuration.environment, |found| json!({"name": found.name, "access": found.access, "line": found.place.line, "value": written(&found.value)})),
        "flags": list(&configuration.flags, |flag| json!({"names": flag.names, "commands": flag.commands, "default": flag.default, "required": flag.is_required, "help": flag.help, "line": flag.place.line})),
        "todos": list(&testing.todos, |todo| json!({"text": todo.text, "line": todo.place.line})),
        "test_names": testing.own_tests,
        "reached_from": list(&facts.overview.reached_from, |program| program.path.into()),
    });
    let (definitions, variables): (Vec<_>, Vec<_>) = match module.language {
        Language::Python => {
            (json["collected"], json["tests"], json["config"]) =
                (testing.is_collected.into(), importing_tests.collect(), keys(&configuration.keys));
            symbols.partition(|(_, symbol)| symbol.declaration.kind.is_definition())
        }
        Language::Rust => {
            let reaching = testing.files.iter().filter(|file| !file.reached.is_empty()).map(|file| file.module.path);
            json["tests"] = importing_tests.chain(reaching).sorted().dedup().collect();
            json["config"] =
                configuration.features.iter().filter(|feature| !feature.gates.is_empty()).map(feature).collect();
            json["targets"] = list(&facts.overview.targets, target);
            symbols.partition(|(_, symbol)| symbol.declaration.kind != SymbolKind::Attribute)
        }
    };
    let tests = |id| {
        let tests = code.tests().all_reaching([SymbolRef { file, id }]);
        tests.map(|test| format!("{}::{}", code.index[test.file].path, test.name)).unique().collect()
    };
    json["symbols"] = list(definitions, |(&id, symbol)| definition(symbol, tests(id)));
    json["variables"] = list(variables, |(_, symbol)| variable(symbol));
    json
}

fn target(CargoTarget { package, kind, name, required_features, has_doctests, features, .. }: &CargoTarget) -> Value {
    json!({"package": package, "kind": kind.word(), "name": name, "required_features": required_features, "doctest": has_doctests, "features": features})
}

fn written<'c>(code: &'c Option<Code>) -> Option<&'c str> {
    code.as_ref().map(|code| &*code.written)
}

fn keys(keys: &[KeyReads]) -> Value {
    let by_name = grouped(keys.iter().sorted_by_key(|key| key.name).map(|key| (key.name, key)));
    list(by_name, |(name, namesakes)| {
        let key = namesakes[0].declared.as_ref();
        let default = key.and_then(|key| key.default.as_ref());
        json!({
            "key": name,
            "default": default.and_then(|default| Some(default.value.as_ref()?.to_json())),
            "defined_in": default.map(|default| default.path).or_else(|| Some(key?.field?.module.path)),
            "lines": namesakes.iter().flat_map(|key| &key.reads).map(|read| read.line).sorted().dedup().collect_vec(),
            "declared": key.is_some(),
            "computed": key.is_some_and(KeyFacts::is_always_computed),
        })
    })
}

fn feature(FeatureFacts { name, manifest, is_declared, is_default, gates, .. }: &FeatureFacts) -> Value {
    let lines = list(gates, |gate| gate.place.line.into());
    json!({"key": name, "default": is_default, "defined_in": is_declared.then_some(manifest), "lines": lines, "declared": is_declared, "computed": false})
}

fn entry(place: &Place, line: u32) -> Value {
    json!({"path": place.module.path, "symbol": place.owner.map(|owner| owner.name), "line": line})
}

fn uses(symbol: &SymbolFacts) -> Value {
    let uses = symbol.references.iter().filter(|usage| usage.kind != UseKind::Call);
    list(uses.unique_by(|usage| (usage.place.owner_key(), usage.name_line, usage.kind)), |usage| {
        let mut entry = entry(&usage.place, usage.name_line);
        entry["kind"] = json!(usage.kind);
        entry
    })
}

fn certain_callers(symbol: &SymbolFacts) -> Value {
    list(symbol.certain_callers().unique_by(|(place, line)| (place.owner_key(), *line)), |(place, line)| {
        entry(place, line)
    })
}

fn possible_callers(symbol: &SymbolFacts) -> Value {
    let callers = symbol.flow_callers.iter().filter_map(|caller| Some((caller, caller.route.through.as_ref()?)));
    list(callers.unique_by(|(caller, _)| (caller.place.owner_key(), caller.place.line)), |(caller, through)| {
        let mut entry = entry(&caller.place, caller.place.line);
        entry["through"] = routes::through(through).into();
        entry["when"] = json!(caller.route.choice.as_ref().and_then(routes::choice));
        entry
    })
}

fn definition(symbol @ SymbolFacts { declaration, .. }: &SymbolFacts, tests: Vec<String>) -> Value {
    let base = |Base { code, is_spread, .. }: &Base| {
        format!("{}{}", if *is_spread && !code.written.starts_with('*') { "*" } else { "" }, code.written).into()
    };

    let mut json = json!({
        "name": declaration.name,
        "kind": declaration.noun().replace(' ', "_"),
        "line": declaration.line,
        "end_line": declaration.end_line,
        "async": declaration.is_async,
        "public": declaration.is_public,
        "deprecated": symbol.deprecation.is_some(),
        "doc": declaration.doc,
        "decorators": list(&declaration.decorators, |code| json!(code.written)),
        "bases": list(declaration.bases.iter().filter(|base| !base.is_keyword), base),
        "returns": written(&declaration.annotation).filter(|_| declaration.kind.is_function()),
        "params": list(&declaration.parameters, |param| json!({"name": param.name, "kind": param.kind, "annotation": written(&param.annotation), "default": written(&param.default)})),
        "raises": list(&symbol.raises, |raise| json!({"type": raise.type_name, "line": raise.place.line, "when": when(&raise.conditions), "message": raise.message, "kind": raise.manner})),
        "subclasses": list(&symbol.subclasses, |class| json!({"path": class.module.path, "symbol": class.name})),
        "tested_by": tests,
        "callers": certain_callers(symbol),
        "possible_callers": possible_callers(symbol),
        "unresolved_calls": list(&symbol.unresolved_calls, |call| json!({"line": call.line, "text": call.code})),
        "references": uses(symbol),
    });
    if symbol.name.module.language == Language::Rust {
        (json["visibility"], json["unsafe"]) = (json!(declaration.visibility), json!(declaration.is_unsafe));
        (json["cfg"], json["generics"]) = (json!(declaration.gates), json!(declaration.generics));
        json["impls"] = list(
            &symbol.impls,
            |block| json!({"path": block.path, "line": block.line, "trait": block.trait_name, "methods": block.methods}),
        );
    }
    json
}

fn variable(symbol @ SymbolFacts { declaration, .. }: &SymbolFacts) -> Value {
    json!({
        "name": declaration.name,
        "kind": if symbol.is_made_class { "class" } else { declaration.noun() }.replace(' ', "_"),
        "line": declaration.line,
        "public": declaration.is_public,
        "doc": declaration.doc,
        "annotation": written(&declaration.annotation),
        "value": written(&declaration.value),
        "callers": certain_callers(symbol),
    })
}
