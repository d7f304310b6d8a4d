//! What holds for any symbol: its declaration, what it raises, and who uses and tests it.

use super::calls::{Caller, UnresolvedCall, callers, unresolved_calls};
use super::conditions::Conditions;
use super::declaration::Declaration;
use crate::facts::prelude::*;
use crate::index::{Empty, Manner, Uncollected};
use crate::testing::Test;

#[derive(Serialize)]
pub struct SymbolFacts<'c> {
    pub name: SymbolName<'c>,
    /// The shorter name under which a package offers it.
    pub public_name: Option<&'c str>,
    pub declaration: Declaration<'c>,
    /// A variable that holds a class, such as `Point = namedtuple(…)`.
    pub is_made_class: bool,
    pub is_abstract: bool,
    /// Where it is marked as deprecated, and the message.
    pub deprecation: Option<(Place<'c>, Option<String>)>,
    pub raises: Vec<Raise<'c>>,
    /// By path and position.
    pub references: Vec<Reference<'c>>,
    /// The calls that are not among `references`, or that a branch elsewhere picks, by path and position.
    pub flow_callers: Vec<Caller<'c>>,
    pub unresolved_calls: Vec<UnresolvedCall>,
    pub transforms: Vec<Transform<'c>>,
    pub tested_by: Vec<TestFile<'c>>,
    pub subclasses: Vec<SymbolName<'c>>,
    /// Its methods in any file, each with its line.
    pub methods: Vec<(SymbolName<'c>, u32)>,
    pub impls: Vec<ImplBlock<'c>>,
}

#[derive(Serialize)]
pub struct Raise<'c> {
    pub manner: Manner,
    pub type_name: String,
    pub place: Place<'c>,
    pub conditions: Conditions,
    pub message: Option<String>,
    /// The HTTP status, as written.
    pub status: Option<String>,
    pub is_reraise: bool,
    /// The nested function that holds it.
    pub nested_in: Option<&'c str>,
    /// An earlier `return` may skip it, under conditions too tangled to state.
    pub follows_return: bool,
    /// It happens if this expression holds no value, with the variant that it then is.
    pub unwrapped: Option<(String, Option<Empty>)>,
}

#[derive(Serialize)]
pub struct Reference<'c> {
    pub kind: UseKind,
    /// Where the expression starts.
    pub place: Place<'c>,
    /// The line of the name itself, which in a chain of calls comes later.
    pub name_line: u32,
    /// For an argument, the function that receives it, as written.
    pub passed_to: Option<String>,
    /// It is inside the symbol, or one of its members.
    pub is_internal: bool,
}

/// A transformation such as `jit` that receives a function, after the function was passed on at least once.
#[derive(Serialize)]
pub struct Transform<'c> {
    pub name: String,
    pub module: ModuleName<'c>,
    pub function: Option<SymbolName<'c>>,
}

#[derive(Serialize)]
pub struct TestFile<'c> {
    pub module: ModuleName<'c>,
    pub uncollected: Option<Uncollected>,
    pub tests: Vec<TestName<'c>>,
    /// If no test of the file reaches the symbol: the functions there that call it. None is module level.
    pub callers: Vec<Option<&'c str>>,
}

#[derive(Serialize)]
pub struct TestName<'c> {
    pub function: &'c str,
    pub class: Option<&'c str>,
    /// The helper or fixture that holds the use, unless the test itself does.
    pub through: Option<(SymbolName<'c>, SymbolKind)>,
}

#[derive(Serialize)]
pub struct ImplBlock<'c> {
    pub path: &'c str,
    pub line: u32,
    pub trait_name: Option<String>,
    pub methods: Vec<&'c str>,
}

impl<'c> SymbolFacts<'c> {
    pub fn new(code: &'c Codebase, symbol: SymbolRef) -> Self {
        let index = &code.index;
        let reference = |usage: &Use| {
            let module = index.module(usage.file);
            let parent = module[usage.expr].parent.filter(|_| usage.kind == UseKind::Passed);
            let receiver = parent.and_then(|parent| module.as_call(parent));
            Reference {
                kind: usage.kind,
                place: code.place_of(usage),
                name_line: index.line_of(usage),
                passed_to: receiver.map(|call| module.quote(call.callee)),
                is_internal: usage.user().is_some_and(|user| index.top_level(user) == symbol),
            }
        };
        let block = |block: SymbolRef| ImplBlock {
            path: &index[block.file].path,
            line: index[block].line,
            trait_name: index[block].bases.first().map(|base| index.module(block.file).quote(base.value)),
            methods: index.methods(block).into_iter().map(|method| &*index[method].name).collect(),
        };
        SymbolFacts {
            name: code.name(symbol),
            public_name: code.public_names().of(symbol),
            declaration: Declaration::new(index.module(symbol.file), symbol.id),
            is_made_class: index.is_made_class(symbol),
            is_abstract: index.is_abstract(symbol),
            deprecation: index.deprecation(symbol).map(|found| (code.place(symbol.file, found.at), found.text.clone())),
            raises: raises(code, symbol),
            references: index.graph.uses_of(symbol).iter().map(reference).collect(),
            flow_callers: callers(code, symbol),
            unresolved_calls: unresolved_calls(code, symbol),
            transforms: transforms(code, symbol),
            tested_by: tested_by(code, symbol),
            subclasses: code
                .names(index.subclasses(symbol).into_iter().filter(|_| index[symbol].kind != SymbolKind::Function)),
            methods: index.methods(symbol).into_iter().map(|method| (code.name(method), index[method].line)).collect(),
            impls: index.impls_of(symbol).into_iter().map(block).collect(),
        }
    }

    /// Each with the line of the called name, by path and line.
    pub fn certain_callers(&self) -> impl Iterator<Item = (&Place<'c>, u32)> {
        let written = self.references.iter().filter(|usage| usage.kind == UseKind::Call);
        let implied = self.flow_callers.iter().filter(|caller| caller.route.through.is_none());
        let (written, implied) =
            (written.map(|call| (&call.place, call.name_line)), implied.map(|call| (&call.place, call.place.line)));
        written.merge_by(implied, |(a, first), (b, second)| (a.module.path, first) <= (b.module.path, second))
    }
}

pub(super) fn raises(code: &Codebase, symbol: SymbolRef) -> Vec<Raise<'_>> {
    let module = code.index.module(symbol.file);
    let fact = |raise: &crate::index::Raise| Raise {
        manner: raise.manner,
        type_name: raise.type_name.clone(),
        place: code.place(symbol.file, raise.at),
        conditions: Conditions::at(module, raise.at, &raise.conditions),
        message: raise.message.clone(),
        status: raise.status.map(|status| module.quote(status)),
        is_reraise: raise.is_reraise,
        nested_in: raise.nested_in.map(|id| module[id].short_name()),
        follows_return: raise.follows_return,
        unwrapped: raise.unwrapped.map(|(expr, variant)| (module.quote(expr), variant)),
    };
    code.index.raises(symbol).iter().map(fact).collect()
}

fn transforms(code: &Codebase, function: SymbolRef) -> Vec<Transform<'_>> {
    let uses = code.index.graph.uses_of(function).iter();
    let passers =
        uses.filter(|usage| usage.kind == UseKind::Passed && !usage.is_in_test).map(|usage| (usage.file, usage.owner));
    let passers = passers.collect_vec();
    let later = code.calls.handovers(function).iter().filter(|found| {
        !(passers.is_empty() || passers.contains(&(found.file, found.owner)) || code.index[found.file].is_test)
            && crate::knowledge::performance::is_transformation(&found.library)
    });
    let facts = later.map(|found| Transform {
        module: code.module_name(found.file),
        function: found.owner.map(|id| code.name(SymbolRef { file: found.file, id })),
        name: found.library.clone(),
    });
    facts.collect()
}

fn tested_by<'c>(code: &'c Codebase, symbol: SymbolRef) -> Vec<TestFile<'c>> {
    let index = &code.index;
    let name = |test: &'c Test, through: Option<SymbolRef>| TestName {
        function: index[test.function].short_name(),
        class: test.class.map(|class| &*index[class].name),
        through: through.map(|helper| (code.name(helper), index[helper].kind)),
    };
    let tests = grouped(code.tests().reaching(symbol).map(|(test, through)| (test.file, name(test, through))));
    let calls = index.calls_of(symbol).filter(|call| call.is_in_test && !index[symbol.file].is_test);
    let users = calls.filter(|call| !tests.contains_key(&call.file)).map(|call| (call.file, call.user())).unique();
    let callers = grouped(users.map(|(file, user)| (file, user.map(|user| &*index[user].name))));
    let file = |file, tests, callers| {
        let uncollected = code.tests().of_file(file).uncollected.as_ref().map(|(reason, _)| *reason);
        TestFile { module: code.module_name(file), uncollected, tests, callers }
    };
    let with_tests = tests.into_iter().map(|(id, tests)| file(id, tests, Vec::new()));
    with_tests.chain(callers.into_iter().map(|(id, callers)| file(id, Vec::new(), callers))).collect()
}
