//! Chooses real calls to show, and cuts each down to the statements that it needs.

use crate::facts::prelude::*;
const CANDIDATES_A_SYMBOL: usize = 8;
const MOST_SET_UP_STATEMENTS: usize = 5;
const MOST_SET_UP_LINES: usize = 8;
const MOST_LINES: usize = 24;

#[derive(Serialize)]
pub struct CallExample<'c> {
    pub callee: SymbolName<'c>,
    pub place: Place<'c>,
    pub code: String,
    /// Every name is bound, and nothing that was left out could have affected the call.
    pub is_runnable: bool,
    /// The names that the surrounding code provides.
    pub unbound: BTreeSet<&'c str>,
}

/// A language's way to make an example of a call, with the help of a [`Slice`].
pub type Slicer = for<'c> fn(&Context<'c>, &Use) -> CallExample<'c>;

/// The symbols whose calls may be shown, the most used first.
pub fn subjects(cx: &Context) -> Vec<SymbolRef> {
    let classes = cx.outline.classes.iter().map(|(class, _)| cx.symbol(class.symbols[0]));
    let all = cx.ranked.iter().copied().chain(cx.callables()).chain(classes).chain(cx.index.symbols(cx.file));
    all.unique().filter(|&symbol| cx.may_name(symbol) && cx.index[symbol].form() != Form::Variant).collect()
}

/// A basic call, one of the same symbol with more arguments, and one from another package.
pub fn choose<'c>(cx: &Context<'c>, subjects: &[SymbolRef], slicer: Slicer) -> [Option<CallExample<'c>>; 3] {
    let index = cx.index;
    let first = |is_wanted: &dyn Fn(&Use) -> bool| {
        subjects.iter().find_map(|&subject| best_call(cx, subject, slicer, is_wanted))
    };
    let is_offered = |callee: &Symbol| callee.is_public && callee.name != "main" && callee.parent.is_none();
    let basic = first(&|call| cx.is_from_outside(call)).or_else(|| {
        // A call in the same file teaches something only with the values that it is given.
        first(&|call| is_offered(&index[call.target]))
            .filter(|(_, example)| example.unbound.is_empty() && !cx.source.path.ends_with("conf.py"))
    });
    let arguments = |call: &Use| index.module(call.file).as_call(call.expr).map_or(0, |call| call.args.len());
    let advanced = basic
        .as_ref()
        .and_then(|(basic, _)| best_call(cx, basic.target, slicer, &|call| arguments(call) > arguments(basic)));
    let shown = || [&basic, &advanced].into_iter().flatten();
    let integration = first(&|call| {
        !call.is_in_test
            && paths::parent(&index[call.file].path) != paths::parent(&cx.source.path)
            && shown().all(|(other, _)| (other.file, other.expr) != (call.file, call.expr))
    });
    let integration = integration.filter(|(_, new)| shown().all(|(_, other)| other.code != new.code));
    [basic, advanced, integration].map(|found| found.map(|(_, example)| example))
}

/// The clearest call of `callee`. No measure here depends on comments or layout, so editing those moves no example.
fn best_call<'c>(
    cx: &Context<'c>,
    callee: SymbolRef,
    slicer: Slicer,
    is_wanted: &dyn Fn(&Use) -> bool,
) -> Option<(&'c Use, CallExample<'c>)> {
    let index = cx.index;
    // A call through `super()` shows how to extend a method, and not how to use it.
    let is_plain = |call: &Use| !index.module(call.file).source(call.expr).starts_with("super(");
    let calls = index
        .calls_of(callee)
        .filter(|call| is_wanted(call) && is_plain(call) && index.expected_failure(call).is_none());
    let calls = calls.sorted_by_cached_key(|usage| {
        let module = index.module(usage.file);
        let hides_arguments = module.as_call(usage.expr).is_some_and(|call| {
            call.args.iter().any(|arg| arg.is_spread)
                || index.callees(usage.file, call).iter().any(|callee| matches!(callee, Value::Partial(_)))
        });
        (hides_arguments, FileRole::of(index, usage.file), module.subtree(usage.expr).count())
    });
    let examples = calls.take(CANDIDATES_A_SYMBOL).map(|call| (call, slicer(cx, call)));
    let mut best =
        examples.filter(|(_, example)| example.code.lines().count() <= MOST_LINES).sorted_by_key(|(_, example)| {
            let CallExample { code, is_runnable, unbound, .. } = example;
            (!is_runnable, !code.contains(index[callee].short_name()), unbound.len().min(2), code.len() / 200)
        });
    best.find(|(_, example)| crate::analyze::is_valid(cx.module.language, &example.code))
}

/// In order of how well its calls serve as examples.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum FileRole {
    Example,
    Test,
    Other,
}

impl FileRole {
    pub fn of(index: &Index, file: FileId) -> FileRole {
        let is_example = |folder: &str| {
            folder.contains("example") || matches!(folder, "demo" | "demos" | "samples" | "tutorials" | "docs")
        };
        match &index[file] {
            source if source.is_test => FileRole::Test,
            source if paths::parent(&source.path).split('/').any(is_example) => FileRole::Example,
            _ => FileRole::Other,
        }
    }
}

/// A backward slice: the imports and assignments that one call depends on.
pub struct Slice<'c> {
    pub index: &'c Index,
    pub module: &'c Module,
    pub call: Use,
    pub imports: BTreeSet<String>,
    /// The assignments, by position in the source.
    pub set_up: BTreeMap<u32, Span>,
    /// The variables that they assign.
    pub variables: BTreeSet<VariableId>,
    pub unbound: BTreeSet<&'c str>,
    /// Something in it may behave differently out of context.
    pub is_doubtful: bool,
    binder: Binder,
}

/// A language's rule for a name in the expression with this span: whether the slice now binds it. None leaves the name
/// to the rules for local variables.
pub type Binder = fn(&mut Slice, ExprId, Span) -> Option<bool>;

impl<'c> Slice<'c> {
    pub fn new(index: &'c Index, call: &Use, binder: Binder) -> Self {
        let (imports, set_up, variables, unbound) = Default::default();
        let module = index.module(call.file);
        let mut slice =
            Slice { index, module, call: *call, imports, set_up, variables, unbound, is_doubtful: false, binder };
        slice.include(call.expr, 0);
        slice
    }

    /// The function that holds the call.
    pub fn function(&self) -> Option<SymbolId> {
        self.module[self.module[self.call.expr].block].symbol
    }

    /// The statement that assigns the call's result, if there is one.
    pub fn assignment(&self) -> Option<&'c Statement> {
        self.module.statement_of(self.call.expr).filter(|found| found.kind == StatementKind::Assignment)
    }

    /// Whether the statement gives the result, and nothing else, to plain variables.
    pub fn assigns_to_names(&self, statement: &Statement) -> bool {
        let call = &self.module[self.call.expr];
        call.parent.is_none()
            && statement.span.end == call.span.end
            && !self.module.slice(Span { end: call.span.start, ..statement.span }).contains(['.', '[', ':', '+'])
    }

    /// The example that ends in `last`, or else in the bare call.
    pub fn into_example(self, cx: &Context<'c>, last: Option<&Statement>, is_runnable: bool) -> CallExample<'c> {
        let last = last.map_or(self.module[self.call.expr].span, |statement| statement.span);
        let gap = (!self.imports.is_empty()).then(String::new);
        let statements = self.set_up.values().chain([&last]).map(|&span| self.module.excerpt(span));
        let code = self.imports.into_iter().chain(gap).chain(statements).join("\n");
        let (callee, place) = (cx.name(self.call.target), cx.code.place_of(&self.call));
        CallExample { callee, place, code, is_runnable, unbound: self.unbound }
    }

    fn include(&mut self, expr: ExprId, depth: usize) {
        let (module, span) = (self.module, self.module[expr].span);
        // An excerpt moves and drops lines, which would alter a string that runs over several.
        self.is_doubtful |=
            ["\"\"\"", "'''", "await ", "yield", "__file__"].iter().any(|sign| module.slice(span).contains(sign));
        let is_read = |&part: &ExprId| matches!(module[part].kind, ExprKind::Name(_)) && !module.is_target(part);
        for name in module.subtree(expr).filter(is_read) {
            // As the variable of a comprehension, or the parameter of a lambda.
            let is_bound_inside = |binding: &Binding| {
                (span.start..=span.end).contains(&binding.at)
                    && module[binding.block].kind != BlockKind::Body
                    && module.as_variable(name).is_some_and(|variable| module[variable].scope == binding.block)
            };
            let is_bound = (self.binder)(self, name, span).unwrap_or_else(|| match module.reaching(name)[..] {
                [binding, ..] if is_bound_inside(binding) => true,
                [binding] => self.include_assignment(name, binding, depth).is_some(),
                _ => false,
            });
            self.unbound.extend((!is_bound).then(|| module.source(name)));
        }
    }

    /// Whether a method is called on the variable for its effect, between its assignment and its use at `name`.
    fn is_set_up_further(&self, name: ExprId, assignment: &Statement) -> bool {
        let (module, start) = (self.module, assignment.span.end);
        let Some(end) = module.statement_of(name).map(|it| it.span.start.max(start)) else { return false };
        let prefix = format!("{}.", module.source(name));
        module.statements_in(Span { start, end }).iter().any(|it| module.slice(it.span).starts_with(&prefix))
    }

    fn include_assignment(&mut self, name: ExprId, binding: &Binding, depth: usize) -> Option<()> {
        let module = self.module;
        let (Source::Value { value: Some(value), annotation: None } | Source::Unpacked { value, .. }) = binding.source
        else {
            return None;
        };
        let statement = module.statement_of(value).filter(|found| found.kind == StatementKind::Assignment)?;
        if self.set_up.contains_key(&statement.span.start) {
            return Some(());
        }
        let is_fit = module[value].parent.is_none()
            && !module.slice(Span { end: module.start_of(value), ..statement.span }).contains(['.', '['])
            && self.set_up.len() < MOST_SET_UP_STATEMENTS
            && depth < 3
            && module.excerpt(statement.span).lines().count() <= MOST_SET_UP_LINES
            && !self.is_set_up_further(name, statement)
            // A value taken from `self` explains nothing about the call.
            && module.subtree(value).all(|part| module.receiver_class(part).is_none())
            && module.is_within(module[name].block, statement.block)
            && statement.span.start <= module.start_of(name);
        is_fit.then(|| {
            self.set_up.insert(statement.span.start, statement.span);
            self.variables.extend(module.as_variable(name));
            self.is_doubtful |= module[statement.block].symbol != self.function() && !module.is_constant(value);
            self.include(value, depth + 1);
        })
    }
}
