//! Time and peak memory.

use anyhow::{Result, ensure};
use std::process::{Command, Stdio};
use std::time::Instant;

pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
}

/// The median time of `work` and the most memory that it reported. `prepare` is not timed.
pub fn measure(
    runs: usize,
    mut prepare: impl FnMut() -> Result<()>,
    mut work: impl FnMut() -> Result<f64>,
) -> Result<Cost> {
    let (mut times, mut megabytes) = (Vec::new(), 0.0f64);
    for _ in 0..runs {
        prepare()?;
        let start = Instant::now();
        megabytes = megabytes.max(work()?);
        times.push(start.elapsed().as_secs_f64());
    }
    Ok(Cost { seconds: median(times), megabytes })
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Runs a command that must exit with one of `statuses`, and returns its peak memory in megabytes.
#[cfg(target_os = "linux")]
pub fn run(command: &mut Command, statuses: &[i32]) -> Result<f64> {
    let id = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.id();
    // SAFETY: all zeros is a valid `rusage`, and both pointers outlive the call.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (-1, std::mem::zeroed::<libc::rusage>());
        libc::wait4(id as libc::pid_t, &mut status, 0, &mut usage);
        (status, usage)
    };
    ensure!(libc::WIFEXITED(status) && statuses.contains(&libc::WEXITSTATUS(status)), "{command:?} failed");
    Ok(usage.ru_maxrss as f64 * 1024.0 / 1e6)
}

#[cfg(not(target_os = "linux"))]
pub fn run(command: &mut Command, statuses: &[i32]) -> Result<f64> {
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    ensure!(status.code().is_some_and(|code| statuses.contains(&code)), "{command:?} failed");
    Ok(0.0)
}
