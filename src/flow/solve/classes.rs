//! The hierarchy of classes, and the construction of instances.

use super::*;
use crate::index::Value as Resolved;
use crate::knowledge::calls::Behaviour;
use std::rc::Rc;

/// The subclasses of a class with more than this many are not searched for overrides.
const MOST_SUBCLASSES: usize = 200;

pub(super) struct Hierarchy<'i> {
    subclasses: FxHashMap<SymbolRef, Vec<SymbolRef>>,
    /// The attributes that are assigned on something other than `self`, and so may be on any class.
    assigned_outside: FxHashSet<&'i str>,
    /// The properties that have a setter.
    pub settable: FxHashSet<&'i str>,
    construction: FxHashMap<SymbolRef, Rc<Construction<'i>>>,
}

/// What making an instance of one class involves.
pub(super) struct Construction<'i> {
    /// The parameters of its generated constructor, each with whether it can be given by position.
    pub fields: Vec<(&'i str, bool)>,
    /// The methods that its generated constructor runs.
    hooks: Vec<(&'i str, Option<RowId>)>,
    /// Its instances stand in for callables or attributes that they were given.
    is_wrapper: bool,
}

impl<'i> Hierarchy<'i> {
    pub fn new(index: &'i Index, programs: &[Program]) -> Self {
        let (subclasses, assigned_outside, settable, construction) = Default::default();
        let mut hierarchy = Hierarchy { subclasses, assigned_outside, settable, construction };
        for file in index.files.ids().filter(|file| !programs[file.0 as usize].bodies.is_empty()) {
            let module = index.module(file);
            for (id, symbol) in module.symbol_ids().zip(&module.symbols) {
                let class = SymbolRef { file, id };
                hierarchy.settable.extend(symbol.is_accessor.then(|| symbol.short_name()));
                for base in
                    index.classes_above(class).skip(1).filter(|base| index[base.file].is_test || !index[file].is_test)
                {
                    hierarchy.subclasses.entry(base).or_default().push(class);
                }
            }
            let outside = module.writes.iter().filter_map(|write| module.as_attribute(write.target));
            let outside = outside.filter(|&(object, _)| {
                module.receiver_class(object).is_none() || matches!(index.meaning(file, object), [Resolved::Symbol(_)])
            });
            let by_call = module.calls.iter().filter(|call| module.source(call.callee) == "setattr");
            let by_call = by_call.filter_map(|call| index.constant_text(file, module.arg(call, 1, "")?));
            hierarchy.assigned_outside.extend(outside.map(|(_, name)| name).chain(by_call));
        }
        hierarchy
    }

    pub fn may_be_assigned_outside(&self, name: &str) -> bool {
        is_computed(name) || self.assigned_outside.contains(name)
    }

    /// The classes that a value of `class` can have.
    pub fn candidates(&self, class: Class) -> Vec<SymbolRef> {
        let below = self.subclasses.get(&class.symbol).filter(|all| !class.is_exact && all.len() <= MOST_SUBCLASSES);
        once(class.symbol).chain(below.into_iter().flatten().copied()).collect()
    }
}

impl<'i> Solver<'i> {
    pub(super) fn class_in(&self, symbol: SymbolRef, scope: Option<FrameId>) -> Class {
        Class { symbol, scope: scope.filter(|_| self.index[symbol].is_local), is_exact: true }
    }

    /// The classes that a value of `class` can have, and all above them. Some may be there twice.
    pub(super) fn relatives(&self, class: Class) -> impl Iterator<Item = SymbolRef> + use<'i> {
        let index = self.index;
        self.hierarchy.candidates(class).into_iter().flat_map(move |candidate| index.classes_above(candidate))
    }

    /// The row for a method of the first library class above `class` that has one.
    pub(super) fn inherited_row(&self, class: SymbolRef, name: &str) -> Option<RowId> {
        self.index.external_bases(class).find_map(|base| self.libraries.method(base, name))
    }

    pub(super) fn is_named_tuple(&self, class: Class) -> bool {
        self.index.external_bases(class.symbol).any(|base| base.ends_with(".NamedTuple"))
    }

    /// Any member of the class, if it is an enum with methods. The members of other enums are plain data.
    pub(super) fn enum_member(&mut self, class: Class) -> Option<Held> {
        let index = self.index;
        let has_methods = || {
            index
                .classes_above(class.symbol)
                .any(|holder| index.files.members(holder).any(|it| index[it].body.is_some()))
        };
        let is_enum = index.external_bases(class.symbol).any(|base| base.starts_with("enum."));
        (is_enum && has_methods()).then(|| self.intern(Value::Instance { class, site: None }))
    }

    /// Runs the `__init_subclass__` that a new class inherits.
    pub(super) fn init_subclass(&mut self, class: Class) {
        if self.index.method(class.symbol, "__init_subclass__").is_some() {
            let receiver = self.intern(Value::Class(class)).value;
            let above = self.intern(Value::Super { class: class.symbol, receiver });
            self.call_special(above, &["__init_subclass__"], &Arguments::default());
        }
    }

    /// None if the code does not settle it.
    pub(super) fn is_instance(&self, held: Held, wanted: &Resolved) -> Option<bool> {
        let index = self.index;
        match (self.value(held), wanted) {
            (Value::Instance { class, .. }, &Resolved::Symbol(wanted)) => {
                let fits = |candidate| index.classes_above(candidate).contains(&wanted);
                // An abstract base or a protocol can also accept classes that do not derive from it.
                let is_nominal =
                    || !index.external_bases(wanted).any(|base| base.ends_with("Protocol") || base == "abc.ABC");
                match fits(class.symbol) {
                    true => Some(true),
                    false => (is_nominal() && !self.hierarchy.candidates(class).into_iter().any(fits)).then_some(false),
                }
            }
            (Value::Instance { class, .. }, Resolved::External(wanted)) => {
                let is_above = index.external_bases(class.symbol).contains(&&**wanted);
                let is_built_in = matches!(&**wanted, "str" | "int" | "float" | "list" | "tuple" | "dict");
                let is_plain = is_built_in && index.external_bases(class.symbol).next().is_none();
                (is_above || is_plain).then_some(is_above)
            }
            (Value::Text(_), Resolved::External(wanted)) if &**wanted == "str" => Some(true),
            (Value::Function(_) | Value::Bound { .. } | Value::Collection { .. }, Resolved::External(wanted)) => {
                matches!(&**wanted, "str" | "int" | "float").then_some(false)
            }
            _ => None,
        }
    }

    /// An instance of `X`, if `method` is declared to return the `T` of its class, and the receiver's extends `Class[X]`.
    pub(super) fn type_argument(&mut self, method: SymbolRef, receiver: Held) -> Option<Held> {
        let (index, module) = (self.index, self.index.module(method.file));
        let holder = index.parent(method)?;
        let returned = module.source(index[method].annotation?).trim_end_matches(" | None");
        let (_, parameters) = module.slice(index[holder].header).split_once('[')?;
        let position = parameters.split(']').next()?.split(',').position(|name| name.trim() == returned)?;
        let Value::Instance { class, .. } = self.value(receiver) else { return None };
        let given = |(file, base): (FileId, &Argument)| {
            let module = index.module(file);
            let ExprKind::Index { object, key } = module[base.value].kind else { return None };
            let keys = if let ExprKind::Sequence(items) = module[key].kind { module.items(items) } else { &[key] };
            index.symbol(file, *keys.get(position)?).filter(|_| index.symbol(file, object) == Some(holder))
        };
        let mut bases =
            index.classes_above(class.symbol).flat_map(|it| index[it].bases.iter().map(move |base| (it.file, base)));
        let symbol = bases.find_map(given).filter(|&it| index[it].kind == SymbolKind::Class)?;
        Some(self.intern(Value::Instance { class: Class { symbol, scope: None, is_exact: false }, site: None }))
    }

    pub(super) fn construction(&mut self, class: SymbolRef) -> Rc<Construction<'i>> {
        let (index, libraries) = (self.index, self.libraries);
        let describe = || {
            let fields = index.fields(class).into_iter().filter(|field| field.is_in_constructor);
            let validator = |method: SymbolRef| {
                let mut rows = index.decorator_names(method).filter_map(|name| libraries.find(name));
                Some((index[method].short_name(), Some(rows.find(|&row| libraries[row].does == Behaviour::Validates)?)))
            };
            let validators =
                index.classes_above(class).flat_map(|holder| index.files.members(holder)).filter_map(validator);
            let hooks = ["__post_init__", "__attrs_post_init__", "model_post_init"].into_iter();
            let hooks = hooks.filter(|name| index.method(class, name).is_some()).map(|name| (name, None));
            let takes_any =
                |call: SymbolRef| index[call].params.iter().any(|param| param.kind == ParamKind::VarPositional);
            Rc::new(Construction {
                fields: fields.map(|field| (index[field.symbol].short_name(), !field.is_keyword_only)).collect(),
                hooks: hooks.chain(validators).collect(),
                is_wrapper: index.method(class, "__call__").is_some_and(takes_any)
                    || index.method(class, "__get__").is_some(),
            })
        };
        self.hierarchy.construction.entry(class).or_insert_with(describe).clone()
    }

    pub(super) fn construct(&mut self, class: Class, args: &Arguments<'i>, route: Route) -> Set {
        self.current.outcome.invocations.push(Invocation { target: Some(class.symbol), frame: None, route });
        // A class inside a function is made anew for each caller, which keeps its instances apart well enough.
        let site =
            class.scope.map_or((self.current.site, self.depth()), |scope| (0, self.frames[scope as usize].depth));
        let has_site = class.is_exact && self.construction(class.symbol).is_wrapper && site.1 < DEEPEST_CONTEXT;
        let site = has_site.then_some(site);
        let instance = self.intern(Value::Instance { class, site });
        let own_class = self.intern(Value::Class(class));
        for (object, name) in [(own_class, "__new__"), (instance, "__init__")] {
            if name == "__init__" || self.index.method(class.symbol, name).is_some() {
                let methods = self.load(object, name);
                self.call(&methods, args, route);
            }
        }
        smallvec![Held { choice: route.choice, ..instance }]
    }

    /// Runs a generated constructor, whose first argument is the instance.
    pub(super) fn initialise(&mut self, class: SymbolRef, args: &Arguments<'i>, route: Route) -> Set {
        let construction = self.construction(class);
        for instance in args.at(0) {
            let by_position = construction.fields.iter().filter(|(_, is_positional)| *is_positional);
            let by_position = by_position.map(|(name, _)| *name).zip(args.positional.iter().skip(1));
            let by_keyword =
                args.keywords.iter().filter(|(keyword, _)| construction.fields.iter().any(|(name, _)| name == keyword));
            for (name, values) in by_position.chain(by_keyword.map(|(name, values)| (*name, values))) {
                self.store(instance, name, values);
            }
            for &(name, library) in &construction.hooks {
                let methods = self.load(instance, name);
                self.call(&methods, &Arguments::default(), Route { library: route.library.or(library), ..route });
            }
        }
        Set::new()
    }
}
