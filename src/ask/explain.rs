//! Asks a writer for notes, a few at a time. Each is stored as it arrives, so a run that is stopped can be resumed.

use super::prompt::Prompt;
use super::review::review;
use super::writer::Writer;
use crate::catalog::source_of;
use crate::index::FileId;
use crate::library::notes::note::Note;
use crate::library::notes::text::{PageText, Place};
use crate::library::writing::writer::PageWriter;
use crate::library::{Condition, Workspace};
use crate::model::Diagnostic;
use crate::prelude::*;
use crate::query;

pub enum Scope {
    /// Pages and a topic (empty for a general note). Each page gets a note unless it has an up-to-date one.
    Pages(Vec<String>, String),
    /// New text for every note whose code has changed.
    Outdated,
}

pub struct Limits {
    pub jobs: usize,
    /// The bytes of facts and source in a prompt.
    pub budget: usize,
}

#[derive(Default, Serialize)]
pub struct NotesReport {
    pub written: Vec<String>,
    pub up_to_date: Vec<String>,
    /// Reports notes that were stored with a flag, or that could not be replaced.
    pub warnings: Vec<Diagnostic>,
    pub failed: Vec<Diagnostic>,
}

struct Job<'w> {
    page: &'w str,
    file: FileId,
    place: Place,
    topic: String,
    replaced: Option<String>,
    prompt: Prompt,
}

/// A note's default place: the end of the overview's own text.
pub fn usual_place(page: &PageText) -> Place {
    page.chunks.iter().find(|chunk| chunk.place.section == 1).map(|chunk| chunk.place.clone()).unwrap_or_default()
}

fn plan<'w>(
    workspace: &'w Workspace,
    pages: &PageWriter,
    scope: &Scope,
    budget: usize,
    report: &mut NotesReport,
) -> Result<Vec<Job<'w>>> {
    let (mut jobs, index) = (Vec::new(), &pages.code.index);
    let is_wanted = |page: &String| !matches!(scope, Scope::Pages(pages, _) if !pages.contains(page));
    for (page, stored) in workspace.stored.pages.iter().filter(|(page, _)| is_wanted(page)) {
        let (Some(file), Condition::Intact(text)) =
            (source_of(page).and_then(|source| index.files.find(source)), stored.condition())
        else {
            continue;
        };
        let (path, code) = (workspace.stored.path_of(page), &index.module(file).code_hash);
        if !text.source_hash().is_some_and(|hash| index.module(file).has_source_hash(&hash)) {
            continue;
        }
        let Some(facts) = pages.print(page, &workspace.stored.paired(page))? else { continue };
        let facts = PageText::parse_generated(&facts.body).map_err(|problem| anyhow!(problem.message))?;
        let mut add = |place: Place, topic: &str, replaced: Option<&Note>| {
            let code = query::Scope { code: pages.code, pages: &pages.catalog.pages, output: &workspace.stored.shown };
            let prompt = Prompt::new(code, file, &facts, &place.heading, topic, budget);
            let replaced = replaced.map(|note| note.text.clone());
            jobs.push(Job { page, file, place, topic: topic.to_owned(), replaced, prompt });
        };
        let mut earlier: Vec<_> = text.notes.iter().filter_map(|note| Some((note, note.as_model_note()?))).collect();
        if let Scope::Pages(_, topic) = scope {
            earlier.retain(|(note, written)| written.topic == *topic && !note.place.heading.starts_with('`'));
            if earlier.is_empty() {
                add(usual_place(&text), topic, None);
            } else if earlier.iter().all(|(_, written)| written.code == *code) {
                report.up_to_date.push(path.clone());
            }
        }
        for (note, written) in earlier.into_iter().filter(|(_, written)| written.code != *code) {
            if written.is_edited || note.is_displaced {
                let cause = if written.is_edited { "was edited by hand" } else { "stood under a heading that is gone" };
                let message = format!("an outdated model-written note {cause}, so it is kept; edit or delete it");
                report.warnings.push(Diagnostic::new(&path, message));
            } else {
                add(note.place.clone(), &written.topic, Some(note));
            }
        }
    }
    Ok(jobs)
}

/// Writes the notes. The pages must be fresh, and `workspace` unlocked, since a writer may run libdoc itself.
pub fn explain(workspace: &Workspace, writer: &Writer, scope: &Scope, limits: &Limits) -> Result<NotesReport> {
    let (mut report, code) = (NotesReport::default(), workspace.codebase(|_| false));
    let pages = PageWriter::new(workspace, &code, workspace.stored.page_set());
    // A committed page leaves facts out to stay short.
    let whole_pages = PageWriter::new(workspace, &code, workspace.stored.page_set()).for_display();
    let jobs = plan(workspace, &whole_pages, scope, limits.budget, &mut report)?;
    let Workspace { stored, inventory, renderer, progress, project, .. } = workspace;
    let (index, root) = (&code.index, &project.root);
    let write = |mut job: Job| -> Result<Vec<String>> {
        let attempt = |prompt: &Prompt| {
            let answer = writer.ask(renderer.render("prompt", prompt)?)?;
            anyhow::Ok(review(&pages, inventory, job.file, &answer))
        };
        let mut reviewed = attempt(&job.prompt)?;
        if !reviewed.faults.is_empty() {
            job.prompt.faults.clone_from(&reviewed.faults);
            reviewed = attempt(&job.prompt)?;
        }
        ensure!(!reviewed.is_empty, "the writer's answer held nothing that could be stored; try another model");
        let note = Note::by_model(job.place, &index.module(job.file).code_hash, &job.topic, &reviewed.markdown);
        stored.put_note(root, job.page, note, job.replaced.as_deref()).map_err(|problem| anyhow!(problem.message))?;
        Ok(reviewed.faults)
    };
    progress.begin("Explaining", jobs.len());
    let threads = rayon::ThreadPoolBuilder::new().num_threads(limits.jobs).stack_size(STACK_SIZE).build()?;
    let run = |job: Job| {
        let (path, outcome) = (stored.path_of(job.page), write(job));
        progress.finish_one(&path);
        (path, outcome)
    };
    let mut outcomes: Vec<_> = threads.install(|| jobs.into_iter().par_bridge().map(run).collect());
    outcomes.sort_by(|a, b| a.0.cmp(&b.0));
    for (path, outcome) in outcomes {
        match outcome {
            Err(error) => report.failed.push(Diagnostic::new(&path, format!("got no note: {error:#}"))),
            Ok(faults) => {
                let flags = non_empty(faults.join("; ")).map(|faults| format!("its note is flagged: {faults}"));
                report.warnings.extend(flags.map(|message| Diagnostic::new(&path, message)));
                report.written.push(path);
            }
        }
    }
    Ok(report)
}
