//! The tools that are commands: their arguments as a command line, and what the command printed.

use super::catalogue::tools;
use crate::library::Workspace;
use crate::prelude::*;
use rmcp::model::JsonObject;
use serde_json::Value;

pub const COMMANDS: [&str; 6] = ["path", "config", "reach", "impact", "diff", "sharding"];
/// The arguments that are given by position, in their order. All others are options of the same name.
const POSITIONAL: [&str; 6] = ["from", "to", "entry", "range", "keys", "names"];

pub type RunCommand = fn(&Workspace, &[String]) -> Result<Transcript>;

#[derive(Default)]
pub struct Transcript {
    /// Summaries, notes, warnings and errors.
    pub remarks: Vec<String>,
    pub results: Vec<String>,
    pub has_failed: bool,
}

impl Transcript {
    /// The remarks come first, where they are never cut off.
    pub fn into_answer(self) -> Result<String> {
        let text = non_empty(chain(self.remarks, self.results).join("\n")).unwrap_or("Nothing was found.".to_owned());
        if self.has_failed { Err(anyhow!(text)) } else { Ok(text) }
    }
}

/// A lone value may stand for a list, and an object for a list of `KEY=VALUE`.
fn words_of(value: &Value) -> Vec<String> {
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match value {
        Value::Array(items) => items.iter().map(|it| if it.is_null() { "None".to_owned() } else { word(it) }).collect(),
        Value::Object(entries) => entries.iter().map(|(key, value)| format!("{key}={}", word(value))).collect(),
        other => vec![word(other)],
    }
}

pub fn command_line(workspace: &Workspace, tool: &str, mut arguments: JsonObject) -> Result<Vec<String>> {
    let schema = tools().into_iter().find(|known| known.name == tool).unwrap_or_default().input_schema;
    let known =
        schema.get("properties").and_then(Value::as_object).into_iter().flat_map(JsonObject::keys).collect_vec();
    if let Some(name) = arguments.keys().find(|name| !known.contains(name)) {
        bail!("`{tool}` has no argument `{name}`; it takes {}", known.iter().join(", "));
    }
    let mut required = schema.get("required").into_iter().flat_map(words_of);
    if let Some(name) = required.find(|name| !arguments.contains_key(name)) {
        bail!("`{tool}` needs the argument `{name}`");
    }
    for file in ["config", "against"].into_iter().filter_map(|name| arguments.get(name)).flat_map(words_of) {
        let project = &workspace.project;
        ensure!(project.holds(&paths::real_path(&project.root.join(&file))), "{file}: is outside the root");
    }
    let mut words = vec![tool.to_owned()];
    match tool {
        "diff" if !arguments.contains_key("range") => _ = arguments.insert("working_tree".to_owned(), true.into()),
        "sharding" => {
            let usual = [("names", "resolve"), ("devices", "mesh")].into_iter().find(|it| arguments.contains_key(it.0));
            let action = arguments.remove("action").unwrap_or(usual.map_or("lint", |(_, action)| action).into());
            let action = action.as_str().filter(|action| matches!(*action, "resolve" | "mesh" | "lint"));
            words.push(action.context("`action` is `resolve`, `mesh` or `lint`")?.to_owned());
        }
        _ => {}
    }
    let positional = POSITIONAL.into_iter().filter_map(|name| arguments.remove(name)).collect_vec();
    for (name, value) in arguments {
        let option = format!("--{}", name.replace('_', "-"));
        match value {
            Value::Bool(is_set) => words.extend(is_set.then_some(option)),
            value => words.extend(words_of(&value).iter().map(|word| format!("{option}={word}"))),
        }
    }
    Ok(chain!(words, ["--".to_owned()], positional.iter().flat_map(words_of)).collect())
}
