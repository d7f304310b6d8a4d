use super::{Context, Status};
use crate::library::Policy;
use crate::library::staleness::check::Staleness;
use crate::prelude::*;
use crate::site::Site;
use crate::site::server::{self, FileRequest, VERSION_ADDRESS};
use crate::source::Inventory;
use std::hash::{Hash, Hasher};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// The minimum polling interval. Polling is cheap and, unlike file events, works on network drives and in containers.
const SHORTEST_PAUSE: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
pub struct Args {
    /// 0 takes any free port
    #[arg(long, value_name = "N", default_value = "8000")]
    port: u16,
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let (port, requests) = server::start(args.port)?;
    let mut is_announced = false;
    loop {
        let version = inputs_hash(context);
        let mut announce = || match std::mem::replace(&mut is_announced, true) {
            false => context.console.result(format_args!("Serving at http://127.0.0.1:{port}/ (Ctrl-C stops it)")),
            true => context.console.note("files changed; reloading"),
        };
        match serve_site(context, &requests, &version, &mut announce) {
            Err(error) if !is_announced => return Err(error),
            // The settings may be mid-edit. Open pages stay as they are until the error is fixed.
            Err(error) => {
                context.console.error(format_args!("{error:#}"));
                answer_until_changed(context, &requests, &version, &|address| {
                    (address == VERSION_ADDRESS).then(String::new)
                })?;
            }
            Ok(()) => {}
        }
    }
}

/// Shows the pages as `update` would leave them, and writes none.
fn serve_site(
    context: &Context,
    requests: &Receiver<FileRequest>,
    version: &str,
    announce: &mut dyn FnMut(),
) -> Result<()> {
    let mut workspace = context.workspace(None)?;
    let staleness = Staleness::find(&workspace, Policy::LeaveAlone)?;
    workspace.unlock();
    let (code, pages) = (staleness.inputs.codebase(&workspace), staleness.preview(&workspace)?);
    let site = Site::new(&workspace, code, pages, Some(version.to_owned()))?;
    announce();
    answer_until_changed(context, requests, version, &|address| match address {
        VERSION_ADDRESS => Some(version.to_owned()),
        _ => site.file(address)?.inspect_err(|error| context.console.error(error)).ok(),
    })
}

fn answer_until_changed(
    context: &Context,
    requests: &Receiver<FileRequest>,
    version: &str,
    file: &dyn Fn(&str) -> Option<String>,
) -> Result<()> {
    let mut next_look = Instant::now() + SHORTEST_PAUSE;
    loop {
        match requests.recv_timeout(next_look.saturating_duration_since(Instant::now())) {
            Ok((address, reply)) => drop(reply.send(file(&address))),
            Err(RecvTimeoutError::Disconnected) => bail!("the server stopped listening"),
            Err(RecvTimeoutError::Timeout) => {}
        }
        let now = Instant::now();
        if now >= next_look {
            if inputs_hash(context) != version {
                return Ok(());
            }
            next_look = Instant::now() + SHORTEST_PAUSE.max(now.elapsed() * 20);
        }
    }
}

/// A hash of the names, sizes and modification times of the site's inputs.
fn inputs_hash(context: &Context) -> String {
    let mut hasher = std::hash::DefaultHasher::new();
    let hashed = context.project().and_then(|project| {
        let settings = &project.settings;
        let files = Inventory::of_work_tree(&project, &settings.output)?.files;
        files.iter().for_each(|file| file.is_untracked.hash(&mut hasher));
        let folders = [&settings.output].into_iter().chain(&settings.templates).map(|folder| project.root.join(folder));
        let inside = folders.flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten());
        let named = chain!(files.iter().map(|file| &*file.path), [crate::settings::FILE_NAME], settings.profile_file());
        for path in named.map(|path| project.root.join(path)).chain(inside.map(|entry| entry.path().to_owned())) {
            (path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok())), path).hash(&mut hasher);
        }
        Ok(())
    });
    hashed.err().map(|error| format!("{error:#}")).hash(&mut hasher);
    format!("{:x}", hasher.finish())
}
