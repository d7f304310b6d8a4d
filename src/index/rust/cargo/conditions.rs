use crate::model::*;
use crate::prelude::*;

/// What a package's code says about `cfg`, beyond the gates of each item.
#[derive(Debug, Default)]
pub struct Conditions {
    /// The gates that a macro puts on each item passed to it, by macro name with `!`.
    pub(super) of_macros: BTreeMap<String, Vec<String>>,
    /// The negations of the gates around each `compile_error!`.
    pub(super) for_compiling: Vec<String>,
}

impl Conditions {
    pub fn add(&mut self, module: &Module) {
        let has_one_rule = |symbol: &&Symbol| {
            symbol.item.as_ref().is_some_and(|item| item.form == Form::Macro && item.rules.len() == 1)
        };
        for wrapper in
            module.symbols.iter().filter(has_one_rule).filter(|symbol| module.slice(symbol.span).contains(":item"))
        {
            let text = module.without_comments(Span { start: wrapper.header.start, ..wrapper.span });
            let gates =
                text.split("#[cfg(").skip(1).filter_map(|rest| Some(format!("cfg({})", rest.split_once(")]")?.0)));
            self.of_macros.insert(format!("{}!", wrapper.short_name()), gates.collect());
        }
        let refusals = module.gates.iter().filter(|gate| module.slice(gate.span).starts_with("compile_error"));
        let of_features = refusals.filter(|gate| gate.condition.contains("feature"));
        self.for_compiling
            .extend(of_features.filter_map(|gate| Some(format!("not{}", gate.condition.strip_prefix("cfg")?))));
    }
}
