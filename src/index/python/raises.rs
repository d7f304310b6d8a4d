//! What a function raises and does not catch.

use crate::index::{FileId, Index, Manner, Raise, SymbolRef, Value};
use crate::knowledge::stdlib;
use crate::model::*;

impl Index {
    /// What `symbol` raises itself and does not catch.
    pub(in crate::index) fn python_raises(&self, symbol: SymbolRef) -> Vec<Raise> {
        let module = self.module(symbol.file);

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
            unwrapped: None,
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

    /// Whether a handler around `block` in `file` catches `raise`, which is in the file `raised_in`.
    pub(in crate::index) fn is_caught(&self, file: FileId, block: BlockId, raised_in: FileId, raise: &Raise) -> bool {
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
            BlockKind::With(managers) => managers
                .iter()
                .filter_map(|&manager| module.caught_by_manager(manager))
                .flatten()
                .any(|arg| catches(arg.value)),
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

/// Adds the conditions under which earlier `return`s are not taken to those of `raise`.
fn note_earlier_returns(module: &Module, statement: &Statement, earlier: &[Statement], raise: &mut Raise) {
    let function = module[statement.block].symbol;
    let exits = earlier.iter().filter(|it| {
        matches!(it.kind, StatementKind::Return(_) | StatementKind::Jump) && module[it.block].symbol == function
    });
    // For a conditional `raise`, only the exits inside the same block matter.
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
