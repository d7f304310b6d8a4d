//! Command-line flags declared with argparse, absl or click.

use super::{FileId, Index};
use crate::model::*;

pub struct Flag {
    pub names: Vec<String>,
    pub expr: ExprId,
    pub is_required: bool,
    /// Takes no value.
    pub is_switch: bool,
    pub default: Option<String>,
    pub choices: Option<String>,
    pub help: Option<String>,
}

impl Index {
    pub fn flags(&self, file: FileId) -> Vec<Flag> {
        let module = self.module(file);
        let uses_argparse = module.imports.iter().any(|import| import.module == "argparse");
        let declared = module.calls.iter().filter_map(|call| {
            let method = module.last_name(call.callee)?;
            match self.external(file, call.callee) {
                Some(name) if name.starts_with("absl.flags.DEFINE_") => self.absl_flag(file, call, method),
                Some("click.option" | "click.argument") => listed_flag(module, call),
                name if method == "add_argument" && name.map_or(uses_argparse, |it| it.starts_with("argparse.")) => {
                    listed_flag(module, call)
                }
                _ => None,
            }
        });
        declared.collect()
    }

    fn absl_flag(&self, file: FileId, call: &Call, definer: &str) -> Option<Flag> {
        let module = self.module(file);
        let name = self.constant_text(file, module.arg(call, 0, "name")?)?;
        let has_choices = definer.contains("enum");
        let is_marked = module.calls.iter().any(|other| {
            module.last_name(other.callee).is_some_and(|it| it.starts_with("mark_flag") && it.ends_with("_as_required"))
                && module.subtree(other.expr).any(|it| module.plain_text(it) == Some(name))
        });
        Some(Flag {
            names: vec![format!("--{name}")],
            expr: call.expr,
            is_required: is_marked
                || module.keyword_arg(call, "required").is_some_and(|it| module.source(it) == "True"),
            is_switch: definer.contains("bool"),
            default: module.arg(call, 1, "default").map(|it| module.quote(it)),
            choices: module.arg(call, 2, "enum_values").filter(|_| has_choices).map(|it| module.quote(it)),
            help: module.arg(call, 2 + usize::from(has_choices), "help").and_then(|it| module.message(it)),
        })
    }
}

/// argparse and click both take the names first and the rest by keyword.
fn listed_flag(module: &Module, call: &Call) -> Option<Flag> {
    let mut names: Vec<String> =
        (0..).map_while(|position| module.plain_text(module.arg(call, position, "")?)).map(str::to_owned).collect();
    let is_positional = !names.first()?.starts_with('-');
    names.retain(|name| is_positional || name.starts_with('-'));
    let keyword = |name: &str| module.keyword_arg(call, name).map(|value| module.quote(value));
    let action = module.keyword_arg(call, "action").and_then(|it| module.plain_text(it)).unwrap_or_default();
    let implied = match action {
        "store_true" => Some("False".to_owned()),
        "store_false" => Some("True".to_owned()),
        _ => keyword("is_flag").filter(|it| it == "True").map(|_| "False".to_owned()),
    };
    let is_optional = keyword("nargs").is_some_and(|it| it.contains(['?', '*', '-']) || it.contains("REMAINDER"))
        || keyword("default").is_some();
    let click_choices = module
        .keyword_arg(call, "type")
        .and_then(|it| module.as_call(it))
        .filter(|it| module.last_name(it.callee) == Some("Choice"));
    Some(Flag {
        names,
        expr: call.expr,
        is_required: keyword("required").map_or(is_positional && !is_optional, |it| it == "True"),
        is_switch: implied.is_some(),
        default: keyword("default").or(implied),
        choices: keyword("choices").or_else(|| Some(module.quote(click_choices?.args.first()?.value))),
        help: module.keyword_arg(call, "help").and_then(|it| module.message(it)),
    })
}
