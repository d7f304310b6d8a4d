//! The tools as an assistant sees them.

use crate::prelude::*;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::json;

/// A call, with its arguments checked.
#[derive(Deserialize)]
#[serde(tag = "tool", rename_all = "snake_case", deny_unknown_fields)]
pub enum Call {
    Search { query: String, limit: Option<usize> },
    Show { name: String },
    Callers { name: String },
    ConfigKey { key: String },
    Page { path: String, section: Option<serde_json::Value> },
    Stale {},
    Generate { paths: Vec<String>, with: Option<Vec<String>> },
    AddNote { path: String, text: String, heading: Option<String>, accept_flags: Option<bool> },
}

const NAME: &str = "As `add`, `Cart.add`, `shop.cart.Cart.add`, `Type::method` or `src/shop/cart.py:Cart.add`";
const PATH: &str = "A source file, from the root of the repository";

/// Each parameter is a name, a JSON type and a description. The first `required` of them must be given.
fn tool(name: &'static str, description: &'static str, required: usize, parameters: &[(&str, &str, &str)]) -> Tool {
    let is_read_only = !matches!(name, "generate" | "add_note");
    let offset = is_read_only.then_some(("offset", "integer", "Where to go on, if an earlier answer was cut"));
    let property = |(name, kind, description): (&str, &str, &str)| {
        let mut schema = json!({"type": kind, "description": description});
        if kind == "array" {
            schema["items"] = json!({"type": "string"});
        }
        (name.to_owned(), schema)
    };
    let properties: JsonObject = parameters.iter().copied().chain(offset).map(property).collect();
    let required: Vec<&str> = parameters[..required].iter().map(|(name, ..)| *name).collect();
    let schema = [("type", json!("object")), ("properties", properties.into()), ("required", json!(required))];
    let schema: JsonObject = schema.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    Tool::new(name, description, schema)
        .with_annotations(ToolAnnotations::new().read_only(is_read_only).destructive(false).open_world(false))
}

pub fn tools() -> Vec<Tool> {
    vec![
        tool(
            "search",
            "Find modules, symbols, configuration keys and notes by name or by words. Forgives a typo.",
            1,
            &[
                ("query", "string", "A name, part of one, or a few words"),
                ("limit", "integer", "How many results; 10 if not given"),
            ],
        ),
        tool(
            "show",
            "One symbol, module or key: its signature, its docstring, and its users at path:line.",
            1,
            &[("name", "string", NAME)],
        ),
        tool(
            "callers",
            "Who calls, may call or otherwise uses a symbol, at path:line. A possible call says what it goes through.",
            1,
            &[("name", "string", NAME)],
        ),
        tool(
            "config_key",
            "A configuration key: its default, meaning and valid values, where it is read, and which files override it.",
            1,
            &[("key", "string", "The key, dotted if it is nested")],
        ),
        tool(
            "page",
            "The documentation page of a source as it would be now, notes included, or one part of it. Writes nothing.",
            1,
            &[
                ("path", "string", PATH),
                ("section", "string", "A section's number from 1 to 9, or a heading such as `Testing` or `Cart.add`"),
            ],
        ),
        tool("stale", "The pages that no longer match the code, with the reasons.", 0, &[]),
        tool(
            "generate",
            "Write or refresh the pages of sources. Notes on them are kept.",
            1,
            &[
                ("paths", "array", "Files, folders or globs"),
                ("with", "array", "Modules whose work with these the pages should also show"),
            ],
        ),
        tool(
            "add_note",
            "Add your own prose to a page, labelled as model-written. Paths, qualified names and keys in backticks are looked up \
             and linked, and code blocks must parse; otherwise the note is refused with the faults.",
            2,
            &[
                ("path", "string", PATH),
                ("text", "string", "Markdown"),
                ("heading", "string", "The symbol or section to put it under; the overview if not given"),
                ("accept_flags", "boolean", "After a refusal: store it all the same, with its faults flagged"),
            ],
        ),
    ]
}
