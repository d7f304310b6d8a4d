//! Resolves Rust's names and types into the same [`Resolutions`] as Python's.

mod methods;
mod names;
mod types;

use crate::index::{FileId, Files, Resolutions, Subject, SymbolRef, Value, Values};
use crate::model::*;
use crate::prelude::*;
use arcstr::ArcStr;
use names::{Def, Defs, NameKind, Scopes};
use smallvec::smallvec;
use types::Ty;

const DEEPEST_CHAIN: u32 = 150;
/// Nested generic aliases can double the work at each level, and their results are not cached.
const MOST_STEPS: usize = 2_000_000;

/// The key under which a type's `impl` blocks are looked up.
#[derive(Clone, PartialEq, Eq, Hash)]
enum TypeKey {
    Own(SymbolRef),
    Foreign(ArcStr),
}

/// The tables that all resolvers share.
#[derive(Default)]
pub struct SharedTables<'f> {
    scopes: FxHashMap<FileId, Scopes<'f>>,
    /// `macro_rules!` macros have textual scope rather than paths, so they are keyed by crate and name.
    macros: FxHashMap<(FileId, &'f str), Vec<SymbolRef>>,
    impls: FxHashMap<TypeKey, Vec<SymbolRef>>,
    /// What the `impl` blocks of each type define, by name.
    members: FxHashMap<(TypeKey, &'f str), Vec<SymbolRef>>,
}

/// Each file gets a resolver of its own, so no result depends on the order in which threads take the files.
struct Resolver<'f> {
    files: &'f Files,
    tables: &'f SharedTables<'f>,
    imports: FxHashMap<(FileId, ImportId, NameKind), Defs>,
    meanings: FxHashMap<(FileId, ExprId), Defs>,
    types: FxHashMap<(FileId, ExprId), Ty>,
    depth: u32,
    steps_left: usize,
}

impl<'f> SharedTables<'f> {
    pub fn new(files: &'f Files) -> SharedTables<'f> {
        let ids: Vec<FileId> = files.crates.placements.keys().copied().collect();
        let mut tables = SharedTables {
            scopes: ids.par_iter().map(|&file| (file, Scopes::new(files.module(file)))).collect(),
            ..SharedTables::default()
        };
        let of_form = |file: FileId, form: Form| {
            let symbols = files.module(file).symbol_ids().map(move |id| SymbolRef { file, id });
            symbols.filter(move |&symbol| files[symbol].form() == form)
        };
        for found in ids.iter().flat_map(|&file| of_form(file, Form::Macro)).filter(|&symbol| !files[symbol].is_local) {
            let root = files.crates.placements[&found.file].root;
            tables.macros.entry((root, files[found].short_name())).or_default().push(found);
        }
        let blocks_of = |&file: &FileId| {
            let mut resolver = Resolver::new(files, &tables);
            of_form(file, Form::Impl)
                .filter_map(|block| Some((resolver.self_type(block).key()?, block)))
                .collect::<Vec<_>>()
        };
        let blocks: Vec<(TypeKey, SymbolRef)> = ids.par_iter().flat_map_iter(blocks_of).collect();
        for (key, block) in blocks {
            for member in files.members(block) {
                tables.members.entry((key.clone(), files[member].short_name())).or_default().push(member);
            }
            tables.impls.entry(key).or_default().push(block);
        }
        tables
    }

    pub fn resolve_file(&self, files: &Files, file: FileId) -> Resolutions {
        let (module, mut resolver) = (files.module(file), Resolver::new(files, self));
        let mut meanings = Resolutions::new(module);
        for id in (0..module.imports.len() as u32).map(ImportId::new) {
            meanings.add(Subject::NextImport, values(files, resolver.imported(file, id)));
        }
        let mut exprs: Vec<Values> =
            module.expr_ids().map(|expr| values(files, resolver.meaning(file, expr))).collect();
        for id in module.symbol_ids().filter(|&id| module[id].form() == Form::Impl) {
            if let (Some(written), Some(TypeKey::Own(own))) =
                (module[id].annotation, resolver.self_type(SymbolRef { file, id }).key())
            {
                exprs[written.index()] = smallvec![Value::Instance(own)];
            }
        }
        // A field or a constant may hold a closure, and is read rather than called.
        let is_read = |value: &Value| matches!(value, Value::Named(named) if files[*named].form() != Form::Variant);
        for call in &module.calls {
            let callees = exprs[call.callee.index()].iter().filter(|value| !is_read(value));
            meanings.add(Subject::NextCall, callees.cloned().collect());
        }
        exprs.into_iter().for_each(|values| meanings.add(Subject::NextExpr, values));
        let mut meanings = meanings.finished();
        meanings.concrete_calls =
            module.calls.iter().filter(|call| resolver.is_concrete(file, call)).map(|call| call.expr).collect();
        let linked =
            module.doc_links.iter().map(|(subject, path)| values(files, resolver.doc_link(file, *subject, path)));
        meanings.doc_links = linked.map(|found| found.into_iter().next()).collect();
        meanings
    }
}

fn values(files: &Files, defs: Defs) -> Values {
    let value = |def| match def {
        Def::Module((file, _)) => Value::Module(file),
        Def::Item(item) if files[item].kind.is_definition() => Value::Symbol(item),
        Def::Item(item) => Value::Named(item),
        Def::External(path) => Value::External(path),
    };
    defs.into_iter().map(value).collect()
}

impl<'f> Resolver<'f> {
    fn new(files: &'f Files, tables: &'f SharedTables<'f>) -> Self {
        let (imports, meanings, types) = Default::default();
        Resolver { files, tables, imports, meanings, types, depth: 0, steps_left: MOST_STEPS }
    }

    fn is_out_of_steps(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left == 0
    }

    /// Runs `work` one level deeper, or returns the default at the depth limit, which also ends cycles.
    fn deeper<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth > DEEPEST_CHAIN {
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }
}
