//! Flask's `app.config`.

use super::*;

impl Interpreter<'_> {
    /// Flask's own defaults are left out, since they depend on its version.
    pub(super) fn flask_app(&mut self) -> Eval {
        let config = self.heap.add(Shape::Dictionary);
        self.heap.change(config).gap = Some("Flask may give it a default".into());
        self.flask_config = Some(Kind::Object(config).into());
        Ok(Value::record("app", Arguments::named([("config".into(), Kind::Object(config).into())])))
    }

    /// The ways to fill `app.config`.
    pub(in crate::eval) fn flask_method(&mut self, id: Id, name: &str, args: Arguments) -> Eval {
        let (first, is_silent) = (args.at(0), args.is_on("silent"));
        let entries = match name {
            "from_mapping" => {
                let given = Arguments {
                    positional: args.positional.iter().filter(|it| !it.is_none()).cloned().collect(),
                    ..args
                };
                self.call_builtin("dict", given).and_then(|all| self.entries(&all))?
            }
            "from_object" => self.flask_object(&first).and_then(|source| self.attributes_of(&source))?,
            "from_envvar"
                if is_silent && self.text(&first).and_then(|name| self.entry(self.environment, &name))?.is_none() =>
            {
                IndexMap::default()
            }
            "from_pyfile" | "from_file" => {
                let written = self.text(&first)?;
                let path = self
                    .frame
                    .file
                    .map(|file| paths::resolve(paths::parent(&self.index[file].path), &written))
                    .unwrap_or_default();
                match self.index.files.find(&path) {
                    Some(file) => self.attributes_of(&Kind::Module(file).into())?,
                    None if name == "from_file" && (self.read)(&path).is_some() => {
                        self.read_file(&Value::text(path), Dialect::PyYaml).and_then(|all| self.entries(&all))?
                    }
                    // Such a file belongs to one deployment, as an environment variable does.
                    None if is_silent => IndexMap::default(),
                    None => return self.unknown(format!("`{written}` is not in the repository")),
                }
            }
            "from_prefixed_env" => {
                let prefix = args.get(0, "prefix").map_or(Ok("FLASK".into()), |prefix| self.text(prefix))?;
                for (variable, text) in self
                    .entries(&Kind::Object(self.environment).into())?
                    .into_iter()
                    .sorted_by_key(|(name, _)| name.clone())
                {
                    let Some(key) = variable.strip_prefix(&*prefix).and_then(|rest| rest.strip_prefix('_')) else {
                        continue;
                    };
                    let parsed = self.catching(Value::library("Exception"), |this| {
                        this.call_files("json.loads", Arguments::of([text.clone()]))
                    });
                    self.set_dotted(&Kind::Object(id).into(), &key.replace("__", "."), parsed.unwrap_or(text))?;
                }
                IndexMap::default()
            }
            _ => return self.unknown(format!("`{name}` is not evaluated")),
        };
        for (key, value) in entries.into_iter().filter(|(key, _)| crate::knowledge::config::is_flask_key(key)) {
            self.store(&Kind::Object(id).into(), &key, value);
        }
        Ok(true.into())
    }

    /// The module or class that a dotted name stands for.
    fn flask_object(&mut self, given: &Value) -> Eval {
        let Some(dotted) = given.known()?.as_text().map(|name| name.replace(':', ".")) else {
            return Ok(given.clone());
        };
        let module = |name: &str| {
            self.index
                .files
                .module_named(self.frame.file.map_or("", |file| paths::parent(&self.index[file].path)), name)
        };
        match (module(&dotted), dotted.rsplit_once('.').and_then(|(outer, name)| Some((module(outer)?, name)))) {
            (Some(file), _) => Ok(Kind::Module(file).into()),
            (_, Some((file, name))) => self.global(file, name),
            _ => self.unknown(format!("`{dotted}` is not in the repository")),
        }
    }

    fn attributes_of(&mut self, source: &Value) -> Eval<IndexMap<Name, Value>> {
        let holders = match source.kind {
            Kind::Module(file) => vec![self.module_scope(file)?],
            Kind::Object(id) => {
                chain(self.lineage(id), self.class_of(source).into_iter().flat_map(|class| self.lineage(class)))
                    .collect()
            }
            _ => return self.unknown("a class or a module is expected"),
        };
        let names = holders
            .into_iter()
            .rev()
            .flat_map(|holder| self.heap[holder].entries.keys().cloned())
            .unique()
            .collect_vec();
        let keys = names.into_iter().filter(|name| crate::knowledge::config::is_flask_key(name));
        Ok(keys.map(|name| (name.clone(), self.lenient_attribute(source, &name))).collect())
    }
}
