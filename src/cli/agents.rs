//! What `init --agents` writes for coding assistants. It only ever adds to a file.

use crate::prelude::*;
use crate::source::Project;
use crate::store;
use serde_json::value::RawValue;

const SERVERS: &str = ".mcp.json";
const GUIDE: &str = "AGENTS.md";
const ENTRY: &str = r#""libdoc": { "type": "stdio", "command": "libdoc", "args": ["mcp"] }"#;
const ADVICE: &str = "## libdoc

`libdoc mcp` answers from the code as it is now, with the lines that show it. Each tool below is also a `libdoc` command.

- `search` and `show` find a symbol or a configuration key, with its users.
- `path` says how a run gets somewhere, `config` what a setting is and why, and `reach` what settings switch off.
- Before you finish, `impact` says what your change can break and which tests to run.
- The pages in `OUTPUT/` are generated: run `libdoc update`, and never edit one outside a `<!-- libdoc:note -->` block.
";

/// A file, and its text with libdoc's part added. None if it has that already.
pub struct Addition {
    pub name: &'static str,
    path: std::path::PathBuf,
    text: Option<String>,
}

/// Reads both files, so that a fault in either stops the command before it writes anything.
pub fn additions(project: &Project) -> Result<Vec<Addition>> {
    let addition = |name: &'static str| {
        // AGENTS.md is often a link to another assistant's file.
        let path = paths::real_path(&project.root.join(name));
        ensure!(
            project.holds(&path) && !path.is_symlink(),
            "{name}: is a link that leads nowhere, or out of the root; replace it with a file"
        );
        let bytes = store::read_if_present(&path).map_err(|error| anyhow!("{name}: {}", store::read_fault(&error)))?;
        let old = String::from_utf8(bytes.unwrap_or_default()).ok().filter(|text| !text.contains('\0'));
        let old =
            old.with_context(|| format!("{name}: is not UTF-8, so nothing can be added to it; save it as UTF-8"))?;
        let insertion = if name == SERVERS { server_entry(&old)? } else { advice(&old, &project.settings.output) };
        let line_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
        let text = insertion.map(|(at, new)| [&old[..at], &new.replace('\n', line_end), &old[at..]].concat());
        Ok(Addition { name, path, text })
    };
    [SERVERS, GUIDE].into_iter().map(addition).collect()
}

impl Addition {
    /// False if there was nothing to add.
    pub fn write(&self) -> Result<bool> {
        let Some(text) = &self.text else { return Ok(false) };
        // The settings of other servers may hold secrets, and so be readable only by their owner.
        let permissions = self.path.metadata().map(|metadata| metadata.permissions());
        store::write_atomically(&self.path, text.as_bytes())
            .and_then(|()| permissions.map_or(Ok(()), |old| std::fs::set_permissions(&self.path, old)))
            .with_context(|| format!("{}: cannot be written; check its permissions", self.name))?;
        Ok(true)
    }
}

/// Where to insert what.
fn advice(old: &str, output: &str) -> Option<(usize, String)> {
    let line_ends = old[old.trim_end().len()..].matches('\n').count();
    let gap = "\n".repeat(if old.trim().is_empty() { 0 } else { 2usize.saturating_sub(line_ends) });
    let is_there = old.contains("libdoc mcp") || old.lines().any(|line| line.trim_end() == "## libdoc");
    (!is_there).then(|| (old.len(), gap + &ADVICE.replace("OUTPUT", output)))
}

/// Where to insert what. Inserting keeps the order and the layout of the other entries.
fn server_entry(old: &str) -> Result<Option<(usize, String)>> {
    let whole = old.trim_start_matches('\u{feff}').trim();
    if whole.is_empty() {
        return Ok(Some((old.len(), format!("{{\n  \"mcpServers\": {{\n    {ENTRY}\n  }}\n}}\n"))));
    }
    let members = |object| {
        serde_json::from_str::<BTreeMap<String, &RawValue>>(object).map_err(|error| {
            anyhow!("{SERVERS}: is not a JSON object of servers ({error}); mend it, or add this to `mcpServers` yourself: {ENTRY}")
        })
    };
    let is_libdoc = |(name, server): (&String, &&RawValue)| {
        name == "libdoc" || (server.get().contains("libdoc\"") && server.get().contains("\"mcp\""))
    };
    let (object, new) = match members(whole)?.get("mcpServers") {
        Some(servers) if members(servers.get())?.iter().any(is_libdoc) => return Ok(None),
        Some(servers) => (servers.get(), format!("\n    {ENTRY}")),
        None => (whole, format!("\n  \"mcpServers\": {{\n    {ENTRY}\n  }}")),
    };
    let after_brace = object.as_ptr() as usize - old.as_ptr() as usize + 1;
    Ok(Some((after_brace, new + if members(object)?.is_empty() { "\n" } else { "," })))
}
