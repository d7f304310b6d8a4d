//! A configuration that is a class's defaults, or what a function returns.

use super::*;
use crate::eval::Arguments;
use crate::index::FieldDefault;
use crate::model::SymbolKind;

impl<'i> Loading<'i> {
    pub(super) fn by_symbol(&self, at: Option<usize>, symbol: SymbolRef, request: &Request) -> Result<Loaded<'i>> {
        let mut interpreter = self.interpreter(request);
        let settings = parse_settings(&mut interpreter, request)?;
        let root = interpreter.run(|this| {
            let callee = symbol_value(this, self.index, symbol)?;
            match self.index[symbol].kind {
                SymbolKind::Class => self.construct(this, symbol, &callee, &settings),
                kind => {
                    let made = if kind.is_function() { this.call(&callee, Arguments::default())? } else { callee };
                    settings.iter().try_fold(made, |whole, (key, value)| replaced(this, &whole, key, value))
                }
            }
        });
        let own = interpreter.symbol_of_class(&root).and_then(|class| {
            let family_of = |holder| self.config.families.iter().position(|family| family.schema == Some(holder));
            self.index.classes_above(class).find_map(family_of)
        });
        Ok(self.finish(interpreter, Method::Project(Loader::Function(symbol)), own.or(at), root))
    }

    fn construct(
        &self,
        interpreter: &mut Interpreter,
        symbol: SymbolRef,
        class: &Value,
        settings: &[(String, Value)],
    ) -> Eval {
        let (index, given) = (self.index, interpreter.dictionary([]));
        // Only settings are built with no arguments. Other classes get what they require from their callers.
        if !index.external_bases(symbol).any(|base| base.ends_with(".BaseSettings")) {
            for field in index
                .fields(symbol)
                .iter()
                .filter(|field| field.default == FieldDefault::Required && field.is_in_constructor)
            {
                let name = index.family(symbol).and_then(|family| index.field_parameter(field, family));
                let unknown = Value::unknown("it has no default; give it with --set");
                name.into_iter().try_for_each(|name| interpreter.set_dotted(&given, name, unknown.clone()))?;
            }
        }
        // A nested default keeps what its factory gave it, so the settings change that, and do not build another.
        let is_model = index.external_bases(symbol).any(|base| base.starts_with("pydantic"));
        let has_nested = !is_model && settings.iter().any(|(key, _)| key.contains('.'));
        let defaults = has_nested.then(|| interpreter.build_from(class, &given)).transpose()?;
        interpreter.rejections.clear();
        for (key, value) in settings {
            match (key.split_once('.'), &defaults) {
                (Some((first, rest)), Some(defaults)) => {
                    let inner = interpreter
                        .at_dotted(&given, first)?
                        .map_or_else(|| Ok(interpreter.lenient_attribute(defaults, first)), Ok)?;
                    replaced(interpreter, &inner, rest, value)
                        .and_then(|inner| interpreter.set_dotted(&given, first, inner))?;
                }
                _ => interpreter.set_dotted(&given, key, value.clone())?,
            }
        }
        interpreter.build_from(class, &given)
    }
}

/// `whole` with another value under a dotted key. A dataclass is built again, so that its checks run.
fn replaced(interpreter: &mut Interpreter, whole: &Value, key: &str, value: &Value) -> Eval {
    if interpreter.symbol_of_class(whole).is_none() {
        let whole = if whole.is_none() { interpreter.dictionary([]) } else { whole.clone() };
        return interpreter.set_dotted(&whole, key, value.clone()).map(|()| whole);
    }
    let (first, inner) = match key.split_once('.') {
        Some((first, rest)) => {
            (first, interpreter.attribute(whole, first).and_then(|inner| replaced(interpreter, &inner, rest, value))?)
        }
        None => (key, value.clone()),
    };
    let args = Arguments { positional: vec![whole.clone()], ..Arguments::named([(first.into(), inner)]) };
    interpreter.call_library("dataclasses.replace", args)
}
