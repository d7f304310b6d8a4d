//! From a call of a tool to its answer.

use super::abridge::{Layout, abridged};
use super::catalogue::{Call, is_read_only};
use super::command_line::{COMMANDS, RunCommand, command_line};
use super::pages;
use super::session::{self, Session};
use crate::prelude::*;
use crate::query::{self, Answer, Subject};
use rmcp::model::JsonObject;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

/// About 1,000 tokens.
const USUAL_BYTES: usize = 4_000;
/// Most pages of ordinary modules fit.
const USUAL_PAGE_BYTES: usize = 8_000;
const BYTE_LIMITS: (usize, usize) = (1_000, 16_000);

pub struct Tools {
    pub root: PathBuf,
    pub uses_cache: bool,
    pub run_command: RunCommand,
    pub session: Mutex<Option<Session>>,
}

fn take_number(arguments: &mut JsonObject, name: &str) -> Result<Option<usize>> {
    let number = arguments.remove(name).map(serde_json::from_value).transpose();
    number.with_context(|| format!("`{name}` must be a whole number"))
}

fn parse(tool: &str, mut arguments: JsonObject) -> Result<Call> {
    arguments.insert("tool".to_owned(), tool.into());
    serde_json::from_value(arguments.into()).with_context(|| format!("`{tool}` cannot be called so"))
}

impl Tools {
    pub fn call(&self, tool: &str, mut arguments: JsonObject) -> Result<String> {
        arguments.retain(|_, value| !value.is_null());
        let (layout, usual) =
            if tool == "page" { (Layout::Prose, USUAL_PAGE_BYTES) } else { (Layout::Lists, USUAL_BYTES) };
        let offset = take_number(&mut arguments, "offset")?.unwrap_or(0);
        let limit = take_number(&mut arguments, "max_bytes")?.unwrap_or(usual).clamp(BYTE_LIMITS.0, BYTE_LIMITS.1);
        if !is_read_only(tool) {
            return self.write(parse(tool, arguments)?);
        }
        match self.read(tool, arguments, offset > 0) {
            Ok(text) => Ok(abridged(&text, layout, offset, limit)),
            Err(error) => Err(anyhow!(abridged(&format!("{error:#}"), layout, offset, limit))),
        }
    }

    fn write(&self, call: Call) -> Result<String> {
        let workspace = session::open(&self.root, self.uses_cache)?;
        match call {
            Call::Generate { paths, with } => pages::generate(&workspace, &paths, &with.unwrap_or_default()),
            Call::AddNote { path, text, heading, accept_flags } => {
                pages::add_note(workspace, &path, &text, heading.as_deref(), accept_flags == Some(true))
            }
            _ => bail!("this tool writes nothing"),
        }
    }

    fn read(&self, tool: &str, arguments: JsonObject, is_continued: bool) -> Result<String> {
        let mut kept = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        kept.take_if(|session| session.watch.has_changed());
        let session = match &mut *kept {
            Some(session) => session,
            None => kept.insert(Session::new(&self.root, self.uses_cache)?),
        };
        // Commits, and files that git ignores, can change without the watch seeing it.
        let is_about_commits =
            matches!(tool, "diff" | "stale") || (tool == "impact" && !arguments.contains_key("symbol"));
        let mut named = ["config", "against"].into_iter().filter_map(|name| arguments.get(name));
        let is_watched =
            named.all(|file| file.as_str().is_some_and(|it| session.workspace.inventory.get(it).is_some()));
        let question = format!("{tool} {}", serde_json::to_string(&arguments)?);
        session.answer(question, is_continued || (is_watched && !is_about_commits), |session| {
            let workspace = &session.workspace;
            match COMMANDS.contains(&tool) {
                true => (self.run_command)(workspace, &command_line(workspace, tool, arguments)?)?.into_answer(),
                false => look_up(session, parse(tool, arguments)?),
            }
        })
    }
}

fn look_up(session: &Session, call: Call) -> Result<String> {
    let is_key = |subject: Subject| matches!(subject, Subject::Key { .. } | Subject::Feature { .. });
    match call {
        Call::Search { query, limit } => Ok(search(session, &query, limit.unwrap_or(10))),
        Call::Show { name } => Ok(show(session, &name, |_| true)?.to_string()),
        Call::ConfigKey { key } => Ok(show(session, &key, is_key)?.to_string()),
        Call::Callers { name } => {
            let mut answer = show(session, &name, |subject| !is_key(subject))?;
            if let Answer::One(found) = &mut answer {
                (found.signature, found.doc, found.members, found.raises, found.unresolved_calls) = Default::default();
            }
            Ok(answer.to_string())
        }
        Call::Page { path, section } => {
            let section = section.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            pages::page(&session.workspace, &path, section)
        }
        Call::Stale {} => pages::stale(&session.workspace),
        Call::Generate { .. } | Call::AddNote { .. } => bail!("this tool writes"),
    }
}

fn search(session: &Session, words: &str, limit: usize) -> String {
    let found = session.search_index().search(words);
    let rest = (found.len() > limit).then(|| format!("[{} more match less well; raise `limit`.]", found.len() - limit));
    non_empty(found.iter().take(limit).map(ToString::to_string).chain(rest).join("\n"))
        .unwrap_or_else(|| format!("Nothing matches `{words}`."))
}

fn show(session: &Session, name: &str, is_wanted: impl Fn(Subject) -> bool) -> Result<Answer> {
    match session.workspace.query(|_| false, |scope| query::show(scope, name, is_wanted)) {
        unknown @ Answer::Unknown(..) => bail!("{unknown}"),
        answer => Ok(answer),
    }
}
