//! The kinds of class, and the construction of instances.

use super::*;
use crate::index::Value as Resolved;
use crate::knowledge::calls::Behaviour;

/// What making an instance of one class involves.
pub(super) struct Construction {
    /// The parameters of its generated constructor, each with whether it can be given by position.
    pub fields: Vec<(Name, bool)>,
    /// The methods that its generated constructor runs.
    hooks: Vec<(Name, Option<RowId>)>,
    /// Its instances stand in for callables or attributes that they were given.
    is_wrapper: bool,
}

impl<'i> Solver<'i> {
    pub(super) fn class_in(&self, symbol: SymbolRef, scope: Option<FrameId>) -> Class {
        Class { symbol, scope: scope.filter(|_| self.index[symbol].is_local), is_exact: true }
    }

    /// The classes that a value of `class` can have.
    pub(super) fn candidates(&self, class: Class) -> impl Iterator<Item = SymbolRef> + use<'i> {
        let below = if class.is_exact { &[][..] } else { &self.hierarchy.lineage(class.symbol).subclasses };
        once(class.symbol).chain(below.iter().copied())
    }

    /// Those, and all above them.
    pub(super) fn relatives(&self, class: Class) -> &'i [SymbolRef] {
        let lineage = self.hierarchy.lineage(class.symbol);
        if class.is_exact { &lineage.above } else { &lineage.relatives }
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
            self.call_special(above, "__init_subclass__", &Arguments::default());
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
                    false => (is_nominal() && !self.candidates(class).any(fits)).then_some(false),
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

    /// An instance of `X`, if the receiver's class extends the method's with `X` as the type argument at `position`.
    pub(super) fn type_argument(&mut self, method: SymbolRef, position: u8, receiver: Held) -> Option<Held> {
        let (index, position) = (self.index, usize::from(position));
        let holder = index.parent(method)?;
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

    pub(super) fn construction(&mut self, class: SymbolRef) -> Rc<Construction> {
        let Solver { index, libraries, hierarchy, ref mut names, .. } = *self;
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
                fields: fields
                    .map(|field| (names.intern(index[field.symbol].short_name()), !field.is_keyword_only))
                    .collect(),
                hooks: hooks.chain(validators).map(|(name, row)| (names.intern(name), row)).collect(),
                is_wrapper: index.method(class, "__call__").is_some_and(takes_any) || hierarchy.lineage(class).has_get,
            })
        };
        self.constructions.entry(class).or_insert_with(describe).clone()
    }

    pub(super) fn construct(&mut self, class: Class, args: &Arguments, route: Route) -> Set {
        self.current.outcome.invocations.push(Invocation { target: Some(class.symbol), frame: None, route });
        // A class inside a function is made anew for each caller, which keeps its instances apart well enough.
        let site = class.scope.map_or((self.current.site, self.depth()), |scope| (0, self.frames[scope.index()].depth));
        let has_site = class.is_exact && self.construction(class.symbol).is_wrapper && site.1 < DEEPEST_CONTEXT;
        let site = has_site.then_some(site);
        let instance = self.intern(Value::Instance { class, site });
        let own_class = self.intern(Value::Class(class));
        for (object, name) in [(own_class, "__new__"), (instance, "__init__")] {
            if name == "__init__" || self.hierarchy.lineage(class.symbol).has_new {
                let methods = self.load_named(object, name);
                self.call(&methods, args, route);
            }
        }
        smallvec![Held { choice: route.choice, ..instance }]
    }

    /// Runs a generated constructor, whose first argument is the instance.
    pub(super) fn initialise(&mut self, class: SymbolRef, args: &Arguments, route: Route) -> Set {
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
