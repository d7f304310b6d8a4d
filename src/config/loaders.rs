//! Finds the code that loads each configuration: where files are read, where a schema is built, and what returns it.

use super::Family;
use super::files::files_named;
use super::inline::inline_loader;
use crate::flow::{CallGraph, DocumentSource, Edge, Object, Objects};
use crate::index::{FileId, Index, SymbolRef};
use crate::knowledge::config::{is_config_name, is_schema_name, reads_file};
use crate::model::*;
use crate::prelude::*;

/// How many calls may lie between a loader and the reading of its file.
const MOST_CALLS: usize = 4;

/// What gives the program its configuration.
#[derive(Clone, Copy, PartialEq)]
pub enum Loader {
    /// A function, or a class that reads the file as it is constructed.
    Function(SymbolRef),
    Variable(SymbolRef),
    /// The statements up to `end` of a function, or of a script's main block, which leave it in a variable.
    Inline {
        file: FileId,
        function: Option<SymbolId>,
        variable: VariableId,
        end: u32,
    },
}

impl Loader {
    pub fn file(self) -> FileId {
        match self {
            Loader::Function(symbol) | Loader::Variable(symbol) => symbol.file,
            Loader::Inline { file, .. } => file,
        }
    }

    pub fn name(self, index: &Index) -> String {
        let path = &index[self.file()].path;
        match self {
            Loader::Function(symbol) | Loader::Variable(symbol) => format!("{path}:{}", index[symbol].name),
            Loader::Inline { file, end, .. } => format!("{path}, up to line {}", index.module(file).line_at(end)),
        }
    }
}

/// The calls that read configuration files.
pub struct Sources<'i> {
    index: &'i Index,
    calls: &'i CallGraph,
    objects: &'i Objects,
    /// Each with the files that the code around it names.
    pub reads: Vec<(DocumentSource, Vec<usize>)>,
    /// The functions from which a few calls lead to one of `reads`.
    readers: FxHashSet<SymbolRef>,
}

impl<'i> Sources<'i> {
    pub fn new(index: &'i Index, calls: &'i CallGraph, objects: &'i Objects) -> Self {
        let mut sources = Sources { index, calls, objects, reads: Vec::new(), readers: FxHashSet::default() };
        let files = index.files.ids_without_tests().filter(|_| !index.data_files.is_empty()).collect_vec();
        let reads = files.par_iter().flat_map_iter(|&file| {
            let calls = index.module(file).calls.iter();
            let reads = calls.filter(move |call| index.external(file, call.callee).is_some_and(reads_file));
            reads.map(move |call| (file, call.expr))
        });
        sources.reads = reads.map(|source| (source, sources.named_files(source, 2))).collect();
        let owners = sources.reads.iter().filter_map(|(source, _)| sources.owner(*source)).collect();
        sources.readers = sources.with_callers(owners, MOST_CALLS, |_| true).into_iter().collect();
        sources
    }

    /// A class stands for its constructor.
    fn owner(&self, (file, expr): DocumentSource) -> Option<SymbolRef> {
        let function = SymbolRef { file, id: self.index.module(file).owner_of(expr)? };
        self.index.parent(function).filter(|_| self.index[function].short_name() == "__init__").or(Some(function))
    }

    fn callers(&self, function: SymbolRef) -> impl Iterator<Item = &'i Edge> + use<'i> {
        let index = self.index;
        self.calls.callers(function).filter(move |edge| !index[edge.file].is_test && edge.through.is_none())
    }

    /// `functions`, and then their callers level by level, as far as `goes_on` accepts them.
    fn with_callers(
        &self,
        functions: Vec<SymbolRef>,
        levels: usize,
        goes_on: impl Fn(SymbolRef) -> bool,
    ) -> Vec<SymbolRef> {
        let next = |level: &Vec<SymbolRef>| {
            let callers = level.iter().flat_map(|&function| self.callers(function));
            Some(
                callers
                    .filter_map(|edge| self.owner((edge.file, edge.expr)))
                    .unique()
                    .filter(|&it| goes_on(it))
                    .collect(),
            )
        };
        successors(Some(functions), next).take(levels + 1).flatten().unique().collect()
    }

    /// The files that the code at `place` names, in its own arguments, in the `with` around it, or through its callers.
    fn named_files(&self, place @ (file, expr): DocumentSource, levels: usize) -> Vec<usize> {
        let (index, module) = (self.index, self.index.module(file));
        let managers = module
            .enclosing_in_body(module[expr].block)
            .flat_map(|kind| if let BlockKind::With(all) = kind { &all[..] } else { &[] });
        let mut pending = chain([&expr], managers).map(|&root| (file, root)).collect_vec();
        let (mut seen, mut found, mut takes_parameter) = (FxHashSet::default(), Vec::new(), false);
        while let Some((file, root)) = pending.pop().filter(|_| seen.len() < 200) {
            let module = index.module(file);
            for part in module.subtree(root).filter(|&part| seen.insert((file, part))) {
                if let ExprKind::Text(text) = module[part].kind {
                    found.extend(nearest(index, file, files_named(index, module.literal(text))));
                } else if let Some((function, position)) =
                    module.as_variable(part).and_then(|variable| module.as_param(variable))
                {
                    takes_parameter = true;
                    pending.extend(module[function].params[position].default.map(|default| (file, default)));
                } else {
                    pending.push(index.origin(file, part));
                    pending.extend(option_default(module, part).map(|default| (file, default)));
                }
            }
        }
        let callers = self
            .owner(place)
            .filter(|_| takes_parameter && levels > 0)
            .into_iter()
            .flat_map(|owner| self.callers(owner));
        found.extend(callers.take(50).flat_map(|edge| self.named_files((edge.file, edge.expr), levels - 1)));
        found.into_iter().unique().collect()
    }

    /// Whether code that reads a file names one of the family's.
    pub fn names(&self, family: &Family) -> bool {
        self.reads.iter().any(|(_, files)| files.iter().any(|file| family.files.contains(file)))
    }

    /// Where `class` is built from the content of a file.
    pub fn builds(&self, class: SymbolRef) -> Vec<(FileId, ExprId)> {
        let index = self.index;
        let takes_mapping = |&(file, expr): &(FileId, ExprId)| {
            let (module, Some(call)) = (index.module(file), index.module(file).as_call(expr)) else { return false };
            let holds_file = |part: ExprId| {
                self.objects.of(file, part).iter().any(|object| matches!(object, Object::Document(_, "")))
            };
            call.args.iter().any(|arg| module.subtree(arg.value).any(holds_file))
                || call.args.iter().any(|arg| arg.is_spread)
                || matches!(
                    module.last_name(call.callee),
                    Some("model_validate" | "model_validate_json" | "parse_obj" | "from_dict" | "structured")
                )
        };
        let is_near_read = |&place: &(FileId, ExprId)| match self.owner(place) {
            Some(owner) => self.with_callers(vec![owner], 2, |_| true).iter().any(|it| self.readers.contains(it)),
            None => {
                let calls = self.calls.in_file(place.0).iter().filter(|edge| edge.caller.is_none());
                calls.into_iter().any(|edge| self.readers.contains(&edge.target))
                    || self.reads.iter().any(|((file, _), _)| *file == place.0)
            }
        };
        let called = self.calls.callers(class).map(|edge| (edge.file, edge.expr));
        let given = index
            .graph
            .uses_of(class)
            .iter()
            .filter_map(|usage| Some((usage.file, index.module(usage.file)[usage.expr].parent?)));
        let is_by_library = |&(file, expr): &(FileId, ExprId)| {
            index.module(file).as_call(expr).is_some_and(|call| {
                index
                    .external(file, call.callee)
                    .is_some_and(|name| name.starts_with("dacite.") || name.starts_with("omegaconf."))
            })
        };
        chain(called, given.filter(is_by_library))
            .filter(|(file, _)| !index[*file].is_test)
            .filter(takes_mapping)
            .filter(is_near_read)
            .collect()
    }

    /// The outermost function that reads the family's files and returns what it made of them.
    pub fn loader(&self, family: &Family, is_wrapper: impl Fn(SymbolRef) -> bool) -> Option<Loader> {
        let index = self.index;
        let is_config_like = |function: SymbolRef| {
            index[function].name.split(['.', '_']).any(|word| is_config_name(word) || is_schema_name(word))
        };
        let named = self.reads.iter().filter(|(_, files)| files.iter().any(|file| family.files.contains(file)));
        // A loader that takes its path from the command line names no file.
        let unnamed = self.reads.iter().filter(|(source, files)| {
            let is_yaml = index
                .module(source.0)
                .as_call(source.1)
                .and_then(|call| index.external(source.0, call.callee))
                .is_some_and(|name| name.contains("yaml") || name.contains("omegaconf"));
            files.is_empty()
                && family
                    .base
                    .is_some_and(|base| is_yaml == paths::extension(&index.data_files[base].0).starts_with('y'))
        });
        let is_about_config = |(source, _): &&(DocumentSource, Vec<usize>)| {
            self.with_callers(Vec::from_iter(self.owner(*source)), 1, |_| true).into_iter().any(is_config_like)
        };
        let mut reads = named.map(|(source, _)| *source).collect_vec();
        if reads.is_empty() {
            reads.extend(unnamed.filter(is_about_config).map(|(source, _)| *source));
        }
        let mut builds = family.schema.map(|class| self.builds(class)).unwrap_or_default();
        // Where several programs load alike, the one beside the files comes first.
        let home = family.base.map_or("", |base| &index.data_files[base].0);
        for places in [&mut reads, &mut builds] {
            places.sort_by_key(|(file, _)| Reverse(paths::nearness(home, &index[*file].path)));
        }
        let is_built = |object: &Object| matches!(*object, Object::Instance(class) if Some(class) == family.schema || is_wrapper(class));
        let is_read = |object: &Object| matches!(object, Object::Document(source, "") if reads.contains(source));
        let returns_data = |function: SymbolRef| {
            let returns = index.module(function.file).returns(function.id).any(|(_, value)| value.is_some());
            let objects = self.objects.returned_by(function);
            let is_plain = !objects.iter().any(|object| matches!(object, Object::Instance(_)));
            objects.iter().any(is_read)
                || (is_config_like(function) && ((returns && is_plain) || index[function].kind == SymbolKind::Class))
        };
        let returns_built = |function: SymbolRef| self.objects.returned_by(function).iter().any(is_built);
        let by_schema =
            self.best(&builds, &returns_built, |function| self.readers.contains(&function), &is_config_like);
        let variable = |places: &[DocumentSource], holds: &dyn Fn(&Object) -> bool| {
            let files = places.iter().filter(|&&place| self.owner(place).is_none()).map(|(file, _)| *file);
            files.flat_map(|file| index.symbols(file)).find(|&symbol| {
                let variable = index[symbol.file].variable(MODULE_BLOCK, &index[symbol].name);
                !index[symbol].kind.is_definition()
                    && !index.module(symbol.file).is_in_main_block(index[symbol].block)
                    && variable.is_some_and(|variable| self.objects.of_global(symbol.file, variable).iter().any(holds))
            })
        };
        let inline = |places: &[DocumentSource]| {
            places.iter().find_map(|&place| inline_loader(index, place)).map(|(loader, _)| loader)
        };
        // The only caller of a loader may go on with its work, as by putting the command line on top.
        let extended = |function: SymbolRef| {
            let call =
                self.callers(function).exactly_one().ok().and_then(|edge| inline_loader(index, (edge.file, edge.expr)));
            call.filter(|(_, goes_on)| *goes_on).map_or(Loader::Function(function), |(loader, _)| loader)
        };
        by_schema
            .map(extended)
            .or_else(|| variable(&builds, &is_built).map(Loader::Variable))
            .or_else(|| inline(&builds))
            .or_else(|| self.best(&reads, &returns_data, |_| true, &is_config_like).map(extended))
            .or_else(|| variable(&reads, &is_read).map(Loader::Variable))
            .or_else(|| inline(&reads))
    }

    /// The calls of a loader that name one of the family's files, each with that file.
    pub fn named_loads(&self, family: &Family) -> Vec<(DocumentSource, usize)> {
        let calls = match family.loader {
            Some(Loader::Function(loader)) => self.callers(loader).map(|edge| (edge.file, edge.expr)).collect_vec(),
            Some(Loader::Inline { file, function, end, .. }) => {
                let module = self.index.module(file);
                let own = module
                    .calls
                    .iter()
                    .filter(|call| module.owner_of(call.expr) == function && module.start_of(call.expr) < end);
                own.map(|call| (file, call.expr)).collect()
            }
            _ => Vec::new(),
        };
        let named = |call: DocumentSource| {
            Some((
                call,
                self.named_files(call, 0).into_iter().filter(|file| family.files.contains(file)).exactly_one().ok()?,
            ))
        };
        calls.into_iter().filter_map(named).collect()
    }

    fn best(
        &self,
        places: &[DocumentSource],
        returns_it: &dyn Fn(SymbolRef) -> bool,
        is_whole: impl Fn(SymbolRef) -> bool,
        is_config_like: &dyn Fn(SymbolRef) -> bool,
    ) -> Option<SymbolRef> {
        let owners = places.iter().filter_map(|&place| self.owner(place)).unique().collect_vec();
        let mut all = self.with_callers(owners, MOST_CALLS, returns_it);
        all.retain(|&function| returns_it(function) && is_whole(function));
        let is_used = |function: SymbolRef| self.callers(function).next().is_some();
        let rank = |&(depth, &function): &(usize, &SymbolRef)| {
            let (inner, outer): (Vec<_>, Vec<_>) = self.callers(function).partition(|edge| {
                self.owner((edge.file, edge.expr)).is_some_and(|caller| caller != function && all.contains(&caller))
            });
            let is_step = inner
                .iter()
                .any(|edge| edge.file == function.file && self.owner((edge.file, edge.expr)).is_some_and(is_used));
            let module = paths::stem(&self.index[function.file].path);
            (!is_step, is_config_like(function) || module.contains("conf"), outer.len(), depth)
        };
        all.iter().enumerate().max_by_key(rank).map(|(_, function)| *function)
    }
}

/// The default of the `argparse` option that `args.name` reads.
fn option_default(module: &Module, expr: ExprId) -> Option<ExprId> {
    let (_, name) = module.as_attribute(expr)?;
    let is_named = |arg: &Argument| {
        module.plain_text(arg.value).is_some_and(|flag| flag.trim_start_matches('-').replace('-', "_") == name)
    };
    let mut options = module.calls.iter().filter(|call| module.last_name(call.callee) == Some("add_argument"));
    module.keyword_arg(options.find(|call| call.args.iter().any(is_named))?, "default")
}

/// Of several files with one name, those nearest to the code.
fn nearest(index: &Index, file: FileId, candidates: Vec<usize>) -> Vec<usize> {
    let distance =
        |&at: &usize| paths::relative(paths::parent(&index[file].path), &index.data_files[at].0).matches('/').count();
    candidates.into_iter().min_set_by_key(distance)
}
