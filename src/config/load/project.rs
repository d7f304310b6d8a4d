//! Evaluates the project's own loader.

use super::*;
use crate::eval::Arguments;
use crate::knowledge::config::{takes_file, takes_settings};
use crate::model::{Param, ParamKind, Receiver, SymbolKind};

impl<'i> Loading<'i> {
    /// The settings are first given as the loader takes them. If none arrives, they are put into the file as it is read.
    pub(super) fn by_project(
        &self,
        at: Option<usize>,
        loader: Loader,
        request: &Request,
        base: Option<String>,
        extra: Option<usize>,
    ) -> Result<Loaded<'i>> {
        let family = at.map(|at| &self.config.families[at]);
        let attempt = |is_injected: bool, replaced: Option<&String>| -> Result<Loaded<'i>> {
            let mut interpreter = self.interpreter(request);
            let settings = parse_settings(&mut interpreter, request)?;
            interpreter.surroundings.base_file = replaced.cloned();
            interpreter.surroundings.overlay = top_entries(&mut interpreter, self.index, extra);
            if is_injected {
                interpreter.surroundings.settings.clear();
                interpreter.surroundings.overlay.extend(settings.clone());
            }
            let own = if is_injected { &[] } else { &settings[..] };
            let root = interpreter.run(|this| {
                let result = match loader {
                    Loader::Function(function) => {
                        self.call_loader(this, function, self.variant(family, request, extra), own)
                    }
                    Loader::Variable(variable) => symbol_value(this, self.index, variable),
                    Loader::Inline { file, function, variable, end } => {
                        let name = self.index.module(file).slice(self.index.module(file)[variable].name);
                        match function.map(|id| SymbolRef { file, id }) {
                            Some(function) => {
                                let (callee, args) = (
                                    this.undecorated(file, &self.index[function].name)?,
                                    self.arguments(this, function, None, own)?,
                                );
                                this.variable_after(&callee, args, end, name)
                            }
                            None => this.main_variable_after(file, end, name),
                        }
                    }
                };
                let result = result.map(|whole| this.config_among(whole));
                match family {
                    Some(family) if family.is_flask => flask_config(this, result, &settings),
                    Some(family) => self.with_schema(this, family, result?),
                    None => result,
                }
            });
            Ok(self.finish(interpreter, Method::Project(loader), at, root))
        };
        // A loader that names its files itself gets the chosen one in place of its last overlay, or else of its base.
        let (mut loaded, mut replaced) = (attempt(false, None)?, None);
        if let Some(chosen) = request.file.as_ref().filter(|chosen| !loaded.interpreter.files_read.contains(chosen)) {
            let is_whole = (self.read)(chosen).is_some_and(|data| crate::config::files::parents_of(&data).is_some());
            let read = loaded.interpreter.files_read.iter();
            let overlay = read.skip(1).rfind(|path| !is_whole && paths::parent(path) == paths::parent(chosen));
            replaced = overlay.or(loaded.interpreter.files_read.first()).cloned().or(base);
            loaded = attempt(false, replaced.as_ref())?;
        }
        let is_from_settings = |origin: &Origin| *origin == Origin::Option(SET);
        let has_arrived = loaded.values.values().flat_map(Value::origins).any(is_from_settings)
            || loaded
                .rejections
                .iter()
                .any(|it| it.field.as_ref().is_some_and(|(_, origin)| origin.as_ref().is_some_and(is_from_settings)))
            || loaded.interpreter.has_parsed_settings
            || !loaded.interpreter.options_given.is_empty();
        if request.settings.is_empty() || has_arrived { Ok(loaded) } else { attempt(true, replaced.as_ref()) }
    }

    /// Builds the schema from plain data, for a loader that leaves that to its caller.
    pub(super) fn with_schema(&self, interpreter: &mut Interpreter, family: &Family, data: Value) -> Eval {
        match family.schema.filter(|_| interpreter.is_plain_mapping(&data)) {
            Some(class) => {
                symbol_value(interpreter, self.index, class).and_then(|class| interpreter.build_from(&class, &data))
            }
            None => Ok(data),
        }
    }

    /// The class that the loader must be told to build, since the file has keys that only this one declares.
    fn variant(
        &self,
        family: Option<&Family>,
        request: &Request,
        extra: Option<usize>,
    ) -> Option<(SymbolRef, SymbolRef)> {
        let (index, family) = (self.index, family?);
        let data = extra.map(|at| index.data_files[at].1.clone()).or_else(|| (self.read)(request.file.as_ref()?))?;
        let declared = |class: &SymbolRef| {
            index.fields(*class).iter().filter(|field| data.get(index[field.symbol].short_name()).is_some()).count()
        };
        let (schema, best) = (family.schema?, family.variants.iter().copied().max_by_key(declared)?);
        (declared(&best) > declared(&schema)).then_some((schema, best))
    }

    /// `variant` is a schema, and the class to give in its place.
    fn call_loader(
        &self,
        interpreter: &mut Interpreter,
        loader: SymbolRef,
        variant: Option<(SymbolRef, SymbolRef)>,
        settings: &[(String, Value)],
    ) -> Eval {
        let index = self.index;
        let callee = match index.parent(loader).filter(|_| index[loader].receiver == Receiver::Instance) {
            Some(class) => self
                .call_loader(interpreter, class, None, settings)
                .and_then(|object| interpreter.attribute(&object, index[loader].short_name()))?,
            None => symbol_value(interpreter, index, loader)?,
        };
        let args = self.arguments(interpreter, loader, variant, settings)?;
        interpreter.call(&callee, args)
    }

    /// What a loader is given, by the names of its parameters.
    fn arguments(
        &self,
        interpreter: &mut Interpreter,
        loader: SymbolRef,
        variant: Option<(SymbolRef, SymbolRef)>,
        settings: &[(String, Value)],
    ) -> Eval<Arguments> {
        let index = self.index;
        let function =
            if index[loader].kind == SymbolKind::Class { index.method(loader, "__init__") } else { Some(loader) };
        let (mut args, mut has_file) = (Arguments::default(), false);
        let params = function
            .into_iter()
            .flat_map(|function| index[function].explicit_params().iter().map(move |param| (function.file, param)));
        for (file, param @ Param { name, default, .. }) in params.filter(|(_, param)| !param.kind.is_variadic()) {
            let annotation = param.annotation.map_or("", |annotation| index.module(file).source(annotation));
            let chosen = interpreter.surroundings.file.clone().filter(|_| !has_file && takes_file(name));
            let value = match (chosen, variant) {
                _ if name == "argv" => interpreter.command_line(),
                _ if takes_settings(name) && settings.is_empty() && default.is_some() => continue,
                _ if takes_settings(name) && !self.takes_words(file, param, annotation) => interpreter.run(|this| {
                    let all = this.dictionary([]);
                    settings.iter().try_for_each(|(key, value)| this.set_dotted(&all, key, value.clone())).map(|()| all)
                }),
                _ if takes_settings(name) => interpreter.list(interpreter.settings_as_words()),
                (Some(path), _)
                    if !annotation.to_lowercase().contains("type")
                        && default.is_none_or(|it| index.symbol(file, it).is_none()) =>
                {
                    has_file = true;
                    let is_path = annotation.contains("Path") && !annotation.contains("str");
                    if is_path {
                        interpreter.call_library("pathlib.Path", Arguments::of([Value::text(path)]))?
                    } else {
                        Value::text(path)
                    }
                }
                (_, Some((schema, variant))) if default.is_some_and(|it| index.symbol(file, it) == Some(schema)) => {
                    symbol_value(interpreter, index, variant)?
                }
                _ if default.is_some() => continue,
                _ => Value::unknown(&format!("it depends on the argument `{name}` of `{}`", index[loader].name)),
            };
            if param.kind == ParamKind::PositionalOnly {
                args.positional.push(value)
            } else {
                _ = args.keywords.insert(name.as_str().into(), value)
            }
        }
        Ok(args)
    }

    /// Whether a parameter takes `KEY=VALUE` words, rather than a dictionary.
    fn takes_words(&self, file: crate::index::FileId, param: &Param, annotation: &str) -> bool {
        let module = self.index.module(file);
        let body = module.as_param(param.variable).map_or("", |(function, _)| module.slice(module[function].span));
        let lower = annotation.to_lowercase();
        !lower.contains("dict")
            && !lower.contains("mapping")
            && (!lower.is_empty() || ["\"=\"", "'='", "dotlist", "from_cli"].iter().any(|sign| body.contains(sign)))
    }
}

/// Flask has no command line for its keys, so the settings are applied last.
fn flask_config(interpreter: &mut Interpreter, result: Eval, settings: &[(String, Value)]) -> Eval {
    result?;
    let config = interpreter.flask_config.clone().unwrap_or_else(|| Value::unknown("no `Flask(…)` was evaluated"));
    settings.iter().try_for_each(|(key, value)| interpreter.set_dotted(&config, key, value.clone()))?;
    Ok(config)
}
