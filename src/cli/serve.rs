use super::{Context, Status};
use crate::library::staleness::check::Staleness;
use crate::library::{Policy, Watch};
use crate::model::Diagnostic;
use crate::prelude::*;
use crate::site::server::{self, FileRequest, Reply, VERSION_ADDRESS};
use crate::site::{Live, Site, file_without_site};
use crate::store::cache::digest_of;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

/// Between two looks for a change.
const SHORTEST_PAUSE: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
pub struct Args {
    /// 0 takes any free port
    #[arg(long, value_name = "N", default_value = "8000")]
    port: u16,
}

struct Server<'c> {
    context: &'c Context,
    port: u16,
    requests: Receiver<FileRequest>,
    /// Of what is being served. Empty at first.
    version: String,
    /// The files that have had a problem since the start. Only their own pages say so, since some always have one.
    flawed_from_start: Option<BTreeSet<String>>,
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let (port, requests) = server::start(args.port)?;
    let mut server = Server { context, port, requests, version: String::new(), flawed_from_start: None };
    loop {
        let started = Instant::now();
        match server.serve_site() {
            Err(error) if server.version.is_empty() => return Err(error),
            // The settings may be mid-edit.
            Err(error) => server.serve_fault(&format!("{error:#}"), started.elapsed())?,
            Ok(()) => {}
        }
    }
}

fn version_of(content: &impl Serialize) -> String {
    crate::analyze::short_hash(&digest_of(content))
}

impl Server<'_> {
    /// Shows a page for every source, as `update` would leave it, and writes none. Returns when a file has changed.
    fn serve_site(&mut self) -> Result<()> {
        let (context, opened) = (self.context, SystemTime::now());
        let mut workspace = context.workspace(None)?;
        let mut watch = Watch::new(&workspace, opened);
        workspace.cover_everything();
        let staleness = Staleness::find(&workspace, Policy::LeaveAlone)?;
        workspace.unlock();
        let (code, pages) = (staleness.inputs.codebase(&workspace), staleness.preview(&workspace)?);
        let problems = self.new_problems(workspace.warnings(&staleness.inputs));
        let version = version_of(&(staleness.inputs.digest, &pages, &problems));
        let site = Site::new(&workspace, code, pages, Some(Live { version: version.clone(), problems }))?;
        if self.version.is_empty() {
            context.console.result(format_args!("Serving at http://127.0.0.1:{}/ (Ctrl-C stops it)", self.port));
        } else if self.version != version {
            context.console.note("files changed; reloading");
        }
        self.version = version;
        let file =
            |address: &str| match site.file(address).transpose().inspect_err(|error| context.console.error(error)) {
                Ok(Some(content)) => Reply::Found(content),
                _ => Reply::Missing(site.missing_page(address).ok()),
            };
        self.answer_until(SHORTEST_PAUSE, &mut || watch.has_changed(), &file)
    }

    fn new_problems(&mut self, mut all: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let flawed: BTreeSet<String> = all.iter().map(|problem| problem.path.clone()).collect();
        let known = self.flawed_from_start.get_or_insert_with(|| flawed.clone());
        known.retain(|path| flawed.contains(path));
        all.retain(|problem| !known.contains(&problem.path));
        all
    }

    /// Shows the error for a while. Which files to watch is not known then, so the caller tries again.
    fn serve_fault(&mut self, error: &str, cost_of_trying: Duration) -> Result<()> {
        let version = version_of(&error);
        if std::mem::replace(&mut self.version, version.clone()) != version {
            self.context.console.error(error);
        }
        let file =
            |address: &str| file_without_site(address, error, &version).map_or(Reply::Missing(None), Reply::Found);
        self.answer_until(SHORTEST_PAUSE.max(cost_of_trying * 4), &mut || true, &file)
    }

    fn answer_until(
        &self,
        pause: Duration,
        is_over: &mut dyn FnMut() -> bool,
        file: &dyn Fn(&str) -> Reply,
    ) -> Result<()> {
        let mut next_look = Instant::now() + pause;
        loop {
            match self.requests.recv_timeout(next_look.saturating_duration_since(Instant::now())) {
                Ok((address, reply)) if address == VERSION_ADDRESS => {
                    _ = reply.send(Reply::Found(self.version.clone()))
                }
                Ok((address, reply)) => _ = reply.send(file(&address)),
                Err(RecvTimeoutError::Disconnected) => bail!("the server stopped listening"),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let now = Instant::now();
            if now >= next_look {
                if is_over() {
                    return Ok(());
                }
                next_look = Instant::now() + pause.max(now.elapsed() * 20);
            }
        }
    }
}
