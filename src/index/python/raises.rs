//! What a function raises and does not catch.

use crate::index::{FileId, Index, Raise, SymbolRef, Value};
use crate::knowledge::stdlib;
use crate::model::*;

impl Index {
    /// What `symbol` raises itself and does not catch.
    pub(in crate::index) fn python_raises(&self, symbol: SymbolRef) -> Vec<Raise> {
        let module = self.module(symbol.file);

        let statements = module.statements_in(self[symbol].span);
        let own = statements.iter().filter(|statement| module.owner(statement.block) == Some(symbol.id));
        let raises = own.filter_map(|statement| {
            let mut raise = self.raise(symbol.file, statement)?;
            raise.nested_in = module[statement.block].symbol.filter(|&id| id != symbol.id);

            (!self.is_caught(symbol.file, statement.block, symbol.file, &raise)).then_some(raise)
        });
        raises.collect()
    }

    fn raise(&self, file: FileId, statement: &Statement) -> Option<Raise> {
        let module = self.module(file);
        let own = match statement.kind {
            StatementKind::Assert { test, .. } if !matches!(module.source(test), "False" | "0") => {
                Some(Condition::Fails(test))
            }
            StatementKind::Assert { .. } | StatementKind::Raise(_) => None,
            StatementKind::Expression(expr)
                if self.external(file, module.as_call(expr)?.callee) == Some("flask.abort") =>
            {
                None
            }
            _ => return None,
        };
        let Guarded { conditions, follows_exit } = module.guarded(statement.block, statement.span.start, own);
        let mut raise =
            Raise { at: statement.span.start, conditions, follows_return: follows_exit, ..Raise::default() };
        let message = |argument: &Argument| {
            let (holder, text) = self.origin(file, argument.value);
            module.message(argument.value).or_else(|| self.module(holder).message(text))
        };
        match statement.kind {
            StatementKind::Assert { message, .. } => {
                raise.type_name = "AssertionError".to_owned();
                raise.message = message.and_then(|message| module.message(message));
            }
            StatementKind::Raise(Some(raised)) if !is_reraise(module, statement) => {
                let mut raised = module.through_names(raised);
                if let Some((object, "with_traceback")) =
                    module.as_call(raised).and_then(|call| module.as_attribute(call.callee))
                {
                    raised = module.through_names(object);
                }
                let class = module.without_call(raised);
                let name = module.last_name(class).unwrap_or_default();
                let is_named_as_class = name.trim_start_matches('_').starts_with(char::is_uppercase);
                let is_builtin_class = |name: &str| stdlib::is_builtin(name) && name.starts_with(char::is_uppercase);
                raise.type_name = match self.meaning(file, raised) {
                    [Value::Instance(made)] if !is_named_as_class => self[*made].name.clone(),
                    [Value::Made(made)] if !is_named_as_class && is_builtin_class(made) => made.to_string(),
                    _ if !is_named_as_class && class != raised && self.external(file, class).is_none() => {
                        format!("{}(…)", module.quote(class))
                    }
                    _ => module.quote(class),
                };
                raise.class = Some(class);
                if let Some(call) = module.as_call(raised) {
                    raise.status = module
                        .keyword_arg(call, "status_code")
                        .or(module.arg(call, 0, "").filter(|_| name == "HTTPException"));
                    raise.message = call.args.iter().find_map(message);
                }
            }
            StatementKind::Expression(abort) => {
                let call = module.as_call(abort)?;
                (raise.type_name, raise.status) = ("HTTPException".to_owned(), module.arg(call, 0, "code"));
                raise.message = call.args.iter().find_map(message);
            }
            StatementKind::Raise(_) => {
                let handled = raise.conditions.iter().rposition(|condition| matches!(condition, Condition::Handles(_)));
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
        let reraises = |handler: &Handler| {
            let start = handler.types.map_or(0, |types| module.start_of(types));
            let is_inside = |statement: &&Statement| module.is_within(statement.block, handler.block);
            let later = module
                .statements_in(Span { start, end: u32::MAX })
                .iter()
                .skip_while(|statement| !is_inside(statement));
            later.take_while(is_inside).any(|statement| is_reraise(module, statement))
        };
        let suppresses =
            |&manager: &ExprId| module.caught_by_manager(manager).into_iter().flatten().any(|arg| catches(arg.value));
        module.enclosing_in_body(block).any(|kind| match kind {
            BlockKind::Try(handlers) => handlers
                .iter()
                .find(|handler| handler.types.is_none_or(catches))
                .is_some_and(|handler| !reraises(handler)),
            BlockKind::With(managers) => managers.iter().any(suppresses),
            _ => false,
        })
    }

    fn is_kind_of(&self, raised_in: FileId, raise: &Raise, file: FileId, caught: ExprId) -> bool {
        let class = raise.class.and_then(|class| self.symbol(raised_in, class));
        let class = class.filter(|&class| self[class].kind == SymbolKind::Class);
        if let Some(caught) = self.symbol(file, caught) {
            return class.is_some_and(|class| self.classes_above(class).any(|base| base == caught));
        }
        let Some(caught) = self.external(file, caught) else {
            return self.module(file).source(caught) == raise.type_name;
        };
        let external = raise.class.and_then(|class| self.external(raised_in, class)).unwrap_or(&raise.type_name);
        let is_caught = |name: &str| stdlib::is_exception_kind(name, caught);
        class.map_or_else(|| is_caught(external), |class| self.external_bases(class).any(is_caught))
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
