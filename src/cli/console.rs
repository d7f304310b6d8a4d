//! Standard output and standard error. Control characters from a repository never get through.

use crate::library::Progress;
use crate::markdown::{is_control, without_controls};
use crate::mcp::Transcript;
use crate::prelude::*;
use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

/// Delays the progress bar so that it does not flicker on short runs.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);

pub struct Console {
    color: anstream::ColorChoice,
    is_quiet: bool,
    bar: Option<ProgressBar>,
    started: Instant,
    /// The completed and total work of the current step.
    counts: [AtomicUsize; 2],
    failure: OnceLock<std::io::Error>,
    /// If set, it gets all output, and nothing is printed.
    transcript: Option<Mutex<Transcript>>,
}

impl Console {
    pub fn new(color: clap::ColorChoice, is_quiet: bool) -> Console {
        let color = match color {
            clap::ColorChoice::Auto => anstream::ColorChoice::Auto,
            clap::ColorChoice::Always => anstream::ColorChoice::Always,
            clap::ColorChoice::Never => anstream::ColorChoice::Never,
        };
        let style = ProgressStyle::with_template("{msg:>10} [{bar:40}] {pos}/{len}").ok();
        let style = style.filter(|_| !is_quiet && std::io::stderr().is_terminal());
        let bar = style.map(|style| ProgressBar::hidden().with_style(style.progress_chars("=> ")));
        let (counts, failure, transcript) = Default::default();
        Console { color, is_quiet, bar, started: Instant::now(), counts, failure, transcript }
    }

    /// What `work` would print.
    pub fn capture(work: impl FnOnce(&Console) -> Result<()>) -> Result<Transcript> {
        let quiet = Console::new(clap::ColorChoice::Never, true);
        let console = Console { is_quiet: false, transcript: Some(Mutex::default()), ..quiet };
        work(&console)?;
        Ok(console.transcript.and_then(|transcript| transcript.into_inner().ok()).unwrap_or_default())
    }

    /// Whether the output goes to an assistant, for whom it is abridged later.
    pub fn is_captured(&self) -> bool {
        self.transcript.is_some()
    }

    /// False if the output is not captured.
    fn transcribe(&self, write: impl FnOnce(&mut Transcript)) -> bool {
        self.transcript.as_ref().and_then(|it| it.lock().ok()).map(|mut transcript| write(&mut transcript)).is_some()
    }

    fn clear_progress(&self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }

    /// Prints the command's result to standard output.
    pub fn result(&self, text: impl Display) {
        if self.transcribe(|transcript| transcript.results.push(text.to_string())) {
            return;
        }
        self.clear_progress();
        let written = writeln!(std::io::stdout().lock(), "{}", without_controls(&text.to_string()));
        // A pipe closed early, as by `head`, is not a failure.
        if let Some(error) = written.err().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
            self.failure.get_or_init(|| error);
        }
    }

    /// Prints, in place of a result, that a name means nothing or several things.
    pub fn unclear(&self, answer: impl Display) {
        self.transcribe(|transcript| transcript.has_failed = true);
        self.result(answer);
    }

    /// Prints a confirmation, unless `--quiet` is set.
    pub fn confirm(&self, text: impl Display) {
        if !self.is_quiet && !self.transcribe(|transcript| transcript.remarks.push(text.to_string())) {
            self.result(text);
        }
    }

    pub fn json(&self, value: &impl Serialize) -> Result<()> {
        let mut text = serde_json::to_string_pretty(value)?;
        // Escape the control characters that JSON allows but a terminal would act on.
        while let Some(control) = text.chars().find(|&c| is_control(c)) {
            text = text.replace(control, &format!("\\u{:04x}", control as u32));
        }
        self.result(text);
        Ok(())
    }

    fn message(&self, label: &str, color: AnsiColor, text: impl Display) {
        if self.transcribe(|transcript| transcript.remarks.push(format!("{label}: {text}"))) {
            return;
        }
        self.clear_progress();
        let style = Style::new().bold().fg_color(Some(color.into()));
        let mut stream = anstream::AutoStream::new(std::io::stderr(), self.color);
        let _ = writeln!(stream, "{style}{label}:{style:#} {}", without_controls(&text.to_string()));
    }

    pub fn note(&self, text: impl Display) {
        if !self.is_quiet {
            self.message("note", AnsiColor::Cyan, text);
        }
    }

    pub fn warning(&self, text: impl Display) {
        self.message("warning", AnsiColor::Yellow, text);
    }

    pub fn error(&self, text: impl Display) {
        self.transcribe(|transcript| transcript.has_failed = true);
        self.message("error", AnsiColor::Red, text);
    }

    /// Fails if some result could not be written.
    pub fn finish(&self) -> Result<()> {
        self.clear_progress();
        self.failure.get().map_or(Ok(()), |error| Err(anyhow!("standard output cannot be written: {error}")))
    }
}

impl Progress for Console {
    fn begin(&self, step: &'static str, total: usize) {
        self.counts[0].store(0, Relaxed);
        self.counts[1].store(total, Relaxed);
        if let Some(bar) = &self.bar {
            bar.reset();
            bar.set_length(total as u64);
            bar.set_message(step);
        }
    }

    fn finish_one(&self, what: &str) {
        let (done, total) = (self.counts[0].fetch_add(1, Relaxed) + 1, self.counts[1].load(Relaxed));
        self.note(format_args!("[{done}/{total}] {what}"));
    }

    fn advance(&self) {
        if let Some(bar) = &self.bar {
            if bar.is_hidden() && self.started.elapsed() > PROGRESS_DELAY {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.inc(1);
        }
    }
}
