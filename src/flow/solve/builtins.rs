//! The functions that no row can describe, most of them Python's own.

use super::*;

impl<'i> Solver<'i> {
    pub(super) fn call_builtin(&mut self, id: RowId, args: &Arguments, route: Route) -> Set {
        let (name, first) = (short_name(self.libraries.name(id)), args.at(0));
        let mut columns =
            |skipped: usize| args.positional.iter().skip(skipped).map(|it| self.items_of(it)).collect_vec();
        let protocol =
            if matches!(name, "aiter" | "anext" | "enter_async_context") { Protocol::Async } else { Protocol::Plain };
        match name {
            "zip" => {
                let columns = columns(0);
                self.tuples_of(&columns)
            }
            "enumerate" => {
                let items = self.items_of(&first);
                self.tuples_of(&[smallvec![FOREIGN], items])
            }
            "map" | "filter" => {
                let items = Arguments::of(columns(1));
                let results = self.call(&first, &items, route);
                if name == "map" { self.sequence_of(&results) } else { args.at(1) }
            }
            "sorted" | "min" | "max" => {
                let items =
                    if args.positional.len() > 1 { args.positional.concat().into() } else { self.items_of(&first) };
                self.call(&self.keyword(args, "key"), &Arguments::of([Set::clone(&items)]), route);
                if name == "sorted" { self.sequence_of(&items) } else { items }
            }
            "iter" | "aiter" => self.each(&first, |this, items| this.iterator(items, protocol)),
            "next" | "anext" => self
                .each(&first, |this, iterator| this.next_by(iterator, protocol))
                .into_iter()
                .chain(args.at(1))
                .collect(),
            "type" => self.each(&first, |this, object| match this.value(object) {
                Value::Instance { class, .. } => {
                    smallvec![Held { choice: object.choice, ..this.intern(Value::Class(class)) }]
                }
                _ => smallvec![FOREIGN],
            }),
            "getattr" => {
                let found = self.each(&first, |this, object| {
                    let names = this.attribute_names(object, args);
                    names.into_iter().flat_map(|name| this.load(object, name)).collect()
                });
                found.into_iter().chain(args.at(2)).collect()
            }
            "setattr" => {
                let mut values = args.at(2);
                let names = match self.constant_argument(1) {
                    Key::Name(name) => vec![name],
                    _ => [self.known_ending().unwrap_or(UNKNOWN_ENDING), ANY_ENDING]
                        .map(|it| self.names.intern(it))
                        .into(),
                };
                // Code that copies settings by name would otherwise give every setting all of their values.
                if self.names.text(names[0]) == UNKNOWN_ENDING {
                    values.iter_mut().filter(|held| !self.can_be_called(**held)).for_each(|held| *held = FOREIGN);
                }
                first.into_iter().cartesian_product(names).for_each(|(object, name)| self.store(object, name, &values));
                Set::new()
            }
            "property" | "cached_property" => {
                let getters = chain(first, self.keyword(args, "fget")).map(|function| (function, true));
                let all =
                    getters.chain(chain(args.at(1), self.keyword(args, "fset")).map(|function| (function, false)));
                all.map(|(function, is_getter)| self.intern(Value::Property { function: function.value, is_getter }))
                    .collect()
            }
            "field" | "ib" | "Field" => {
                let factories = ["default_factory", "factory"].map(|name| self.keyword(args, name)).concat();
                let checks = ["converter", "validator"].map(|name| self.keyword(args, name)).concat();
                self.call(&checks, &Arguments::default(), route);
                let made = self.call(&factories, &Arguments::default(), route);
                chain!(made, first, self.keyword(args, "default"), [FOREIGN]).collect()
            }
            "enter_context" | "enter_async_context" => {
                self.each(&first, |this, manager| this.enter_manager(manager, protocol))
            }
            "gather" => self.collection_of(
                Shape::Sequence,
                &chain(args.positional.concat(), args.uncounted.clone()).collect_vec(),
                |this, results| {
                    (0..)
                        .zip(&args.positional)
                        .for_each(|(at, values)| this.set_item(results, Key::Position(at), values));
                    this.set_item(results, Key::Computed, &args.uncounted);
                },
            ),
            "defaultdict" => {
                // The factory's collections need a site other than the dictionary's, which `Shape` tells apart.
                let (mapping, made) =
                    (self.new_collection(Shape::Mapping), self.call(&first, &Arguments::default(), route));
                self.set_item(mapping, Key::Computed, &made);
                smallvec![mapping]
            }
            "instantiate" | "call" => {
                self.each(&chain(first, self.keyword(args, "config")).collect_vec(), |this, config| {
                    match this.value(config) {
                        Value::Document { key, .. } => {
                            this.instantiate(this.names.text(key), &args.without_first(1), route)
                        }
                        _ => smallvec![FOREIGN],
                    }
                })
            }
            // NNX's graph definition stands for the module, which `merge` then returns.
            "split" => {
                let parts = self.new_collection(Shape::Sequence);
                self.set_item(parts, Key::Position(0), &first);
                self.set_item(parts, Key::Computed, &[FOREIGN]);
                smallvec![parts]
            }
            _ => smallvec![FOREIGN],
        }
    }

    /// `}_norm`, if the second argument is `f"{n}_norm"`.
    fn known_ending(&self) -> Option<&'i str> {
        let (module, name) = self.written_argument(1, "")?;
        let ExprKind::Text(text) = module[module.through_names(name)].kind else { return None };
        let format = module.literal(text);
        Some(&format[format.rfind('}')?..]).filter(|&ending| ending != UNKNOWN_ENDING)
    }

    /// The attributes that `getattr(object, …)` may read.
    fn attribute_names(&mut self, object: Held, args: &Arguments) -> Vec<Name> {
        if let Key::Name(name) = self.constant_argument(1) {
            return vec![name];
        }
        let text =
            |&held: &Held| if let Value::Text(name) = self.value(held) { Some(self.names.text(name)) } else { None };
        let computed = self.known_ending().map_or(vec![ANY_ENDING], |ending| vec![ending, UNKNOWN_ENDING]);
        let mut names = args.at(1).iter().filter_map(text).chain(computed).collect_vec();
        let (index, prefix) =
            (self.index, self.written_argument(1, "").map_or("", |(module, name)| known_prefix(module, name)));
        if let Value::Instance { class, .. } | Value::Class(class) = self.value(object)
            && !prefix.trim_matches('_').is_empty()
        {
            let holders = self.relatives(class).iter().copied();
            let members =
                holders.flat_map(|holder| index.files.members(holder)).map(|member| index[member].short_name());
            names.extend(members.filter(|name| name.starts_with(prefix)).unique());
        }
        names.into_iter().map(|name| self.names.intern(name)).collect()
    }
}

/// `visit_` in `f"visit_{kind}"` and in `"visit_" + kind`.
fn known_prefix(module: &Module, name: ExprId) -> &str {
    match module[module.through_names(name)].kind {
        ExprKind::Text(text) => module.literal(text).split('{').next().unwrap_or_default(),
        ExprKind::Add(left, _) => module.plain_text(left).unwrap_or_default(),
        _ => "",
    }
}
