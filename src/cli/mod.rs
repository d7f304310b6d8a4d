//! The commands. Nothing outside this folder prints.

mod ask;
mod banner;
mod check;
mod commands;
mod config;
mod config_options;
mod confirm;
mod console;
mod context;
mod diff;
mod dump;
mod generate;
mod hlo;
mod hooks;
mod impact;
mod impact_text;
mod init;
mod merge_page;
mod outcomes;
mod path;
mod prose;
mod reach;
mod record;
mod revisions;
mod search;
mod serve;
mod sharding;
mod show;
mod site;
mod staged;
mod stale;
mod status;
mod update;

pub use commands::run;
use console::Console;
use context::{Context, Format, Status};
