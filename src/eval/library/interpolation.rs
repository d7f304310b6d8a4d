//! OmegaConf's `${…}`.

use super::*;
use crate::analyze::hydra_value;

/// The offset of the `}` that closes the text after a `${`.
fn closing(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth < 0
    })
}

impl Interpreter<'_> {
    /// What reading `value` from the collection `id` gives.
    pub(in crate::eval) fn resolved(&mut self, id: Id, value: &Value) -> Eval {
        let (Shape::Node { .. }, Kind::Text(text)) = (&self.heap[id].shape, &value.kind) else {
            return Ok(value.clone());
        };
        let result = match () {
            _ if omegaconf::is_missing(value) => Err(Exit::Unknown(MANDATORY.into())),
            _ if !text.contains("${") => return Ok(value.clone()),
            _ if self.interpolations.contains(&(id, text.clone())) => {
                Err(Exit::Unknown(format!("`{text}` refers to itself").into()))
            }
            _ => {
                self.interpolations.push((id, text.clone()));
                let result = self.nested(|this| this.interpolate(id, text));
                self.interpolations.pop();
                result
            }
        };
        or_unknown(result).map(|result| value.converted(result.kind.clone()).also_from(&result))
    }

    fn interpolate(&mut self, id: Id, text: &str) -> Eval {
        let (mut result, mut rest, mut sources) = (String::new(), text, Value::NONE);
        while let Some((before, after)) = rest.split_once("${") {
            let Some(end) = closing(after) else {
                return Err(Exit::Unknown(format!("`{text}` lacks a closing brace").into()));
            };
            if let Some(before) = before.strip_suffix('\\') {
                (result, rest) = (result + before + "${", after);
                continue;
            }
            let value = self.nested(|this| this.look_up(id, after[..end].trim()))?;
            if end + 3 == text.len() {
                return Ok(value);
            }
            result = result + before + &self.text_of(&value)?;
            self.check_length(result.len())?;
            (rest, sources) = (&after[end + 1..], sources.also_from(&value));
        }
        Ok(Value::text(result + rest).also_from(&sources))
    }

    /// What stands between `${` and `}`.
    fn look_up(&mut self, id: Id, inner: &str) -> Eval {
        let Some((resolver, written)) = inner.split_once(':').filter(|(name, _)| !name.contains("${")) else {
            let key = self.interpolate(id, inner).and_then(|key| self.text_of(&key))?;
            return self.select(id, &key)?.ok_or_else(|| Exit::Unknown(format!("`${{{key}}}` names no key").into()));
        };
        let mut args = Vec::new();
        for word in hydra_value::split(written).into_iter().filter(|_| !written.trim().is_empty()) {
            let value =
                self.value_of(&hydra_value::parse(word).map_err(|why| Exit::Unknown(why.into()))?, &self.here());
            args.push(match value.as_text().filter(|text| text.contains("${")) {
                Some(text) => self.interpolate(id, &text.clone())?,
                None => value.kind.into(),
            });
        }
        let args = Arguments::of(args);
        match (resolver.trim(), args.positional.get(1).cloned()) {
            ("oc.env", default) => {
                let name = self.text(&args.at(0))?;
                match (self.entry(self.environment, &name)?, default) {
                    (Some(given), _) => Ok(given),
                    (None, Some(default)) if default.is_none() => Ok(default),
                    (None, Some(default)) => self.text_of(&default).map(Value::text),
                    (None, None) => {
                        Err(Exit::Unknown(format!("it needs the environment variable {name}; give --env").into()))
                    }
                }
            }
            ("oc.select", default) => {
                let key = self.text(&args.at(0))?;
                Ok(self.select(id, &key)?.or(default).unwrap_or(Value::NONE))
            }
            ("oc.decode", _)
                if let Some(data) = args.at(0).as_text().and_then(|text| hydra_value::parse(text).ok()) =>
            {
                Ok(args.at(0).converted(self.value_of(&data, &self.here()).kind))
            }
            (name, _) if let Some(function) = self.resolvers.get(name).cloned() => match self
                .catching(Value::library("BaseException"), |this| this.call(&function, args.clone()))
            {
                Err(Exit::Raise(_)) => Err(Exit::Unknown(format!("the resolver `{name}` raises an exception").into())),
                result => Ok(args.positional.iter().fold(result?, Value::also_from)),
            },
            _ => Err(Exit::Unknown(format!("`${{{inner}}}` is known only when the program runs").into())),
        }
    }

    /// Each leading dot goes up one node. Without any, the key is from the top.
    fn select(&mut self, id: Id, key: &str) -> Eval<Option<Value>> {
        let parent = |&node: &Id| if let Shape::Node { parent, .. } = self.heap[node].shape { parent } else { None };
        let (mut above, path) = (successors(Some(id), parent), key.trim_start_matches('.'));
        let start = if path.len() == key.len() { above.last() } else { above.nth(key.len() - path.len() - 1) };
        start.map_or(Ok(None), |start| self.at_dotted(&Kind::Object(start).into(), path))
    }
}
