//! Runs the user's command with the recorder on Python's import path.

use crate::prelude::*;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

const RECORDER: [(&str, &str); 5] = [
    ("sitecustomize.py", include_str!("../../recorder/sitecustomize.py")),
    ("_libdoc_calls.py", include_str!("../../recorder/_libdoc_calls.py")),
    ("_libdoc_events.py", include_str!("../../recorder/_libdoc_events.py")),
    ("_libdoc_log.py", include_str!("../../recorder/_libdoc_log.py")),
    ("_libdoc_shapes.py", include_str!("../../recorder/_libdoc_shapes.py")),
];

pub struct Finished {
    /// As a shell reports it: for a signal, 128 and its number.
    pub exit_code: u8,
    /// One for each Python process.
    pub logs: Vec<String>,
}

/// `sources` are the paths under `root` whose functions are recorded.
pub fn run<'s>(
    command: &[OsString],
    working_dir: &Path,
    root: &Path,
    sources: impl Iterator<Item = &'s str>,
) -> Result<Finished> {
    let (program, arguments) = command.split_first().context("no command was given")?;
    let remedy = "the recorder cannot be written to the temporary folder; free some space, or set TMPDIR";
    let folder = tempfile::Builder::new().prefix("libdoc-record-").tempdir().context(remedy)?;
    let mut listing = Vec::new();
    for path in sources {
        listing.extend(
            [paths::real_path(&root.join(path)).as_os_str().as_encoded_bytes(), b"\0", path.as_bytes(), b"\0"].concat(),
        );
    }
    for (name, bytes) in RECORDER.iter().map(|(name, text)| (*name, text.as_bytes())).chain([("sources", &*listing)]) {
        std::fs::write(folder.path().join(name), bytes).context(remedy)?;
    }
    let own_path = std::env::var_os("PYTHONPATH").filter(|path| !path.is_empty());
    let import_path = chain([folder.path().to_owned()], own_path.iter().flat_map(std::env::split_paths));
    let mut started = Command::new(program);
    started
        .args(arguments)
        .current_dir(working_dir)
        .env("PYTHONPATH", std::env::join_paths(import_path).context(remedy)?);
    let child = started.spawn().map_err(|error| {
        anyhow!(
            "{}: cannot be started ({error}); check its name, and that its environment is active",
            program.display()
        )
    })?;
    let exit_code = exit_code(wait(child)?);
    let files = std::fs::read_dir(folder.path()).into_iter().flatten().flatten().map(|entry| entry.path());
    let files = files.filter(|path| path.extension().is_some_and(|it| it == "log")).sorted();
    Ok(Finished { exit_code, logs: files.filter_map(|path| std::fs::read_to_string(path).ok()).collect() })
}

#[cfg(unix)]
fn wait(mut child: Child) -> Result<ExitStatus> {
    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    use signal_hook::iterator::{SignalsInfo, exfiltrator::WithOrigin};

    let mut signals = SignalsInfo::<WithOrigin>::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2])?;
    let (handle, pid) = (signals.handle(), Pid::from_child(&child));
    std::thread::scope(|scope| {
        // What the terminal sends has reached the command already.
        let sent = move || {
            let by_process = signals.forever().filter(|origin| origin.process.is_some() || origin.signal == SIGHUP);
            by_process
                .filter_map(|origin| Signal::from_named_raw(origin.signal))
                .for_each(|it| _ = kill_process(pid, it));
        };
        scope.spawn(sent);
        let status = child.wait();
        handle.close();
        Ok(status?)
    })
}

#[cfg(not(unix))]
fn wait(mut child: Child) -> Result<ExitStatus> {
    Ok(child.wait()?)
}

fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1)
}
