//! argparse, given a command line that holds only the chosen file and the settings.

use super::*;
use crate::knowledge::config::{is_config_option, takes_settings};

/// Whether an option must be given, and its help says that it takes a YAML or configuration file.
fn asks_for_file(option: &Arguments) -> bool {
    let help = option.keywords.get("help").and_then(Value::as_text).map(|help| help.to_lowercase()).unwrap_or_default();
    option.is_on("required")
        && ["yaml file", "config file", "configuration file"].iter().any(|words| help.contains(words))
}

impl Interpreter<'_> {
    /// `options` lists the arguments of each `add_argument` so far.
    pub(super) fn parser_method(&mut self, parser: &Value, options: &Value, name: &str, args: Arguments) -> Eval {
        match name {
            "add_argument" => {
                self.call_method(options, "append", Arguments::of([Value::record("option", args).set_at(self.here())]))
            }
            "set_defaults" if args.gap.is_none() => {
                self.call_method(options, "append", Arguments::of([Value::record("defaults", args)]))
            }
            "add_argument_group" | "add_mutually_exclusive_group" => Ok(parser.clone()),
            "parse_args" | "parse_known_args" => {
                let (namespace, mut unused) =
                    (self.heap.add(Shape::Instance(None)), self.surroundings.settings.clone());
                let options = self.items(options)?;
                let defaults: IndexMap<Name, Value> = options
                    .iter()
                    .filter_map(|it| it.as_record("defaults"))
                    .flat_map(|args| args.keywords.clone())
                    .collect();
                for option in options {
                    let Some(written) = option.as_record("option") else { continue };
                    let flags = written.positional.iter().filter_map(Value::as_text).collect_vec();
                    let flag = flags
                        .iter()
                        .find(|flag| flag.starts_with("--"))
                        .or(flags.first())
                        .map(|flag| flag.trim_start_matches('-').replace('-', "_"));
                    let name = written
                        .keywords
                        .get("dest")
                        .and_then(Value::as_text)
                        .map(|dest| dest.to_string())
                        .or(flag)
                        .unwrap_or_default();
                    let mut written = written.clone();
                    written.keywords.extend(defaults.get(&*name).map(|default| ("default".into(), default.clone())));
                    let value = or_unknown(self.option_value(&name, &written, &mut unused))?;
                    self.heap.change(namespace).entries.entry(name.into()).or_insert(value.also_from(&option));
                }
                defaults
                    .into_iter()
                    .for_each(|(name, value)| _ = self.heap.change(namespace).entries.entry(name).or_insert(value));
                let (namespace, rest) = (Kind::Object(namespace).into(), self.given_words(unused));
                Ok(if name == "parse_args" { namespace } else { Value::tuple([namespace, rest]) })
            }
            _ => {
                let reason = self.reason(format!("`{name}` of a parser is not evaluated"));
                self.heap.forget(options, &reason);
                Err(Exit::Unknown(reason))
            }
        }
    }

    fn given_words(&mut self, words: Vec<String>) -> Value {
        self.list(words.iter().map(|word| Value::text(word).set_at(Origin::Option("--set"))).collect())
    }

    fn option_value(&mut self, name: &str, option: &Arguments, unused: &mut Vec<String>) -> Eval {
        let action = option.keywords.get("action").and_then(Value::as_text).map_or("store", |action| action);
        let is_list = option.keywords.contains_key("nargs") || action == "append";
        let given = unused.iter().position(|setting| setting.split_once('=').is_some_and(|(key, _)| key == name));
        self.options_given.extend(given.map(|_| name.to_owned()));
        let value = match (given, &self.surroundings.file) {
            _ if takes_settings(name) && is_list => return Ok(self.given_words(std::mem::take(unused))),
            (Some(at), _) if action == "store" && !is_list => {
                Value::text(&unused.remove(at)[name.len() + 1..]).set_at(Origin::Option("--set"))
            }
            (Some(at), _) if matches!(action, "store_true" | "store_false") => {
                Value::from(unused.remove(at)[name.len() + 1..].eq_ignore_ascii_case("true"))
                    .set_at(Origin::Option("--set"))
            }
            (_, Some(file)) if (is_config_option(name) || asks_for_file(option)) && !is_list => Value::text(file),
            _ if let Some(default) = option.keywords.get("default") => default.clone(),
            _ if matches!(action, "store_true" | "store_false") => (action == "store_false").into(),
            _ if option.is_on("required") || option.at(0).as_text().is_none_or(|flag| !flag.starts_with('-')) => {
                return self.unknown(format!("the command line must give `{name}`"));
            }
            _ => Value::NONE,
        };
        match option.keywords.get("type").filter(|_| value.as_text().is_some()) {
            Some(convert) => self.call(convert, Arguments::of([value])),
            None => Ok(value),
        }
    }
}
