//! The user's command that turns a prompt into Markdown.

use crate::prelude::*;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// About thirty times the length that the prompt asks for.
pub const LONGEST_ANSWER: usize = 64 << 10;

pub struct Writer {
    /// A shell command. It comes from the command line or the environment, never from a file.
    pub command: String,
    pub working_dir: PathBuf,
    pub timeout: Duration,
}

/// Kills the command and its process group when dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        if self.0.try_wait().is_ok_and(|status| status.is_some()) {
            return;
        }
        #[cfg(unix)]
        // SAFETY: a plain system call, on the group that the child still leads.
        unsafe {
            libc::kill(-(self.0.id() as libc::pid_t), libc::SIGKILL);
        }
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Writer {
    fn start(&self) -> Result<Running> {
        let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
        let mut command = Command::new(shell);
        command.args([flag, &self.command]).current_dir(&self.working_dir);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn().map(Running).context("could not be started")
    }

    pub fn ask(&self, prompt: String) -> Result<String> {
        self.run(prompt).map_err(|error| anyhow!("the writer `{}` {error:#}", self.command))
    }

    fn run(&self, prompt: String) -> Result<String> {
        let deadline = Instant::now() + self.timeout;
        let too_slow =
            || format!("did not finish within {} s; raise --timeout if it needs longer", self.timeout.as_secs());
        let mut running = self.start()?;
        let (Some(mut input), Some(output), Some(errors)) =
            (running.0.stdin.take(), running.0.stdout.take(), running.0.stderr.take())
        else {
            bail!("could not be connected to");
        };
        // A writer need not read all of the prompt.
        std::thread::spawn(move || input.write_all(prompt.as_bytes()));
        let answer = in_background(move || {
            let mut bytes = Vec::new();
            output.take(LONGEST_ANSWER as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
        });
        let last_words = in_background(move || last_line(errors));
        let answer = answer.recv_timeout(self.timeout).ok().with_context(too_slow)??;
        if answer.len() > LONGEST_ANSWER {
            bail!("wrote more than {} KiB and was stopped; limit its output", LONGEST_ANSWER >> 10);
        }
        let status = loop {
            match running.0.try_wait()? {
                Some(status) => break status,
                None if Instant::now() > deadline => bail!(too_slow()),
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        };
        let answer = crate::analyze::decode_text(&answer);
        let answer = anstream::adapter::strip_str(&answer).to_string();
        if !status.success() || answer.trim().is_empty() {
            let said = prefixed(": ", last_words.recv_timeout(Duration::from_millis(200)).ok().and_then(non_empty));
            let what = if status.success() { "gave an empty answer".to_owned() } else { format!("failed ({status})") };
            bail!("{what}{said}; try it by hand with a prompt on its standard input");
        }
        Ok(answer)
    }
}

fn in_background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> mpsc::Receiver<T> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || drop(sender.send(work())));
    receiver
}

/// The stream's last line. Drains the stream so that the command never blocks on a full pipe.
fn last_line(mut stream: impl Read) -> String {
    let (mut tail, mut buffer) = (Vec::new(), [0; 4096]);
    while let Ok(len @ 1..) = stream.read(&mut buffer) {
        tail.extend_from_slice(&buffer[..len]);
        tail.drain(..tail.len().saturating_sub(400));
    }
    String::from_utf8_lossy(&tail).trim().lines().next_back().unwrap_or_default().to_owned()
}
