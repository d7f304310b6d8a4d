//! Views to Markdown, through Handlebars templates.

use crate::markdown::{Fences, without_controls};
use crate::prelude::*;
use crate::settings;
use crate::source::Project;
use crate::spelling::closest;
use handlebars::{Context, Handlebars, Template, TemplateError};
use std::sync::LazyLock;

macro_rules! templates {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("../../templates/", $name, ".hbs")))),*] };
}

const BUILT_IN: &[(&str, &str)] = &templates![
    "page",
    "overview",
    "architecture",
    "classes",
    "functions",
    "configuration",
    "usage",
    "performance",
    "testing",
    "related",
    "entry",
    "list",
    "table",
    "example",
    "config-reference",
    "sharding-report",
    "index",
    "folder",
    "group",
    "contents",
    "llms",
    "prompt",
];

/// Raise this with a release that words pages differently though no template changed: it names the cause to users.
const WORDING_REVISION: u32 = 6;

/// Compiled on first use, since most checks render nothing.
static BUILT_IN_REGISTRY: LazyLock<Result<Handlebars>> = LazyLock::new(|| compile(&Overrides::new()));

pub struct Renderer {
    /// None if the project replaces no template.
    own_registry: Option<Handlebars<'static>>,
    /// A hash of the templates and the wording revision.
    pub layout: String,
    /// The same in full.
    pub templates_hash: [u8; 32],
    /// The paths of the templates that the project replaces.
    pub overridden: Vec<String>,
}

impl Renderer {
    pub fn new(project: &Project) -> Result<Renderer> {
        let folder = project.settings.templates.as_deref();
        let overrides = folder.map_or(Ok(Overrides::new()), |folder| read_overrides(project, folder))?;
        let mut hasher = blake3::Hasher::new();
        hasher.update(&WORDING_REVISION.to_le_bytes());
        // The prompt is on no page.
        for (_, _, text) in templates(&overrides).filter(|(name, ..)| *name != "prompt") {
            hasher.update(text.as_bytes());
        }
        Ok(Renderer {
            own_registry: (!overrides.is_empty()).then(|| compile(&overrides)).transpose()?,
            layout: hasher.finalize().to_hex()[..6].to_owned(),
            templates_hash: hasher.finalize().into(),
            overridden: overrides.into_values().map(|(path, _)| path).collect(),
        })
    }

    pub fn render(&self, template: &str, view: &impl Serialize) -> Result<String> {
        self.render_value(template, serde_json::to_value(view)?)
    }

    pub fn render_value(&self, template: &str, view: serde_json::Value) -> Result<String> {
        let context = Context::from(view);
        let built_in = || BUILT_IN_REGISTRY.as_ref().map_err(|error| anyhow!("{error}"));
        let registry = self.own_registry.as_ref().map_or_else(built_in, Ok)?;
        let text = registry.render_with_context(template, &context).map_err(|error| {
            let name = error.template_name.as_deref().unwrap_or(template);
            let path = self.overridden.iter().find(|path| paths::stem(path) == name).map_or(name, String::as_str);
            let line = prefixed(":", error.line_no);
            anyhow!("{path}{line}: {}; docs/pages.md lists the variables of each template", error.reason())
        })?;
        Ok(tidy(&without_controls(&text)))
    }
}

/// By template name: the file's path and text.
type Overrides = BTreeMap<String, (String, String)>;

/// The name, origin and text of each template.
fn templates(overrides: &Overrides) -> impl Iterator<Item = (&'static str, &str, String)> {
    BUILT_IN.iter().map(|&(name, built_in)| {
        let (path, text) = overrides.get(name).map_or((name, built_in), |(path, text)| (path, text));
        (name, path, text.replace("\r\n", "\n"))
    })
}

fn compile(overrides: &Overrides) -> Result<Handlebars<'static>> {
    let mut registry = Handlebars::new();
    registry.set_strict_mode(true);
    registry.set_prevent_indent(true);
    registry.register_escape_fn(handlebars::no_escape);
    let is_partial =
        |name: &str| BUILT_IN.iter().any(|(_, text)| text.lines().filter_map(partial_in).any(|it| it.0 == name));
    for (name, path, text) in templates(overrides).filter(|(name, ..)| !overrides.is_empty() || !is_partial(name)) {
        let registered = match overrides.is_empty() {
            true => compile_built_in(name, &text).map(|template| registry.register_template(name, template)),
            false => registry.register_template_string(name, &text),
        };
        registered.map_err(|error| {
            let line = error.pos().map(|(line, _)| format!(":{line}")).unwrap_or_default();
            anyhow!("{path}{line}: is not a valid Handlebars template: {}", error.reason())
        })?;
    }
    Ok(registry)
}

/// Handlebars takes time in the square of a template's length, so each section of the page is compiled alone.
fn compile_built_in(name: &str, text: &str) -> Result<Template, TemplateError> {
    let mut template = Template::new();
    for section in if name == "page" { text.split_inclusive("\n\n## ").collect() } else { vec![text] } {
        let mut compiled = Template::compile(&with_partials(section))?;
        template.elements.append(&mut compiled.elements);
        template.mapping.append(&mut compiled.mapping);
    }
    template.name = Some(name.to_owned());
    Ok(template)
}

/// A built-in template with the text of its partials in their place, since Handlebars copies the data for each partial.
fn with_partials(template: &str) -> String {
    let expanded = |line: &str| {
        let (name, data) = partial_in(line)?;
        let text = with_partials(BUILT_IN.iter().find(|(known, _)| *known == name)?.1);
        Some(data.map_or(text.clone(), |data| format!("{{{{#with {data}}}}}\n{text}{{{{/with}}}}\n")))
    };
    whole_lines(template).map(|line| expanded(line.trim_end()).unwrap_or_else(|| line.to_owned())).collect()
}

/// The name and the data of the partial that a line consists of.
fn partial_in(line: &str) -> Option<(&str, Option<&str>)> {
    let mut words = line.strip_prefix("{{> ")?.strip_suffix("}}")?.split(' ');
    Some((words.next()?, words.next()))
}

fn read_overrides(project: &Project, folder: &str) -> Result<Overrides> {
    let unreadable = || format!("{}: the `templates` folder `{folder}` cannot be read", settings::FILE_NAME);
    let entries = project.root.join(folder).read_dir().with_context(unreadable)?;
    let mut overrides = BTreeMap::new();
    for entry in entries {
        let entry = entry?;
        let file_name = entry.file_name().to_string_lossy().into_owned();
        let Some(name) = file_name.strip_suffix(".hbs") else { continue };
        let path = format!("{folder}/{file_name}");
        let names = || BUILT_IN.iter().map(|(name, _)| *name);
        if names().all(|known| known != name) {
            let advice = closest(name, names()).map(|known| format!("did you mean {known}.hbs?"));
            let advice = advice.unwrap_or_else(|| format!("the templates are {}", names().join(", ")));
            bail!("{path}: replaces no template; {advice}");
        } else if !project.holds(&entry.path()) {
            bail!("{path}: is a link that leads out of the root; replace it with a file");
        }
        let bytes = std::fs::read(entry.path()).with_context(|| format!("{path}: cannot be read"))?;
        overrides.insert(name.to_owned(), (path, crate::analyze::decode_text(&bytes)));
    }
    refuse_cycles(&overrides)?;
    Ok(overrides)
}

/// Handlebars would recurse until the stack ends.
fn refuse_cycles(overrides: &Overrides) -> Result<()> {
    let included = |name: &str| -> Vec<&'static str> {
        let text = templates(overrides).find(|(known, ..)| *known == name).map(|(.., text)| text).unwrap_or_default();
        let tags = text.split("{{").skip(1).filter_map(|tag| tag.trim_start_matches(['~', '#', ' ']).strip_prefix('>'));
        let names: Vec<&str> = tags
            .filter_map(|tag| tag.split(|c: char| !c.is_alphanumeric() && c != '-').find(|word| !word.is_empty()))
            .collect();
        BUILT_IN.iter().map(|(known, _)| *known).filter(|known| names.contains(known)).collect()
    };
    for (name, (path, _)) in overrides {
        let mut reached = included(name);
        for _ in BUILT_IN {
            reached =
                reached.iter().copied().chain(reached.iter().flat_map(|next| included(next))).unique().collect_vec();
        }
        if reached.contains(&name.as_str()) {
            bail!("{path}: includes itself, directly or through other templates; remove that partial");
        }
    }
    Ok(())
}

/// Lets templates be generous with blank lines: outside code, runs of them become one. No line ends in a space.
pub fn tidy(text: &str) -> String {
    let mut tidied = String::with_capacity(text.len());
    let mut fences = Fences::default();
    for line in whole_lines(text).map(str::trim_end) {
        let is_code = fences.is_code(line);
        if is_code || !line.is_empty() || !(tidied.is_empty() || tidied.ends_with("\n\n")) {
            tidied.extend([line, "\n"]);
        }
    }
    tidied.truncate(tidied.trim_end().len());
    tidied + "\n"
}
