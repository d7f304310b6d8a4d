//! Which key an access reads, going by the values that its object holds.

use super::Family;
use super::loaders::Sources;
use super::scopes::Scope;
use crate::flow::{CallGraph, DocumentSource, Object, Objects};
use crate::index::{FileId, Index, SymbolRef};
use crate::knowledge::config::{changes_object, is_config_name};
use crate::model::*;
use crate::prelude::*;
use std::sync::{Arc, Mutex};

/// A family, and a dotted key in it.
pub type KeyRef = (usize, String);

pub enum Verdict {
    /// The key in each configuration that the object can be. There is at least one.
    Declared(Vec<KeyRef>),
    /// The object is a configuration, and has no such key.
    Undeclared(KeyRef),
    NoKey,
    /// No value that is known settles it.
    Open,
}

pub struct ValueReader<'i> {
    index: &'i Index,
    objects: &'i Objects,
    families: &'i [Family],
    /// The keys that each field or property of a schema declares.
    keys: FxHashMap<SymbolRef, Vec<KeyRef>>,
    /// Several configurations, or several groups of one, may share a class.
    scopes: FxHashMap<SymbolRef, Vec<Scope>>,
    documents: FxHashMap<DocumentSource, Vec<usize>>,
    /// The classes that pass unknown attributes on, each with the schemas that its constructor is given.
    pub wrappers: FxHashMap<SymbolRef, Vec<SymbolRef>>,
    /// The answers of [`ValueReader::other_attributes`] so far. Each takes a search of all subclasses.
    other_attributes: Mutex<FxHashMap<SymbolRef, Arc<Option<FxHashSet<String>>>>>,
}

impl<'i> ValueReader<'i> {
    pub fn new(
        index: &'i Index,
        calls: &CallGraph,
        objects: &'i Objects,
        sources: &Sources,
        families: &'i [Family],
    ) -> Self {
        let (keys, scopes, documents, wrappers, other_attributes) = Default::default();
        let mut reader = ValueReader { index, objects, families, keys, scopes, documents, wrappers, other_attributes };
        for (at, family) in families.iter().enumerate() {
            for (class, prefix) in &family.classes {
                reader.scopes.entry(*class).or_default().push((at, prefix.clone()));
                for member in index.files.members(*class) {
                    let key = format!("{prefix}{}", index[member].short_name());
                    let known = reader.keys.entry(member).or_default();
                    known.extend(
                        (family.keys.contains_key(&key) && !known.contains(&(at, key.clone()))).then_some((at, key)),
                    );
                }
            }
            let named = sources.reads.iter().filter(|(_, files)| files.iter().any(|file| family.files.contains(file)));
            for source in
                chain!(&family.sources, family.app.iter().flat_map(|app| &app.sources), named.map(|(source, _)| source))
            {
                reader.documents.entry(*source).or_default().push(at);
            }
        }
        let hooks = index.files.ids_without_tests().flat_map(|file| index.symbols(file));
        for class in
            hooks.filter(|&hook| index[hook].short_name() == "__getattr__").filter_map(|hook| index.parent(hook))
        {
            let calls =
                calls.callers(class).filter_map(|edge| Some((edge.file, index.module(edge.file).as_call(edge.expr)?)));
            let given = calls.filter_map(|(file, call)| Some(objects.of(file, call.args.first()?.value))).flatten();
            let schemas =
                given.filter_map(|object| if let Object::Instance(class) = object { Some(class) } else { None });
            let schemas = schemas.filter(|class| reader.scopes.contains_key(class)).unique().collect_vec();
            reader.wrappers.extend((!schemas.is_empty()).then_some((class, schemas)));
        }
        reader
    }

    fn first_scope(&self, class: SymbolRef) -> Option<&Scope> {
        self.scopes.get(&class)?.first()
    }

    fn schemas_of(&self, class: SymbolRef) -> Vec<SymbolRef> {
        let is_schema = self.index.classes_above(class).any(|holder| self.scopes.contains_key(&holder));
        if is_schema { vec![class] } else { self.wrappers.get(&class).cloned().unwrap_or_default() }
    }

    /// The configurations and groups that `expr` can hold as a whole.
    pub fn scopes_of(&self, file: FileId, expr: ExprId) -> Vec<Scope> {
        let of_object = |object| match object {
            Object::Instance(class) => {
                // An object is not each group that one of its bases also stands for.
                let of_schema = |schema: SymbolRef| {
                    let of_bases = self.index.classes_above(schema).filter_map(|holder| self.first_scope(holder));
                    chain(of_bases, self.scopes.get(&schema).into_iter().flatten()).cloned()
                };
                self.schemas_of(class).into_iter().flat_map(of_schema).collect_vec()
            }
            Object::Document(source, key) => self.document_scopes(source, key),
            _ => Vec::new(),
        };
        self.objects.of(file, expr).into_iter().flat_map(of_object).unique().collect()
    }

    /// The configurations whose items are assigned, or that calls such as `replace` and `setattr` are given.
    pub fn changed_holders(&self, file: FileId) -> FxHashMap<ExprId, Vec<Scope>> {
        let module = self.index.module(file);
        let calls = module.calls.iter().filter(|call| module.last_name(call.callee).is_some_and(changes_object));
        let subjects = calls.filter_map(|call| changed_object(self.index, file, call));
        let assigned = module.writes.iter().filter(|write| {
            write.kind == WriteKind::Update || matches!(module[write.target].kind, ExprKind::Index { .. })
        });
        let all = subjects.chain(assigned.map(|write| module.without_subscript(write.target)));
        all.map(|subject| (subject, self.scopes_of(file, subject))).filter(|(_, scopes)| !scopes.is_empty()).collect()
    }

    fn document_scopes(&self, source: DocumentSource, key: &str) -> Vec<Scope> {
        let families = self.documents.get(&source).into_iter().flatten().copied();
        let has_it = |&family: &usize| key.is_empty() || self.families[family].keys.contains_key(key);
        families.filter(has_it).map(|family| (family, format!("{key}{}", optional(!key.is_empty(), ".")))).collect()
    }

    /// Whether `expr` may hold something with keys of its own beside a configuration.
    pub fn is_mixed(&self, file: FileId, expr: ExprId, name: &str) -> bool {
        let objects = self.objects.of(file, expr);
        let is_alien = |object: &Object| match *object {
            Object::Document(source, _) => {
                !self.documents.contains_key(&source) && objects.iter().all(|it| !matches!(it, Object::Instance(_)))
            }
            Object::Instance(class) => {
                !self.index.is_test_code(class)
                    && self.schemas_of(class).is_empty()
                    && self.index.declaring_class(class, name).is_some()
            }
            _ => false,
        };
        objects.iter().any(is_alien)
    }

    /// Whether `expr` holds the content of a file, of whichever configuration.
    pub fn is_loaded(&self, file: FileId, expr: ExprId) -> bool {
        self.objects.of(file, expr).iter().any(|object| matches!(object, Object::Document(_, "")))
    }

    pub fn verdict(&self, file: FileId, object_expr: ExprId, name: &str, is_item: bool) -> Verdict {
        let (mut declared, mut lacking, mut has_other, mut is_open) = (Vec::new(), Vec::new(), false, false);
        let (objects, module) = (self.objects.of(file, object_expr), self.index.module(file));
        // Values that meet in a shared function get mixed up, so saying that a key is missing needs a second sign.
        let is_sure = |object: &Object| match object {
            Object::Document(source, _) => self.documents.contains_key(source),
            Object::Other => {
                objects.iter().any(|other| matches!(other, Object::Document(..)))
                    || module.last_name(object_expr).is_some_and(is_config_name)
            }
            _ => true,
        };
        let may_lack = !name.starts_with('_') && objects.iter().all(is_sure);
        for &object in &objects {
            match object {
                Object::Instance(class) => {
                    let schemas = self.schemas_of(class);
                    let is_proxy =
                        || ["__getattr__", "__getitem__"].iter().any(|hook| self.index.method(class, hook).is_some());
                    is_open = is_open
                        || (schemas.is_empty()
                            && (is_item || self.index.external_bases(class).next().is_some() || is_proxy()));
                    has_other = has_other
                        || schemas.is_empty()
                        || (!schemas.contains(&class) && self.index.declaring_class(class, name).is_some());
                    for schema in schemas {
                        match self.keys_of(schema, name) {
                            Some(keys) if keys.is_empty() => has_other = true,
                            Some(keys) => declared.extend(keys),
                            None => lacking.extend(
                                self.index.classes_above(schema).find_map(|holder| self.first_scope(holder).cloned()),
                            ),
                        }
                    }
                }
                Object::Document(source, key) => {
                    is_open |= !self.documents.contains_key(&source);
                    for (family, prefix) in self.document_scopes(source, key) {
                        let is_there = self.families[family].keys.contains_key(&format!("{prefix}{name}"));
                        if is_there { declared.push((family, prefix + name)) } else { lacking.push((family, prefix)) }
                    }
                }
                Object::Code => has_other = true,
                Object::Other => is_open |= !has_other,
            }
        }
        match lacking.into_iter().min() {
            _ if !declared.is_empty() => {
                // Where the configurations of several programs meet, a program's own file means its own.
                let is_own = |family: usize| {
                    self.families[family].app.iter().flat_map(|app| &app.sources).any(|source| source.0 == file)
                };
                Verdict::Declared(
                    declared.into_iter().sorted_by_key(|&(family, _)| (!is_own(family), family)).unique().collect(),
                )
            }
            Some((family, prefix)) if !has_other && may_lack => Verdict::Undeclared((family, prefix + name)),
            Some(_) => Verdict::NoKey,
            _ if has_other && !is_open => Verdict::NoKey,
            _ => Verdict::Open,
        }
    }

    /// None if the class certainly has no such attribute. Empty if it may have one that is no key.
    fn keys_of(&self, class: SymbolRef, name: &str) -> Option<Vec<KeyRef>> {
        let index = self.index;
        if let Some(member) = index.classes_above(class).find_map(|holder| index.files.member(holder, name)) {
            return Some(self.keys.get(&member).cloned().unwrap_or_default());
        }
        let scope = self.first_scope(class).map(|(family, prefix)| (*family, format!("{prefix}{name}")));
        if let Some(key) = scope.filter(|(family, key)| self.families[*family].keys.contains_key(key)) {
            return Some(vec![key]);
        }
        let known = self.other_attributes.lock().ok().and_then(|answers| answers.get(&class).cloned());
        let others = known.unwrap_or_else(|| {
            let answer = Arc::new(self.other_attributes(class));
            self.other_attributes.lock().iter_mut().for_each(|answers| _ = answers.insert(class, answer.clone()));
            answer
        });
        (name.starts_with("model_") || others.as_ref().as_ref().is_none_or(|names| names.contains(name))).then(Vec::new)
    }

    /// The attributes that an instance may have though its class does not declare them. None if it may have any.
    fn other_attributes(&self, class: SymbolRef) -> Option<FxHashSet<String>> {
        let index = self.index;
        let is_open = index
            .external_bases(class)
            .any(|base| !base.starts_with("pydantic") && !base.starts_with("abc.") && !base.starts_with("typing."))
            || index.method(class, "__getattr__").is_some()
            || index
                .classes_above(class)
                .any(|holder| index.module(holder.file).slice(index[holder].span).contains("\"allow\""));
        // An annotation stands for subclasses too.
        let below = successors(Some(vec![class]), |level| {
            Some(level.iter().flat_map(|&class| index.subclasses(class)).collect())
        });
        let attributes = |holder: SymbolRef| {
            let module = index.module(holder.file);
            let assigned = module.writes_in(holder.id).iter().filter_map(|write| module.own_attribute(write.target));
            let assigned = assigned.filter(move |(owner, _)| *owner == holder.id).map(|(_, name)| name);
            module.members(holder.id).map(|id| module[id].short_name()).chain(assigned)
        };
        let holders = below.take(5).flatten().flat_map(|class| index.classes_above(class)).unique();
        (!is_open).then(|| holders.flat_map(attributes).map(str::to_owned).collect())
    }
}

/// The receiver of a method, or the first argument of a function.
pub fn changed_object(index: &Index, file: FileId, call: &Call) -> Option<ExprId> {
    let module = index.module(file);
    let is_function = index.external(file, call.callee).is_some_and(|name| !name.contains('('));
    let is_of_other_library = |name: &str| {
        name.contains('.')
            && !["omegaconf.", "dataclasses.", "attr", "copy.", "object."].iter().any(|known| name.starts_with(known))
    };
    if is_function && index.external(file, call.callee).is_some_and(is_of_other_library) {
        return None;
    }
    module.as_attribute(call.callee).filter(|_| !is_function).map(|(object, _)| object).or(module.arg(call, 0, ""))
}
