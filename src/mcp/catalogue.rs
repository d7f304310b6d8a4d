//! The tools as an assistant sees them.

use crate::prelude::*;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::json;

/// A call of a tool that is no command, with its arguments checked.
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

/// A name, a JSON type and a description.
type Parameter = (&'static str, &'static str, &'static str);

const CONFIG_OPTIONS: [Parameter; 5] = [
    ("config", "string", "The configuration file; the repository's base configuration if not given"),
    ("set", "array", "Settings as on the project's own command line, such as `model_name=large`"),
    ("env", "array", "Environment variables, each as NAME=VALUE"),
    ("devices", "integer", "The number of devices, over all slices"),
    ("slices", "integer", "The number of slices that the devices form"),
];
const CONTINUATION: [Parameter; 2] = [
    ("offset", "integer", "Where to go on, as an earlier answer to the same call said"),
    ("max_bytes", "integer", "For a longer answer, up to 16000"),
];

pub fn is_read_only(tool: &str) -> bool {
    !matches!(tool, "generate" | "add_note")
}

fn with_config_options(name: &'static str, description: &'static str, required: usize, own: &[Parameter]) -> Tool {
    tool(name, description, required, &[own, &CONFIG_OPTIONS].concat())
}

/// The first `required` of the parameters must be given.
fn tool(name: &'static str, description: &'static str, required: usize, parameters: &[Parameter]) -> Tool {
    let is_read_only = is_read_only(name);
    let continuation = CONTINUATION.into_iter().filter(|_| is_read_only);
    let property = |(name, kind, description): (&str, &str, &str)| {
        let mut schema = json!({"type": kind, "description": description});
        if kind == "array" {
            schema["items"] = json!({"type": "string"});
        }
        (name.to_owned(), schema)
    };
    let properties: JsonObject = parameters.iter().copied().chain(continuation).map(property).collect();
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
        with_config_options(
            "path",
            "How a run gets from one place to another: a shortest chain of calls at path:line, with each step's condition. \
             With settings, only calls that can happen under them.",
            2,
            &[
                ("from", "string", "A function or class, or a file to run as a script"),
                ("to", "string", "A function, a class or a file"),
            ],
        ),
        with_config_options(
            "config",
            "The values that the program would see under given settings, and the lines that decide each.",
            0,
            &[
                ("keys", "array", "Dotted keys, or groups of them; all if not given"),
                ("against", "string", "Only the keys whose values differ from those under this file"),
                ("lint", "boolean", "Instead of values: unread and undeclared keys, and invalid or unhandled values"),
            ],
        ),
        with_config_options(
            "reach",
            "The code that given settings switch off, and why, of all that can run from an entry point.",
            1,
            &[
                ("entry", "string", "A function or class, or a file to run as a script"),
                ("live", "boolean", "Also list what can run"),
            ],
        ),
        tool(
            "impact",
            "What a change can affect: callers, entry points, configurations, pages and the tests to run, each with why. \
             With no argument, the uncommitted work.",
            0,
            &[
                ("symbol", "string", "Suppose that this function, class, module or configuration key changed"),
                ("range", "string", "OLD..NEW or OLD...NEW; OLD alone is compared with the working tree"),
                ("tests", "boolean", "Only the test files to run, which is quicker"),
            ],
        ),
        tool(
            "diff",
            "What changed in the public API and the configuration, breaking changes first. With no argument, the uncommitted work.",
            0,
            &[
                ("range", "string", "OLD..NEW or OLD...NEW; OLD alone means OLD..HEAD"),
                ("working_tree", "boolean", "Compare OLD with uncommitted work"),
            ],
        ),
        with_config_options(
            "sharding",
            "For JAX. With `names`: their PartitionSpec, and the rules that won. With only `devices`: the shape of the mesh. \
             With neither: names without a rule, and rules that never apply.",
            0,
            &[
                ("names", "array", "A logical axis name for each dimension; `None` is an unnamed one"),
                ("shape", "array", "The array's size in each dimension, as a number or a key; needs `devices`"),
                ("dtype", "string", "For the bytes on each device; float32 if not given"),
                ("nnx", "boolean", "Go by the rules as NNX does for a variable"),
                ("action", "string", "`resolve`, `mesh` or `lint`, if the other arguments do not tell"),
            ],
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
