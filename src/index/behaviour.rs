//! What a function does besides returning: what it raises, what it changes, and whether it is deprecated.

use super::{FileId, Index, SymbolRef, UseKind, Value};
use crate::knowledge::{effects, stdlib};
use crate::model::*;

pub struct Raise {
    pub at: u32,
    /// As written.
    pub type_name: String,
    /// The expression that names the class.
    pub class: Option<ExprId>,
    pub conditions: Vec<Condition>,
    pub message: Option<String>,
    pub is_assert: bool,
    /// It raises again what a handler caught.
    pub is_reraise: bool,
    /// The nested function in which it stands.
    pub nested_in: Option<SymbolId>,
    /// Some `return` comes first, under conditions too tangled to state.
    pub follows_return: bool,
    pub manner: Manner,
    /// It happens if this is `None` or an `Err`.
    pub empty: Option<ExprId>,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Manner {
    Exception,
    Panic,
    Error,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Changed {
    Global,
    Argument,
    OwnAttribute,
    /// A variable or attribute of another module.
    Foreign,
}

pub struct Change {
    pub what: Changed,
    pub name: String,
    pub expr: ExprId,
    /// Replaced, rather than altered in place.
    pub is_assigned: bool,
}

pub struct Deprecation {
    pub at: u32,
    pub text: Option<String>,
}

impl Index {
    /// What `symbol` raises itself and does not catch.
    pub fn raises(&self, symbol: SymbolRef) -> Vec<Raise> {
        let module = self.module(symbol.file);
        if module.is_rust() {
            return self.rust_failures(symbol);
        }
        let statements = module.statements_in(self[symbol].span);
        let own = statements
            .iter()
            .enumerate()
            .filter(|(_, it)| matches!(it.kind, StatementKind::Raise(_) | StatementKind::Assert { .. }));
        let own = own.filter(|(_, it)| module.owner(it.block) == Some(symbol.id));
        let raises = own.filter_map(|(position, statement)| {
            let mut raise = self.raise(symbol.file, statement)?;
            raise.nested_in = module[statement.block].symbol.filter(|&id| id != symbol.id);
            if raise.conditions.is_empty() || !module.conditions(statement.block).is_empty() {
                note_earlier_returns(module, statement, &statements[..position], &mut raise);
            }
            (!self.is_caught(symbol.file, statement.block, symbol.file, &raise)).then_some(raise)
        });
        raises.collect()
    }

    fn raise(&self, file: FileId, statement: &Statement) -> Option<Raise> {
        let module = self.module(file);
        let mut raise = Raise {
            at: statement.span.start,
            type_name: "AssertionError".to_owned(),
            class: None,
            conditions: module.conditions(statement.block),
            message: None,
            is_assert: false,
            is_reraise: false,
            nested_in: None,
            follows_return: false,
            manner: Manner::Exception,
            empty: None,
        };
        match statement.kind {
            StatementKind::Assert { test, message } => {
                raise
                    .conditions
                    .extend((!matches!(module.source(test), "False" | "0")).then_some(Condition::Fails(test)));
                (raise.is_assert, raise.message) = (true, message.and_then(|it| module.message(it)));
            }
            StatementKind::Raise(Some(raised)) if !is_reraise(module, statement) => {
                let mut raised = module.through_names(raised);
                if let Some(ExprKind::Attribute { object, name }) =
                    module.as_call(raised).map(|call| module[call.callee].kind)
                    && module.slice(name) == "with_traceback"
                {
                    raised = module.through_names(object);
                }
                let class = module.without_call(raised);
                let is_named_as_class = module
                    .last_name(class)
                    .is_some_and(|name| name.trim_start_matches('_').starts_with(char::is_uppercase));
                raise.type_name = match self.meaning(file, raised) {
                    [Value::Instance(made)] if !is_named_as_class => self[*made].name.clone(),
                    [Value::Made(made)]
                        if !is_named_as_class && stdlib::is_builtin(made) && made.starts_with(char::is_uppercase) =>
                    {
                        made.to_string()
                    }
                    _ if !is_named_as_class && class != raised && self.external(file, class).is_none() => {
                        format!("{}(…)", module.quote(class))
                    }
                    _ => module.quote(class),
                };
                raise.class = Some(class);
                raise.message = module.as_call(raised).and_then(|call| module.message(call.args.first()?.value));
            }
            StatementKind::Raise(_) => {
                let handled = raise.conditions.iter().rposition(|it| matches!(it, Condition::Handles(_)));
                if let Some(Condition::Handles(types)) = handled.map(|at| raise.conditions.remove(at)) {
                    raise.class = types;
                }
                raise.type_name = raise.class.map_or("BaseException".to_owned(), |types| module.quote(types));
                raise.is_reraise = true;
            }
            _ => return None,
        }
        Some(raise)
    }

    /// Whether a handler around `block` in `file` stops `raise`, which stands in `raised_in`.
    fn is_caught(&self, file: FileId, block: BlockId, raised_in: FileId, raise: &Raise) -> bool {
        let module = self.module(file);
        let catches = |types: ExprId| {
            let (file, types) = self.origin(file, types);
            let module = self.module(file);
            module.one_or_many(types).iter().any(|&caught| self.is_kind_of(raised_in, raise, file, caught))
        };
        module.enclosing_in_body(block).any(|kind| match kind {
            BlockKind::Try(handlers) => {
                handlers.iter().find(|handler| handler.types.is_none_or(catches)).is_some_and(|handler| {
                    let after = module.statements.partition_point(|it| {
                        it.span.start < handler.types.map_or(0, |types| module[types].span.start)
                    });
                    let inside = |it: &&Statement| module.is_within(it.block, handler.block);
                    !module.statements[after..]
                        .iter()
                        .skip_while(|it| !inside(it))
                        .take_while(inside)
                        .any(|it| is_reraise(module, it))
                })
            }
            BlockKind::With(managers) => managers.iter().filter_map(|&it| module.as_call(it)).any(|call| {
                matches!(module.last_name(call.callee), Some("suppress" | "raises" | "assertRaises"))
                    && call.args.iter().any(|arg| catches(arg.value))
            }),
            _ => false,
        })
    }

    fn is_kind_of(&self, raised_in: FileId, raise: &Raise, file: FileId, caught: ExprId) -> bool {
        let class = raise
            .class
            .and_then(|class| self.symbol(raised_in, class))
            .filter(|&it| self[it].kind == SymbolKind::Class);
        if let Some(caught) = self.symbol(file, caught) {
            return class.is_some_and(|class| self.classes_above(class).any(|it| it == caught));
        }
        let Some(caught) = self.external(file, caught) else {
            return self.module(file).source(caught) == raise.type_name;
        };
        match class {
            Some(class) => self.external_bases(class).any(|base| stdlib::is_exception_kind(base, caught)),
            None => stdlib::is_exception_kind(
                raise.class.and_then(|it| self.external(raised_in, it)).unwrap_or(&raise.type_name),
                caught,
            ),
        }
    }

    /// The functions that `symbol` calls and that raise something that it does not catch, each with the types.
    pub fn raises_through_callees(&self, symbol: SymbolRef) -> Vec<(SymbolRef, Vec<String>)> {
        let module = self.module(symbol.file);
        let mut found: Vec<(SymbolRef, Vec<String>)> = Vec::new();
        let (mut named, mut tried) = (rustc_hash::FxHashSet::default(), rustc_hash::FxHashSet::default());
        let calls = self.uses_in(symbol).iter().filter(|it| it.kind == UseKind::Call && it.target != symbol);
        for call in calls.filter(|it| tried.insert((it.target, module[it.expr].block))) {
            let callee = if self[call.target].kind == SymbolKind::Class {
                self.method(call.target, "__init__")
            } else {
                Some(call.target)
            };
            let Some(callee) =
                callee.filter(|&it| !self[it].is_generator && !self.is_abstract(it) && !named.contains(&it))
            else {
                continue;
            };
            let escaping = self.raises(callee).into_iter().filter(|it| {
                it.nested_in.is_none()
                    && it.manner != Manner::Error
                    && !it.is_reraise
                    && !self.is_caught(symbol.file, module[call.expr].block, callee.file, it)
            });
            let mut types: Vec<String> = escaping.map(|raise| raise.type_name).collect();
            types.sort();
            types.dedup();
            named.extend((!types.is_empty()).then_some(callee));
            found.extend((!types.is_empty()).then_some((callee, types)));
        }
        found
    }

    /// Whether `method` only stands in for what subclasses define.
    pub fn is_abstract(&self, method: SymbolRef) -> bool {
        let module = self.module(method.file);
        let only_raises = || matches!(self.body(method), [only @ Statement { kind: StatementKind::Raise(_), .. }] if Some(only.block) == self[method].body && module.slice(only.span).contains("NotImplementedError"));
        self[method].kind == SymbolKind::Method
            && (self.has_decorator(method, |name| name == "abc.abstractmethod") || only_raises())
    }

    /// The simple statements of `symbol`, less its docstring.
    pub fn body(&self, symbol: SymbolRef) -> &[Statement] {
        let statements = self.module(symbol.file).statements_in(self[symbol].span);
        statements
            .get(usize::from(self[symbol].doc_span.is_some() && self[symbol].item.is_none())..)
            .unwrap_or_default()
    }

    /// What `symbol` changes outside itself, by assignment or by a method such as `append`.
    pub fn changes(&self, symbol: SymbolRef) -> Vec<Change> {
        let module = self.module(symbol.file);
        let written = module.writes_in(symbol.id).iter().filter(|it| it.value.is_some() || it.annotation.is_none());
        let written = written.map(|write| (write.target, Some(write.kind)));
        let mutated = module.calls_in(symbol.id).iter().filter_map(|call| match module[call.callee].kind {
            ExprKind::Attribute { object, name }
                if (if module.is_rust() { crate::knowledge::rust::is_mutator } else { effects::is_mutator })(
                    module.slice(name),
                ) && self.callees(symbol.file, call).iter().all(|it| it.callable().is_none()) =>
            {
                // `tx.update(grads)` returns something new; `dict.update` and its like return nothing worth keeping.
                let is_statement = module.is_rust() && module.slice(name) != "insert"
                    || module
                        .statement_at(module[call.expr].span.start)
                        .is_some_and(|it| it.kind == StatementKind::Expression(call.expr));
                (is_statement || effects::mutates_and_returns(module.slice(name))).then_some((object, None))
            }
            _ => None,
        });
        let mut changes: Vec<Change> =
            written.chain(mutated).filter_map(|(expr, kind)| self.change(symbol, expr, kind)).collect();
        changes.sort_by_key(|change| change.expr);
        changes
    }

    /// `write` is None for the receiver of a mutating method.
    fn change(&self, symbol: SymbolRef, expr: ExprId, write: Option<WriteKind>) -> Option<Change> {
        let module = self.module(symbol.file);
        let root = module.chain_root(expr);
        let variable = module.as_variable(root)?;
        let is_rebinding = root == expr && write.is_some();
        let change = |what: Changed, named: ExprId, name: &str| Change {
            what,
            name: name.to_owned(),
            expr,
            is_assigned: named == expr && write == Some(WriteKind::Assign),
        };
        let first_step = module[root].parent.filter(|_| root != expr);
        if let Some(class) = module.receiver_class(root) {
            let attribute = first_step.filter(|_| self[symbol].parent == Some(class))?;
            return Some(change(Changed::OwnAttribute, attribute, module.own_attribute(attribute)?.1));
        }
        if module[variable].scope == MODULE_BLOCK && !module.is_rust() {
            let is_module = |it: ExprId| {
                self.meaning(symbol.file, it).iter().any(|value| matches!(value, Value::Module(_) | Value::External(_)))
            };
            if !is_module(root) {
                return Some(change(Changed::Global, root, module.source(root)));
            }
            let named = if let ExprKind::Index { object, .. } = module[expr].kind { object } else { expr };
            let external = self.external(symbol.file, named);
            let is_known_state = external.is_none_or(|name| name.starts_with("sys.")) && named != root;
            return (external != Some("os.environ") && (write.is_some() || is_known_state))
                .then(|| change(Changed::Foreign, named, &module.quote(named)));
        }
        let is_argument = module.reaching(root).iter().any(|it| matches!(it.source, Source::Param { function, position } if function == symbol.id && !self[symbol].params[position as usize].is_variadic()));
        // In Rust, the caller sees a change only through a mutable reference.
        let is_borrowed = || {
            module
                .as_param(variable)
                .and_then(|(id, at)| module[id].params[at].annotation)
                .is_some_and(|it| module.source(it).starts_with('&'))
        };
        (is_argument && !is_rebinding && (!module.is_rust() || is_borrowed()))
            .then(|| change(Changed::Argument, root, module.source(root)))
    }

    pub fn deprecation(&self, symbol: SymbolRef) -> Option<Deprecation> {
        let module = self.module(symbol.file);
        if module.is_rust() {
            let said = module.attribute(symbol.id, "deprecated")?;
            let note = said.split_once("note").map(|(_, rest)| rest).or(said.strip_prefix('='));
            let text = note
                .and_then(|it| it.split('"').nth(1))
                .map(|it| it.split_whitespace().filter(|word| *word != "\\").collect::<Vec<_>>().join(" "));
            return Some(Deprecation { at: self[symbol].span.start, text });
        }
        let first_text = |call: &Call| call.args.iter().find_map(|arg| module.message(arg.value));
        let is_marker = |&&it: &&ExprId| {
            module.last_name(module.without_call(it)).is_some_and(|name| name.eq_ignore_ascii_case("deprecated"))
        };
        if let Some(&marker) = self[symbol].decorators.iter().find(is_marker) {
            return Some(Deprecation {
                at: module[marker].span.start,
                text: module.as_call(marker).and_then(first_text),
            });
        }
        // A warning under a condition deprecates an argument or a setting, not the function.
        let announced =
            self.body(symbol).iter().filter(|it| Some(it.block) == self[symbol].body).find_map(|statement| {
                let StatementKind::Expression(expr) = statement.kind else { return None };
                let call = module
                    .as_call(expr)
                    .filter(|call| effects::is_announcement(module.last_name(call.callee).unwrap_or_default()))?;
                let text = first_text(call);
                let has_category = call
                    .args
                    .iter()
                    .any(|arg| module.last_name(arg.value).is_some_and(|it| it.ends_with("DeprecationWarning")));
                (has_category || text.as_ref().is_some_and(|it| it.to_lowercase().contains("deprecated")))
                    .then_some(Deprecation { at: statement.span.start, text })
            });
        announced.or_else(|| {
            let mut lines = self[symbol]
                .doc
                .as_ref()?
                .lines()
                .map(|line| line.trim_end().trim_start_matches(['[', '(', '*']).to_lowercase());
            let says_so = lines.any(|line| {
                ["deprecated:", "deprecated.", "deprecated,", "deprecated]", ".. deprecated::"]
                    .iter()
                    .any(|it| line.starts_with(it))
            });
            says_so.then_some(Deprecation { at: self[symbol].doc_span?.start, text: None })
        })
    }

    /// The function to which `symbol` hands all its parameters, doing nothing else but warn.
    pub fn forwards_to(&self, symbol: SymbolRef) -> Option<SymbolRef> {
        let module = self.module(symbol.file);
        let (last, before) = self.body(symbol).split_last().filter(|_| self[symbol].branches == 0)?;
        let StatementKind::Return(Some(value)) = last.kind else { return None };
        let call = module.as_call(value).filter(|_| Some(last.block) == self[symbol].body)?;
        let only_warns = before.is_empty()
            || (before.len() == 1 && self.deprecation(symbol).is_some_and(|it| it.at == before[0].span.start));
        let params = self[symbol].explicit_params();
        let hands_on_all = !params.is_empty()
            && call.args.len() == params.len()
            && params
                .iter()
                .all(|param| call.args.iter().any(|arg| module.as_variable(arg.value) == Some(param.variable)));
        self.symbol(symbol.file, call.callee)
            .filter(|&it| only_warns && hands_on_all && self[it].kind.is_function() && !self[it].is_local)
    }
}

fn is_reraise(module: &Module, statement: &Statement) -> bool {
    match statement.kind {
        StatementKind::Raise(None) => true,
        StatementKind::Raise(Some(raised)) => {
            matches!(module.reaching(raised)[..], [Binding { source: Source::Caught(_), block, .. }] if module.is_within(statement.block, *block))
        }
        _ => false,
    }
}

/// A `raise` at the end of a function happens when the `return`s before it are not taken.
fn note_earlier_returns(module: &Module, statement: &Statement, earlier: &[Statement], raise: &mut Raise) {
    let function = module[statement.block].symbol;
    let exits = earlier.iter().filter(|it| {
        matches!(it.kind, StatementKind::Return(_) | StatementKind::Jump) && module[it.block].symbol == function
    });
    // Under a condition, only the exits under that same condition change what it means.
    let exits = exits.filter(|exit| raise.conditions.is_empty() || module.is_within(exit.block, statement.block));
    let guards: Vec<Option<Condition>> = exits
        .map(|exit| match module[exit.block] {
            Block { kind: BlockKind::If(test), parent, .. } if parent == Some(statement.block) => {
                Some(Condition::Fails(test))
            }
            _ => None,
        })
        .collect();
    match guards.iter().copied().collect::<Option<Vec<_>>>().filter(|guards| guards.len() <= 3) {
        Some(guards) => {
            let own_test = raise.conditions.len() - usize::from(raise.is_assert && !raise.conditions.is_empty());
            raise.conditions.splice(own_test..own_test, guards);
        }
        None => raise.follows_return = true,
    }
}
