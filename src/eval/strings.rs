//! The methods of `str`.

use super::*;

/// All that Python has, so that any other name is an error.
pub const METHODS: &str = "capitalize casefold center count encode endswith expandtabs find format format_map index isalnum \
    isalpha isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust lower \
    lstrip maketrans partition removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip split \
    splitlines startswith strip swapcase title translate upper zfill";

impl Interpreter<'_> {
    pub(super) fn string_method(&mut self, receiver: &Value, name: &str, args: Arguments) -> Eval {
        let text = self.text(receiver)?;
        self.spend(text.len() / 8)?;
        let given = |this: &Self, at: usize| {
            args.positional.get(at).filter(|it| !it.is_none()).map(|it| this.text(it)).transpose()
        };
        let part = |text: &str| receiver.converted(Kind::Text(text.into()));
        let is_all = |test: fn(char) -> bool| Value::from(!text.is_empty() && text.chars().all(test));
        Ok(match (name, args.positional.len()) {
            ("lower" | "casefold", 0) => part(&text.to_lowercase()),
            ("upper", 0) => part(&text.to_uppercase()),
            ("strip" | "lstrip" | "rstrip", _) => {
                let set = given(self, 0)?;
                let is_cut = |c: char| set.as_ref().map_or(c.is_whitespace(), |set| set.contains(c));
                let rest = if name == "rstrip" { &text } else { text.trim_start_matches(is_cut) };
                part(if name == "lstrip" { rest } else { rest.trim_end_matches(is_cut) })
            }
            ("startswith" | "endswith", 1) => {
                let options =
                    if let Kind::Tuple(options) = &args.at(0).kind { options.to_vec() } else { vec![args.at(0)] };
                let fits =
                    |end: Name| if name == "startswith" { text.starts_with(&*end) } else { text.ends_with(&*end) };
                branches::any(options.iter().map(|option| self.text(option).map(fits)))?.into()
            }
            ("removeprefix", 1) => part(text.strip_prefix(&*self.text(&args.at(0))?).unwrap_or(&text)),
            ("removesuffix", 1) => part(text.strip_suffix(&*self.text(&args.at(0))?).unwrap_or(&text)),
            ("replace", 2 | 3) => {
                let count = args.get(2, "count").map_or(Ok(-1), |count| self.int(count))?;
                let (old, new) = (self.text(&args.at(0))?, self.text(&args.at(1))?);
                self.check_length(text.len() + text.matches(&*old).count() * new.len())?;
                part(&text.replacen(&*old, &new, usize::try_from(count).unwrap_or(usize::MAX)))
            }
            ("split" | "rsplit", _) => {
                let most = args.get(1, "maxsplit").map_or(Ok(-1), |most| self.int(most))?;
                let count = usize::try_from(most).map_or(usize::MAX, |most| most + 1);
                let parts = match args.get(0, "sep").filter(|it| !it.is_none()).map(|it| self.text(it)).transpose()? {
                    None if most < 0 => text.split_whitespace().map(part).collect(),
                    Some(separator) if name == "split" && !separator.is_empty() => {
                        text.splitn(count, &*separator).map(part).collect()
                    }
                    Some(separator) if !separator.is_empty() => {
                        text.rsplitn(count, &*separator).map(part).collect_vec().into_iter().rev().collect()
                    }
                    _ => return self.unknown("this `split` is not evaluated"),
                };
                self.list(parts).also_from(receiver)
            }
            ("splitlines", 0) => self.list(text.lines().map(part).collect()),
            ("partition" | "rpartition", 1) => {
                let separator = self.text(&args.at(0))?;
                let halves =
                    if name == "partition" { text.split_once(&*separator) } else { text.rsplit_once(&*separator) };
                let whole = if name == "partition" { [&*text, "", ""] } else { ["", "", &*text] };
                Value::tuple(halves.map_or(whole, |(before, after)| [before, &separator, after]).map(part))
            }
            ("join", 1) => {
                let items = match self.frame.is_in_message {
                    true => self.items(&args.at(0))?,
                    false => self.ordered_items(&args.at(0))?,
                };
                let texts: Vec<Name> = items.iter().map(|item| self.text(item)).try_collect()?;
                self.check_length(texts.iter().map(|item| item.len() + text.len()).sum())?;
                items.iter().fold(Value::text(texts.join(&text)), Value::also_from)
            }
            ("format", _) => {
                args.positional.iter().fold(Value::text(self.brace_format(&text, &args)?), Value::also_from)
            }
            ("count", 1) => Value::int(text.matches(&*self.text(&args.at(0))?).count() as i64),
            ("find", 1) => {
                Value::int(text.find(&*self.text(&args.at(0))?).map_or(-1, |at| text[..at].chars().count() as i64))
            }
            ("isdigit" | "isdecimal" | "isnumeric", 0) if text.is_ascii() => is_all(|c| c.is_ascii_digit()),
            ("isalpha", 0) => is_all(char::is_alphabetic),
            ("isalnum", 0) => is_all(char::is_alphanumeric),
            ("isspace", 0) => is_all(char::is_whitespace),
            ("isupper", 0) => (text.chars().any(char::is_uppercase) && !text.chars().any(char::is_lowercase)).into(),
            ("islower", 0) => (text.chars().any(char::is_lowercase) && !text.chars().any(char::is_uppercase)).into(),
            _ => return self.unknown(format!("`str.{name}` is not evaluated")),
        })
    }
}
