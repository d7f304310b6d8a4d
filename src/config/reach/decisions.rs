//! Evaluates the tests of branches outside the loader, as far as the loaded settings decide them.

use super::changes::Changes;
use crate::config::load::Loaded;
use crate::config::{Config, Read};
use crate::eval::{Arguments, Eval, Interpreter, Value, literal};
use crate::index::{FileId, Index, SymbolRef, Value as Resolved};
use crate::model::*;
use crate::prelude::*;

const DEEPEST_NESTING: usize = 24;

/// A value, with the keys that decide it.
#[derive(Clone)]
pub struct Decided<T = Value> {
    pub value: T,
    pub keys: Vec<String>,
}

impl<T> Decided<T> {
    fn constant(value: T) -> Option<Self> {
        Some(Decided { value, keys: Vec::new() })
    }

    fn also(mut self, keys: &[String]) -> Self {
        self.keys = chain(self.keys, keys.iter().cloned()).unique().collect();
        self
    }
}

pub struct Decisions<'a, 'i> {
    pub index: &'i Index,
    pub config: &'i Config,
    pub loaded: &'a mut Loaded<'i>,
    /// Where the keys of each family are in what was loaded.
    pub prefixes: FxHashMap<usize, String>,
    pub changed: Changes<'i>,
    pub(super) loading: super::LoadPhase,
    pub values: FxHashMap<(FileId, ExprId), Option<Decided>>,
    pub depth: usize,
}

impl<'i> Decisions<'_, 'i> {
    /// Runs one operation of the interpreter. None if its result is unknown.
    fn compute(&mut self, operation: impl FnOnce(&mut Interpreter<'i>) -> Eval) -> Option<Value> {
        Some(self.loaded.interpreter.run(operation)).filter(|value| value.known().is_ok())
    }

    pub fn key_value(&mut self, key: &str) -> Option<Value> {
        let root = self.loaded.root.clone();
        self.compute(|this| Ok(this.at_dotted(&root, key)?.unwrap_or(Value::unknown("there is no such key"))))
    }

    pub fn holds(&mut self, file: FileId, test: ExprId) -> Option<Decided<bool>> {
        match self.index.module(file)[test].kind {
            ExprKind::Not(inner) => self.holds(file, inner).map(|it| Decided { value: !it.value, ..it }),
            kind @ (ExprKind::And(left, right) | ExprKind::Or(left, right)) => {
                let deciding = matches!(kind, ExprKind::Or(..));
                match (self.holds(file, left), self.holds(file, right)) {
                    (Some(side), _) | (_, Some(side)) if side.value == deciding => Some(side),
                    (left, right) => Some(left?.also(&right?.keys)),
                }
            }
            _ => {
                let Decided { value, keys } = self.value(file, test)?;
                let truth = self.compute(|this| this.is_truthy(&value).map(Value::from))?;
                Some(Decided { value: truth.is_same(&true.into()), keys })
            }
        }
    }

    pub fn compared(&mut self, file: FileId, left: ExprId, operator: &str, right: ExprId) -> Option<Decided<bool>> {
        let (left, right) = (self.value(file, left)?, self.value(file, right)?);
        let result = self.compute(|this| this.compare(&left.value, operator, &right.value).map(Value::from))?;
        Some(Decided { value: result.is_same(&true.into()), keys: left.keys }.also(&right.keys))
    }

    /// Whether `case pattern` takes `subject`, for a pattern of constants.
    pub fn matches(&mut self, file: FileId, subject: ExprId, pattern: Span) -> Option<Decided<bool>> {
        let (module, Decided { value, keys }) = (self.index.module(file), self.value(file, subject)?);
        let mut is_taken = module.matches_anything(pattern);
        for written in module.slice(pattern).split('|').map(str::trim).filter(|_| !module.matches_anything(pattern)) {
            let later = (subject.get()..module.exprs.len() as u32)
                .map(ExprId::new)
                .take_while(|&expr| module.start_of(expr) < pattern.end);
            let named =
                later.filter(|&expr| pattern.contains(module[expr].span)).find(|&expr| module.source(expr) == written);
            let quoted = ['"', '\''].iter().find_map(|&quote| {
                written.strip_prefix(quote)?.strip_suffix(quote).filter(|text| !text.contains([quote, '\\']))
            });
            let option = quoted
                .map(Value::text)
                .or_else(|| literal(written))
                .or_else(|| Some(self.value(file, named?)?.value))?;
            is_taken |= self
                .compute(|this| {
                    this.compare(&value, if matches!(written, "True" | "False") { "is" } else { "==" }, &option)
                        .map(Value::from)
                })?
                .is_same(&true.into());
        }
        Some(Decided { value: is_taken, keys })
    }

    fn value(&mut self, file: FileId, expr: ExprId) -> Option<Decided> {
        if let Some(known) = self.values.get(&(file, expr)) {
            return known.clone();
        }
        // A value that depends on itself is unknown.
        self.values.insert((file, expr), None);
        self.depth += 1;
        let value = (self.depth < DEEPEST_NESTING).then(|| self.evaluate(file, expr)).flatten();
        self.depth -= 1;
        self.values.insert((file, expr), value.clone());
        value
    }

    fn evaluate(&mut self, file: FileId, expr: ExprId) -> Option<Decided> {
        let (module, reads) = (self.index.module(file), self.config.reads_in_file(file));
        if let Ok(at) = reads.binary_search_by_key(&expr, |read| read.expr) {
            return self.read(file, &reads[at]);
        }
        let operator = |left: ExprId, right: ExprId| {
            operator_in(module.slice(Span { start: module[left].span.end, end: module.start_of(right) }))
        };
        let as_value = |it: Decided<bool>| Decided { value: it.value.into(), keys: it.keys };
        match module[expr].kind {
            ExprKind::Literal => Decided::constant(literal(module.source(expr))?),
            ExprKind::Text(_) => Decided::constant(Value::text(module.plain_text(expr)?)),
            ExprKind::Through(inner) => self.value(file, inner),
            ExprKind::Not(_) => self.holds(file, expr).map(as_value),
            ExprKind::Compare { left, right, .. } => {
                self.compared(file, left, &operator(left, right), right).map(as_value)
            }
            kind @ (ExprKind::And(left, right) | ExprKind::Or(left, right)) => {
                let first = self.holds(file, left)?;
                Some(
                    self.value(file, if first.value == matches!(kind, ExprKind::And(..)) { right } else { left })?
                        .also(&first.keys),
                )
            }
            ExprKind::Choice { then, otherwise } => {
                self.common(file, [then, otherwise].map(|arm| (module[arm].block, Some(arm))))
            }
            ExprKind::Sequence(items) => {
                // Only the items of a sequence that is tested on the spot cannot change first.
                let is_tested = module[expr].parent.is_some_and(|outer| matches!(module[outer].kind, ExprKind::Compare { right, operator: Comparison::In | Comparison::NotIn, .. } if right == expr));
                let is_fixed = is_tested || module.source(expr).starts_with('(');
                let items: Vec<Decided> = module
                    .items(items)
                    .iter()
                    .map(|&item| self.value(file, item).filter(|_| is_fixed))
                    .collect::<Option<_>>()?;
                let keys = items.iter().flat_map(|item| item.keys.clone()).collect();
                Some(Decided { value: Value::tuple(items.into_iter().map(|item| item.value)), keys })
                    .filter(|_| is_fixed)
            }
            ExprKind::Name(_) | ExprKind::Attribute { .. } => self.named(file, expr),
            ExprKind::Call(call) => self.result(file, &module[call]),
            ExprKind::Add(..) | ExprKind::Other => {
                let (left, right) =
                    module.subtree(expr).filter(|&part| module[part].parent == Some(expr)).collect_tuple()?;
                let (operator, a, b) = (operator(left, right), self.value(file, left)?, self.value(file, right)?);
                Some(
                    Decided { value: self.compute(|this| this.binary(&a.value, &operator, &b.value))?, keys: a.keys }
                        .also(&b.keys),
                )
            }
            _ => None,
        }
    }

    fn read(&mut self, file: FileId, read: &Read) -> Option<Decided> {
        let (module, key) = (self.index.module(file), format!("{}{}", self.prefixes.get(&read.family)?, read.key));
        let is_in_loader = self.loading.covers(self.index, file, read.expr);
        let asks_presence = module.as_call(read.expr).is_some_and(|call| module.source(call.callee) == "hasattr");
        if !read.is_followed || is_in_loader || asks_presence || self.changed.may_change(&key) {
            return None;
        }
        Some(Decided { value: self.key_value(&key)?, keys: vec![key] })
    }

    /// The value that all of `options` have, apart from those in blocks that do not run.
    fn common(
        &mut self,
        file: FileId,
        options: impl IntoIterator<Item = (BlockId, Option<ExprId>)>,
    ) -> Option<Decided> {
        let (mut found, mut keys) = (None::<Value>, Vec::new());
        for (block, value) in options {
            let cut = self
                .index
                .module(file)
                .enclosing(block)
                .find_map(|outer| self.is_taken(file, outer).filter(|it| !it.value));
            if let Some(cut) = cut {
                keys.extend(cut.keys);
                continue;
            }
            let next = self.value(file, value?)?;
            keys.extend(next.keys);
            if !found.get_or_insert(next.value.clone()).is_same(&next.value) {
                return None;
            }
        }
        Some(Decided { value: found?, keys: Vec::new() }.also(&keys))
    }

    /// Whether the block runs if the one around it does.
    pub fn is_taken(&mut self, file: FileId, block: BlockId) -> Option<Decided<bool>> {
        let module = self.index.module(file);
        match module[block].kind {
            BlockKind::If(test) => self.holds(file, test),
            BlockKind::Else(test) => self.holds(file, test).map(|it| Decided { value: !it.value, ..it }),
            BlockKind::Case { subject, pattern } => {
                let own = self.matches(file, subject, pattern)?;
                if !own.value {
                    return Some(own);
                }
                let mut is_first = true;
                for (at, earlier) in module.blocks[..block.index()].iter().enumerate() {
                    let BlockKind::Case { subject: same, pattern } = earlier.kind else { continue };
                    let has_guard = matches!(module.blocks[at + 1].kind, BlockKind::If(test) if !module.slice(Span { start: pattern.end, end: module.start_of(test) }).contains(':'));
                    match (same == subject).then(|| self.matches(file, subject, pattern)) {
                        Some(Some(taken)) if taken.value && !has_guard => {
                            return Some(Decided { value: false, ..taken });
                        }
                        Some(taken) => is_first &= taken.is_some_and(|taken| !taken.value),
                        None => {}
                    }
                }
                is_first.then_some(own)
            }
            _ => None,
        }
    }

    fn named(&mut self, file: FileId, expr: ExprId) -> Option<Decided> {
        let (index, module) = (self.index, self.index.module(file));
        let symbol = index.meaning(file, expr).iter().filter_map(Resolved::named).exactly_one().ok();
        let is_member = |it: SymbolRef| {
            index.parent(it).is_some_and(|class| index.external_bases(class).any(|base| base.starts_with("enum.")))
        };
        let is_constant = |it: SymbolRef| {
            let is_bound_once = index[it.file]
                .variable(MODULE_BLOCK, &index[it].name)
                .is_some_and(|name| index.module(it.file)[name].bindings.len() == 1);
            index[it].kind == SymbolKind::Constant
                && is_bound_once
                && index[it].value.is_some_and(|value| {
                    index.literal_data(it.file, value, 0).is_some_and(|data| data != Data::List(Vec::new()))
                })
        };
        if let Some(it) = symbol.filter(|&it| {
            (is_member(it) && !index[it].kind.is_function())
                || (is_constant(it) && !self.changed.attributes.contains(index[it].short_name()))
        }) {
            return Decided::constant(self.compute(|this| this.global(it.file, &index[it].name))?);
        }
        match (module.as_attribute(expr), module.own_attribute(expr)) {
            (_, Some((class, name))) => self.own_attribute(SymbolRef { file, id: class }, name),
            (Some((object, name @ ("value" | "name"))), _) => {
                let Decided { value, keys } = self.value(file, object)?;
                Some(Decided { value: self.compute(|this| this.attribute(&value, name))?, keys })
            }
            (Some(_), _) => None,
            _ => {
                // A variable of a module or a class can be assigned from anywhere.
                let scope = &module[module[module.as_variable(expr)?].scope];
                scope.symbol.filter(|&id| module[id].kind.is_function())?;
                let bindings = module
                    .reaching(expr)
                    .into_iter()
                    .map(|it| (it.block, if let Source::Value { value, .. } = it.source { value } else { None }));
                self.common(file, bindings.collect_vec())
            }
        }
    }

    /// An attribute that only this class's own methods assign.
    fn own_attribute(&mut self, class: SymbolRef, name: &str) -> Option<Decided> {
        let (index, module) = (self.index, self.index.module(class.file));
        let holder = index
            .declaring_class(class, name)
            .filter(|&holder| holder.file == class.file && !self.changed.attributes.contains(name))?;
        let below = successors(Some(index.subclasses(holder)), |level| {
            Some(level.iter().flat_map(|&it| index.subclasses(it)).collect())
        });
        let mut others = chain(index.classes_above(class), below.take(6).flatten())
            .filter(|&other| other != holder && !index.is_test_code(other));
        if others.any(|other| index.declaring_class(other, name).is_some_and(|own| own != holder)) {
            return None;
        }
        match index.files.member(holder, name) {
            Some(member) if index[member].kind == SymbolKind::Property => self.returned(member),
            Some(_) => None,
            None => {
                let writes = index[holder.file].own_writes(holder.id, name);
                let options = writes
                    .map(|write| (module[write.target].block, write.value.filter(|_| write.kind == WriteKind::Assign)));
                self.common(holder.file, options.collect_vec())
            }
        }
    }

    fn returned(&mut self, function: SymbolRef) -> Option<Decided> {
        let (symbol, module) = (&self.index[function], self.index.module(function.file));
        let is_plain = !symbol.is_generator
            && !symbol.is_async
            && symbol.decorators.iter().all(|&it| matches!(module.source(it), "property" | "staticmethod"));
        symbol.body.filter(|body| is_plain && module.exits[body.index()].is_certain())?;
        self.common(
            function.file,
            module.returns(function.id).map(|(statement, value)| (statement.block, value)).collect_vec(),
        )
    }

    /// A pure built-in, a method of a string, or a function of the repository whose result only the settings decide.
    fn result(&mut self, file: FileId, call: &Call) -> Option<Decided> {
        let (index, module) = (self.index, self.index.module(file));
        if let [Resolved::Symbol(function)] = index.callees(file, call) {
            return self.returned(*function).filter(|_| index[*function].kind == SymbolKind::Function);
        }
        let plain =
            call.args.iter().map(|arg| self.value(file, arg.value).filter(|_| arg.keyword.is_none() && !arg.is_spread));
        let args: Vec<Decided> = plain.collect::<Option<_>>()?;
        let (keys, args) = (
            args.iter().flat_map(|arg| arg.keys.clone()).collect_vec(),
            Arguments::of(args.into_iter().map(|arg| arg.value)),
        );
        match (index.external(file, call.callee), module.as_attribute(call.callee)) {
            (Some(name @ ("len" | "bool" | "int" | "float" | "str")), _) => {
                Some(Decided { value: self.compute(|this| this.call_library(name, args))?, keys })
            }
            (_, Some((object, name))) => {
                let text = self.value(file, object).filter(|it| it.value.as_text().is_some())?;
                let value =
                    self.compute(|this| this.attribute(&text.value, name).and_then(|method| this.call(&method, args)))?;
                Some(Decided { value, keys: text.keys }.also(&keys))
            }
            _ => None,
        }
    }
}
