use super::config_options::{ConfigOptions, print_refusals, warn_about, with_loading};
use super::{Console, Format, Status};
use crate::config::lint::{Finding, lint};
use crate::config::load::{Method, Report};
use crate::library::Workspace;
use crate::markdown::shortened;
use crate::page::parts::counted;
use crate::prelude::*;
use crate::query::Scope;
use crate::spelling::did_you_mean;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Dotted keys, or groups of them. By default, all
    #[arg(value_name = "KEY")]
    keys: Vec<String>,
    #[command(flatten)]
    options: ConfigOptions,
    /// Only the keys whose values differ from those under this file
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Report unread and undeclared keys, invalid values, and values that the code has no case for
    #[arg(long, conflicts_with_all = ["keys", "against", "config", "set", "env", "devices"])]
    lint: bool,
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, workspace: &Workspace, console: &Console) -> Result<Status> {
    let other = args.against.clone().map(|file| args.options.with_file_alone(file));
    let is_named = |path: &str| chain([&args.options], &other).any(|options| options.name(workspace, path));
    workspace.query(is_named, |scope| match args.lint {
        true if scope.code.config().families.is_empty() => {
            console.warning(
                "no configuration was found, so nothing is checked; name its files with `config.files` in libdoc.toml",
            );
            print_findings(&[], args.format, console)
        }
        true => print_findings(
            &lint(&scope.code.index, scope.code.config(), &workspace.project.settings.profiles),
            args.format,
            console,
        ),
        false => print_values(args, other.as_ref(), workspace, scope, console),
    })
}

fn print_findings(findings: &[Finding], format: Format, console: &Console) -> Result<Status> {
    if format == Format::Json {
        console.json(&json!({"findings": findings}))?;
    } else {
        for Finding { path, line, kind, message, .. } in findings {
            console.result(format_args!("{path}:{line}: {kind}: {}", shortened(message, 400)));
        }
        console.confirm(format_args!("{}.", counted(findings.len(), "finding")));
    }
    Ok(Status::findings_if(!findings.is_empty()))
}

fn print_values(
    args: &Args,
    other: Option<&ConfigOptions>,
    workspace: &Workspace,
    scope: Scope,
    console: &Console,
) -> Result<Status> {
    let index = &scope.code.index;
    let (request, other) =
        (args.options.request(workspace, scope)?, other.map(|other| other.request(workspace, scope)).transpose()?);
    with_loading(workspace, scope.code, &chain([&request], &other).collect_vec(), |loading| {
        let mut loaded = loading.load(loading.family_for(&request, &args.keys), &request)?;
        let mut report = loading.report(&mut loaded);
        let known = chain(report.values.keys(), report.unknown.keys()).cloned().collect_vec();
        let missing = report.keep(&args.keys);
        let mut other =
            other.as_ref().map(|other| loading.load(loading.family_for(other, &args.keys), other)).transpose()?;
        if let Some(other) = &mut other {
            let mut theirs = loading.report(other);
            theirs.keep(&args.keys);
            report = report.against(theirs);
        }
        for key in missing.iter().filter(|_| report.rejected.is_empty()) {
            console.error(format_args!(
                "the configuration has no key `{key}`{}",
                did_you_mean(key, known.iter().map(String::as_str))
            ));
        }
        warn_about(console, &loaded);
        let loader = match loaded.method {
            Method::Project(loader) => loader.name(index),
            Method::Hydra => "Hydra".to_owned(),
            Method::Conventions => "libdoc's conventions, since no loader was found for this file".to_owned(),
        };
        if args.format == Format::Json {
            let mut json = json!(report);
            json["loader"] = loader.into();
            console.json(&json)?;
        } else {
            if !chain([&loaded], &other).any(|loaded| print_refusals(console, loading, loaded)) {
                lines(&report, !args.keys.is_empty()).iter().for_each(|line| console.result(line));
            }
            console.note(format_args!("Loaded by {loader}."));
            let others = loading.other_files(loaded.family).into_iter().take(5).join(", ");
            if let Some(others) = non_empty(others).filter(|_| args.options.config.is_none()) {
                console.note(format_args!("The code has other configurations too. Choose one with --config: {others}"));
            }
        }
        Ok(Status::findings_if(!report.rejected.is_empty() || !missing.is_empty()))
    })
}

/// Keys that were asked for get their whole value and all its origins.
fn lines(report: &Report, is_detailed: bool) -> Vec<String> {
    let shown = |value: &serde_json::Value| shortened(&value.to_string(), if is_detailed { usize::MAX } else { 100 });
    let values = report.values.iter().map(|(key, setting)| {
        let side = |name: &str, value| if setting.absent == Some(name) { "(not set)".to_owned() } else { shown(value) };
        let other = setting.other.as_ref().map(|other| side("other", other));
        let head = format!("{key} = {}{}", side("value", &setting.value), prefixed(", against ", other));
        let origins = match is_detailed {
            true => setting
                .from
                .iter()
                .enumerate()
                .map(|(at, place)| format!("\n    {} {place}", if at == 0 { "from" } else { "    " }))
                .join(""),
            false => prefixed("  # ", setting.from.first()),
        };
        (key, head + &origins)
    });
    let unknown = report.unknown.iter().map(|(key, reason)| (key, format!("{key} is unknown: {reason}")));
    values.chain(unknown).sorted().map(|(_, line)| line).collect()
}
