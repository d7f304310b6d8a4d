//! Cuts a real call down to the statements that it needs.

use crate::analyze;
use crate::index::{FileId, Index, Location, Use};
use crate::model::*;
use crate::source::paths;
use std::collections::{BTreeMap, BTreeSet};

const MOST_SET_UP_STATEMENTS: usize = 5;
const MOST_SET_UP_LINES: usize = 8;
const MOST_LINES: usize = 60;

pub struct Snippet {
    pub code: String,
    /// Every name is bound, and nothing that was left out could have affected the call.
    pub is_runnable: bool,
    /// The names that the surrounding code provides.
    pub unbound: Vec<String>,
}

/// How good a source of examples a file is: the lower the better.
pub fn clarity(index: &Index, file: FileId) -> u8 {
    let is_example = paths::parent(&index[file].path).split('/').any(|folder| {
        folder.contains("example") || matches!(folder, "demo" | "demos" | "samples" | "tutorials" | "docs")
    });
    if index[file].is_test {
        1
    } else if is_example {
        0
    } else {
        2
    }
}

struct Slicer<'i> {
    index: &'i Index,
    file: FileId,
    module: &'i Module,
    /// The function that holds the call.
    function: Option<SymbolId>,
    imports: BTreeSet<String>,
    /// By position in the source.
    set_up: BTreeMap<u32, Span>,
    variables: BTreeSet<VariableId>,
    unbound: BTreeSet<String>,
    is_doubtful: bool,
}

pub fn snippet(index: &Index, call: &Use) -> Option<Snippet> {
    let module = index.module(call.file);
    let place = &module[call.expr];
    let mut slicer = Slicer {
        index,
        file: call.file,
        module,
        function: module[place.block].symbol,
        imports: BTreeSet::new(),
        set_up: BTreeMap::new(),
        variables: BTreeSet::new(),
        unbound: BTreeSet::new(),
        is_doubtful: false,
    };
    let statement = module.statement_at(place.span.start);
    let is_assigned_to_names = |it: &&Statement| {
        it.kind == StatementKind::Assignment
            && place.parent.is_none()
            && it.span.end == place.span.end
            && !module.slice(Span { start: it.span.start, end: place.span.start }).contains(['.', '[', ':', '+'])
    };
    let is_declaration = |it: &&Statement| {
        module.is_rust()
            && it.kind == StatementKind::Assignment
            && it.span.range().len() < place.span.range().len() + 60
    };
    let statement_shown = statement.filter(is_assigned_to_names).or(statement.filter(is_declaration));
    let shown = statement_shown.map_or(place.span, |it| it.span);
    slicer.include(call.expr, 0);
    let is_runnable = !module.is_rust()
        && slicer.unbound.is_empty()
        && !slicer.is_doubtful
        && statement.is_some_and(|it| slicer.stands_alone(it, call.expr));
    let statements = slicer.set_up.values().chain([&shown]).map(|&span| module.excerpt(span));
    let imports =
        (!slicer.imports.is_empty()).then(|| slicer.imports.iter().map(|line| format!("{line}\n")).collect::<String>());
    let mut code = imports.into_iter().chain(statements).collect::<Vec<_>>().join("\n");
    code.extend((module.is_rust() && !code.ends_with(';')).then_some(';'));
    (code.lines().count() <= MOST_LINES).then(|| Snippet {
        code,
        is_runnable,
        unbound: slicer.unbound.into_iter().collect(),
    })
}

impl Snippet {
    pub fn is_valid(&self, language: Language) -> bool {
        analyze::is_valid(language, &self.code)
    }
}

impl Slicer<'_> {
    fn include(&mut self, expr: ExprId, depth: usize) {
        let module = self.module;
        let span = module[expr].span;
        // An excerpt moves and drops lines, which would alter a string that runs over several.
        let text = module.slice(span);
        self.is_doubtful |= text.contains("\"\"\"")
            || text.contains("'''")
            || text.contains("await ")
            || text.contains("yield")
            || text.contains("__file__");
        for name in
            module.subtree(expr).filter(|&it| matches!(module[it].kind, ExprKind::Name(_)) && !module[it].is_target)
        {
            let bindings = module.reaching(name);
            let is_bound = match bindings[..] {
                [] if module.is_rust() => {
                    self.imports.extend(self.use_line(name));
                    true
                }
                [binding] if module.is_rust() && span.start <= binding.at && binding.at <= span.end => true,
                [] => self.index.external(self.file, name).is_some() && module.source(name) != "super",
                [binding, ..]
                    if span.start <= binding.at
                        && binding.at <= span.end
                        && module[binding.block].parent.is_some()
                        && module.as_variable(name).is_some_and(|it| {
                            module[it].scope == binding.block && module[binding.block].kind != BlockKind::Body
                        }) =>
                {
                    true
                }
                [binding] => self.bind(name, binding, depth),
                _ => {
                    bindings.iter().all(|it| matches!(it.source, Source::Import(_)))
                        && bindings.iter().all(|it| self.bind(name, it, depth))
                }
            };
            if !is_bound {
                self.unbound.insert(module.source(name).to_owned());
            }
        }
    }

    fn bind(&mut self, name: ExprId, binding: &Binding, depth: usize) -> bool {
        let (module, source) = (self.module, &self.index[self.file]);
        let is_importable = !source.is_test
            && source
                .name
                .split('.')
                .all(|part| part != "__main__" && part.chars().all(|it| it.is_alphanumeric() || it == '_'));
        let is_definition =
            binding.symbol.is_some_and(|id| module[id].parent.is_none()) && module.conditions(binding.block).is_empty();
        match binding.source {
            Source::Import(import) => self.import_line(import).map(|line| self.imports.insert(line)).is_some(),
            _ if is_definition && is_importable && self.function.is_some() => {
                self.imports.insert(format!("from {} import {}", source.name, module.source(name)));
                true
            }
            Source::Value { value: Some(value), annotation: None } | Source::Unpacked { value, .. } => {
                let Some(statement) =
                    module.statement_at(module[value].span.start).filter(|it| it.kind == StatementKind::Assignment)
                else {
                    return false;
                };
                let is_whole = module[value].parent.is_none()
                    && !module
                        .slice(Span { start: statement.span.start, end: module[value].span.start })
                        .contains(['.', '[']);
                if self.set_up.contains_key(&statement.span.start) {
                    return true;
                }
                let is_short = self.set_up.len() < MOST_SET_UP_STATEMENTS
                    && depth < 3
                    && module.excerpt(statement.span).lines().count() <= MOST_SET_UP_LINES;
                // What comes from `self` is the surrounding code's business, and explains nothing.
                let is_from_receiver = module.subtree(value).any(|it| module.receiver_class(it).is_some());
                if !is_whole
                    || !is_short
                    || is_from_receiver
                    || !module.is_within(module[name].block, statement.block)
                    || statement.span.start > module[name].span.start
                {
                    return false;
                }
                self.set_up.insert(statement.span.start, statement.span);
                self.variables.extend(module.as_variable(name));
                self.is_doubtful |= module[statement.block].symbol != self.function
                    && module[value].kind != ExprKind::Literal
                    && module.plain_text(value).is_none();
                self.include(value, depth + 1);
                true
            }
            _ => false,
        }
    }

    /// The `use` declaration by which a Rust file knows `name`.
    fn use_line(&self, name: ExprId) -> Option<String> {
        let written = self.module.source(name);
        let import = self.module.imports.iter().find(|it| {
            it.alias.as_deref().or(it.name.as_deref()) == Some(written)
                && !it.module.is_empty()
                && self.module.is_within(self.module[name].block, it.block)
        })?;
        let alias = import.alias.as_ref().map(|alias| format!(" as {alias}")).unwrap_or_default();
        Some(format!("use {}::{}{alias};", import.module, import.name.as_ref()?))
    }

    fn import_line(&mut self, id: ImportId) -> Option<String> {
        let import = &self.module[id];
        let (location, _) = &self.index[self.file].imported[id.0 as usize];
        let is_test = |value: &crate::index::Value| matches!(value, crate::index::Value::Module(file) if self.index[*file].is_test);
        self.is_doubtful |= !self.module.conditions(import.block).is_empty()
            || matches!(location, Location::File(file) if self.index[*file].is_test)
            || self.index.import_meaning(self.file, id).iter().any(is_test);
        let from = match location {
            Location::Missing => return None,
            Location::File(file) if import.level > 0 => self.index[*file].name.clone(),
            Location::Folder(folder) if import.level > 0 => {
                self.index.files.layout.module_name(&paths::join(folder, "__init__.py"))
            }
            _ => import.module.clone(),
        };
        let alias = import.alias.as_ref().map(|alias| format!(" as {alias}")).unwrap_or_default();
        Some(
            import
                .name
                .as_ref()
                .map_or_else(|| format!("import {from}{alias}"), |name| format!("from {from} import {name}{alias}")),
        )
    }

    /// Whether the call would behave the same with only the chosen statements before it.
    fn stands_alone(&self, statement: &Statement, call: ExprId) -> bool {
        let module = self.module;
        let is_unconditional = module.enclosing_in_body(module[call].block).next().is_none();
        let Some(function) = self.function.map(|id| &module[id]).filter(|it| it.kind.is_function() && !it.is_local)
        else {
            return false;
        };
        // Decorators patch and skip; fixtures and `setUp` prepare the world; other code may wait for its caller to.
        let is_prepared = !function.decorators.is_empty()
            || !function.explicit_params().is_empty()
            || function
                .parent
                .is_some_and(|class| self.index.is_prepared(crate::index::SymbolRef { file: self.file, id: class }));
        let is_proven = self.index[self.file].is_test && function.short_name().starts_with("test")
            || clarity(self.index, self.file) == 0;
        let earlier = module.statements_in(Span { start: function.span.start, end: statement.span.start });
        let is_harmless = |other: &Statement| {
            let touches = |it: ExprId| {
                other.span.contains(module[it].span)
                    && module.as_variable(it).is_some_and(|variable| self.variables.contains(&variable))
            };
            let only_looks = matches!(other.kind, StatementKind::Assert { .. })
                || module.slice(other.span).starts_with("self.assert");
            let assigns_name = other.kind == StatementKind::Assignment
                && !module.slice(other.span).split('=').next().unwrap_or_default().contains(['.', '[']);
            self.set_up.contains_key(&other.span.start)
                || Some(other.span) == function.doc_span
                || other.kind == StatementKind::Import
                || ((only_looks || assigns_name) && !function.expr_ids().any(touches))
        };
        is_unconditional && is_proven && !is_prepared && earlier.iter().all(is_harmless)
    }
}
