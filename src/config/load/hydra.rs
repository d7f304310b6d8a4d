//! Composes a configuration as Hydra does, and applies its command line.

use super::*;
use crate::analyze::hydra_value;
use crate::config::hydra::{Action, App, Choice, Composer, Content, Layer, Refusal};
use crate::eval::{Dialect, Exit};
use crate::model::Data;

/// `+key=value` is `("+", "key", Some(value))`.
type Setting<'s> = (&'s str, &'s str, Option<Data>);

impl<'i> Loading<'i> {
    pub(super) fn by_hydra(&self, at: Option<usize>, app: &App, request: &Request) -> Result<Loaded<'i>> {
        let (index, mut app, mut interpreter) = (self.index, app.clone(), self.interpreter(request));
        // A file in a group is chosen as that group's option.
        let mut chosen = None;
        if let Some(path) = &request.file {
            let name = paths::below(&app.folder, path).filter(|_| index.data_file(path).is_some());
            let name = name.with_context(|| {
                format!("{path}: Hydra looks only at the tracked files in {}; move it there", app.folder)
            })?;
            let name = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
            match name.rsplit_once('/').filter(|_| name != app.name) {
                Some((group, option)) => chosen = Some(choice(("", group, Some(Data::Text(option.to_owned()))))),
                None => app.name = name.to_owned(),
            }
        }
        let composer = Composer { index, app: &app, stored: &self.config.stored };
        let (mut choices, mut values) = (Vec::new(), Vec::new());
        for setting in
            request.settings.iter().filter(|setting| key_of(setting).split(['.', '/']).next() != Some("hydra"))
        {
            let (key, written) = (key_of(setting), setting.split_once('=').map(|(_, written)| written));
            let value = written.map(hydra_value::parse).transpose().map_err(|why| anyhow!("{SET} {setting}: {why}"))?;
            let sign = &setting[..setting.len() - setting.trim_start_matches(['+', '~']).len()];
            let is_group = !composer.options(key.split('@').next().unwrap_or(key)).is_empty()
                && !matches!(value, Some(Data::Map(_)));
            if is_group { choices.push(choice((sign, key, value))) } else { values.push((sign, key, value)) }
        }
        let mut of_class = |class: SymbolRef| {
            let list = interpreter.run(|this| {
                symbol_value(this, index, class)
                    .and_then(|class| this.node_of(&class, None))
                    .and_then(|node| this.attribute(&node, "defaults"))
            });
            interpreter.rejections.clear();
            interpreter.raw_data_of(&list)
        };
        let is_in_list = |choice: &Choice| composer.compose(std::slice::from_ref(choice), &mut |_| None).is_ok();
        choices.extend(
            chosen.map(|choice| if is_in_list(&choice) { choice } else { Choice { action: Action::Append, ..choice } }),
        );
        let mut refusal = None;
        let layers =
            composer.compose(&choices, &mut of_class).map_err(|found| refusal = Some(found)).unwrap_or_default();
        let root = interpreter.run(|this| {
            self.register_resolvers(this);
            let root = self.merged(this, &layers)?;
            for setting in &values {
                refusal = refusal.take().or(apply(this, &root, setting)?.map(|message| Refusal(message, None)));
            }
            Ok(root)
        });
        let mut loaded = self.finish(interpreter, Method::Hydra, at, root);
        if let Some(Refusal(message, list)) = refusal {
            let origin = match list {
                Some(Content::File(file)) => Origin::File(
                    index.data_files[file].0.as_str().into(),
                    index.data_files[file].1.get("defaults").map_or(1, |entry| entry.line),
                ),
                Some(Content::Class(class)) => Origin::Code(class.file, index[class].header.start),
                None => Origin::Option(SET),
            };
            loaded.rejections = vec![Rejection { message, origin, field: None }];
        }
        Ok(loaded)
    }

    /// Runs the modules that add resolvers as they are imported.
    fn register_resolvers(&self, interpreter: &mut Interpreter) {
        for file in self.index.files.ids_without_tests() {
            let module = self.index.module(file);
            if module.calls.iter().any(|call| module.last_name(call.callee) == Some("register_new_resolver")) {
                _ = interpreter.global(file, "__name__");
            }
        }
        interpreter.rejections.clear();
    }

    fn merged(&self, interpreter: &mut Interpreter, layers: &[Layer]) -> Eval {
        let root = interpreter.call_library("omegaconf.OmegaConf.create", Default::default())?;
        for Layer { content, package } in layers {
            let layer = match *content {
                Content::File(at) => interpreter.file_value(
                    &self.index.data_files[at].0,
                    &self.index.data_files[at].1,
                    Dialect::Other,
                )?,
                Content::Class(class) => {
                    symbol_value(interpreter, self.index, class).and_then(|class| interpreter.node_of(&class, None))?
                }
            };
            interpreter.remove_dotted(&layer, "defaults")?;
            let packaged = package
                .rsplit('.')
                .filter(|part| !part.is_empty())
                .fold(layer, |inner, part| interpreter.dictionary([(part.into(), inner)]));
            interpreter.remove_dotted(&packaged, "hydra")?;
            interpreter.merge(&root, &packaged)?;
        }
        // The layers of a key are among its origins already, under keys that the packages changed.
        interpreter.files_read.clear();
        Ok(root)
    }
}

fn choice((sign, key, value): Setting) -> Choice {
    let options = match &value {
        Some(Data::List(options)) => options.iter().map(Data::to_text).collect(),
        value => value.iter().map(Data::to_text).collect(),
    };
    let action = match sign {
        "~" => Action::Delete,
        "" => Action::Replace,
        _ => Action::Append,
    };
    Choice { key: key.to_owned(), options, action }
}

/// Returns why Hydra would refuse it.
fn apply(interpreter: &mut Interpreter, root: &Value, (sign, key, data): &Setting) -> Eval<Option<String>> {
    let held = match interpreter.at_dotted(root, key) {
        Err(Exit::Unknown(reason)) => Some(Value::unknown(&reason)),
        held => held?,
    };
    let has_value = held.as_ref().is_some_and(|held| !held.is_none() && !held.is_mandatory());
    let is_other = |this: &mut Interpreter| {
        data.as_ref().zip(held.as_ref()).is_some_and(|(data, held)| this.data_of(held).is_ok_and(|held| held != *data))
    };
    let refusal = match (*sign, data) {
        ("~", _) if !has_value || is_other(interpreter) => {
            format!("Could not delete '{key}': the configuration has no such value")
        }
        ("~", _) => return interpreter.remove_dotted(root, key).map(|_| None),
        ("", _) if held.is_none() => {
            let mut leaves = Vec::new();
            interpreter.flatten("", root.clone(), &mut leaves);
            let advice = did_you_mean(key, leaves.iter().map(|(key, _)| key.as_str()));
            format!("Could not override '{key}': there is no such key, and +{key}=… would add it{advice}")
        }
        ("+", Some(data)) if has_value && !matches!(data, Data::List(_) | Data::Map(_)) => {
            format!("Could not append '{key}': it has a value already; leave out the +, or write ++")
        }
        (_, data) => {
            let value = interpreter.value_of(&data.clone().unwrap_or_default(), &Origin::Option(SET));
            if !sign.is_empty() && held.is_none() {
                interpreter.allow_key(root, key)?;
            }
            return interpreter.merge_at(root, key, value).map(|()| None);
        }
    };
    Ok(Some(refusal))
}
