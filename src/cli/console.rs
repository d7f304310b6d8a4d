//! Standard output and standard error. Control characters from a repository never get through.

use crate::library::Progress;
use crate::markdown::{is_control, without_controls};
use crate::prelude::*;
use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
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
        Console { color, is_quiet, bar, started: Instant::now(), counts: Default::default(), failure: OnceLock::new() }
    }

    fn clear_progress(&self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }

    /// Prints the command's result to standard output.
    pub fn result(&self, text: impl Display) {
        self.clear_progress();
        let written = writeln!(std::io::stdout().lock(), "{}", without_controls(&text.to_string()));
        // A pipe closed early, as by `head`, is not a failure.
        if let Some(error) = written.err().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
            self.failure.get_or_init(|| error);
        }
    }

    /// Prints a confirmation, unless `--quiet` is set.
    pub fn confirm(&self, text: impl Display) {
        if !self.is_quiet {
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
