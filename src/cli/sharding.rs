use super::outcomes::{PolicyArgs, print_outcome};
use super::{Context, Format, Status};
use crate::facts::Codebase;
use crate::index::load::read_data_file;
use crate::jax::byte_size;
use crate::jax::sharding::lint::{Finding, lint};
use crate::jax::sharding::{Axis, NO_PROFILE, Rule, ShardingConfig, Verdict, resolve, spec_text};
use crate::library::Workspace;
use crate::library::generate::{Generation, Request};
use crate::page::parts::counted;
use crate::prelude::*;
use crate::settings::Profile;
use serde_json::json;
use std::path::PathBuf;

fn no_mesh(profiles: &[Profile]) -> String {
    match profiles.iter().find_map(|profile| profile.sharding.as_ref()) {
        Some(keys) => format!(
            "no mesh was found: no base YAML file of this repository has both `{}` and `{}`; name one with --config, or with `config.files` in libdoc.toml, or write a `profile` for other keys",
            keys.mesh_axes_key, keys.rules_key
        ),
        None => NO_PROFILE.to_owned(),
    }
}

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[arg(long, default_value = "text", global = true)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write sharding.md, which is then kept fresh like any page
    Report(PolicyArgs),
    /// Give the shape of the mesh for a number of devices
    Mesh {
        #[command(flatten)]
        config: ConfigArgs,
        /// Over all slices
        #[arg(long, value_name = "N")]
        devices: u64,
        #[arg(long, value_name = "S", default_value = "1")]
        slices: u64,
    },
    /// Give the PartitionSpec of logical names, and say which rules won
    Resolve(ResolveArgs),
    /// Report names without a rule, rules that never apply, and axes that the mesh lacks
    Lint {
        #[command(flatten)]
        config: ConfigArgs,
        /// A name not to report, beside those in `sharding.allow`
        #[arg(long, value_name = "NAME", value_delimiter = ',')]
        allow: Vec<String>,
    },
}

#[derive(clap::Args)]
struct ConfigArgs {
    /// By default, the repository's base configuration
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

#[derive(clap::Args)]
struct ResolveArgs {
    /// One for each dimension; None is an unnamed one
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
    #[command(flatten)]
    config: ConfigArgs,
    /// Over all slices. Axes of size 1 are then dropped
    #[arg(long, value_name = "N")]
    devices: Option<u64>,
    #[arg(long, value_name = "S", default_value = "1", requires = "devices")]
    slices: u64,
    /// The whole array's shape, as in 8,2048,4096
    #[arg(long, value_delimiter = ',', requires = "devices")]
    shape: Vec<u64>,
    #[arg(long, default_value = "float32", value_parser = ["float64", "float32", "int32", "bfloat16", "float16", "int8", "float8"])]
    dtype: String,
}

impl ConfigArgs {
    /// Loads the sharding configuration. Reads the code only if that is needed and `code` is None.
    fn load(&self, workspace: &Workspace, code: Option<&Codebase>) -> Result<ShardingConfig> {
        let project = &workspace.project;
        let profiles = &project.settings.profiles;
        let base_in = |code: &Codebase| {
            let base = ShardingConfig::base_in(&code.index, &code.config, profiles);
            base.map(str::to_owned).with_context(|| no_mesh(profiles))
        };
        let path = match (&self.config, code) {
            (Some(file), _) => {
                let [root, file] = [project.root.clone(), paths::real_path(&project.working_dir.join(file))]
                    .map(|path| paths::to_slashes(&path).unwrap_or_default());
                paths::relative(&root, &file)
            }
            (None, Some(code)) => base_in(code)?,
            (None, None) => base_in(&workspace.codebase(|_| false))?,
        };
        // A file in the root cannot make libdoc read one outside it.
        let is_allowed = |file: &PathBuf| {
            file.metadata().map_or_else(|error| !crate::store::is_absent(&error), |metadata| metadata.is_file())
                && (path.starts_with("..") || project.holds(file))
        };
        let read = |name: &str| Some(project.root.join(name)).filter(is_allowed).map(|path| read_data_file(&path));
        ShardingConfig::load(&path, &self.set, &read, profiles)
    }
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let (workspace, console) = (context.workspace(None)?, &context.console);
    match &args.action {
        Action::Report(policy) => {
            let overviews = vec![crate::catalog::SHARDING_REPORT.to_owned()];
            let request = Request { overviews, policy: policy.policy(), ..Request::default() };
            let generation = Generation::new(&workspace, &request)?;
            ConfigArgs { config: None, set: Vec::new() }
                .load(&workspace, Some(generation.inputs.codebase(&workspace)))?;
            print_outcome(console, &generation.write()?, args.format, false)
        }
        Action::Mesh { config, devices, slices } => {
            let mesh = config.load(&workspace, None)?.mesh(*devices, *slices)?;
            if args.format == Format::Json {
                // Formatted directly, because a JSON value would sort the axes.
                let entries = mesh.iter().map(|axis| format!("{}: {}", json!(axis.name), axis.size())).join(", ");
                console.result(format_args!("{{\"shape\": {{{entries}}}}}"));
            } else {
                let width = mesh.iter().map(|axis| axis.name.len()).max().unwrap_or(0);
                for axis @ Axis { name, sizes: [within, between] } in &mesh {
                    let detail = optional(*between > 1, format!("  ({within} within a slice × {between} slices)"));
                    console.result(format_args!("{name:<width$}  {}{detail}", axis.size()));
                }
            }
            Ok(Status::Done)
        }
        Action::Resolve(resolve) => explain(resolve, &resolve.config.load(&workspace, None)?, args.format, context),
        Action::Lint { config, allow } => {
            let code = workspace.codebase(|_| false);
            let mut findings = lint(&code.index, &config.load(&workspace, Some(&code))?);
            findings
                .retain(|finding| !chain(allow, &workspace.project.settings.sharding.allow).contains(&finding.name));
            if args.format == Format::Json {
                console.json(&json!({"findings": findings}))?;
            } else {
                for Finding { path, line, kind, message, .. } in &findings {
                    console.result(format_args!("{path}:{line}: {kind}: {message}"));
                }
                let count = counted(findings.len(), "finding");
                console.confirm(format_args!("{count}. Names in `sharding.allow` of libdoc.toml are passed over."));
            }
            Ok(Status::findings_if(!findings.is_empty()))
        }
    }
}

fn explain(args: &ResolveArgs, config: &ShardingConfig, format: Format, context: &Context) -> Result<Status> {
    let names: Vec<Option<&str>> =
        args.names.iter().map(|name| Some(name.as_str()).filter(|name| *name != "None")).collect();
    if !args.shape.is_empty() && args.shape.len() != names.len() {
        let (sizes, names) = (counted(args.shape.len(), "size"), counted(names.len(), "name"));
        bail!("--shape has {sizes}, for {names}; give one for each");
    }
    let resolution = resolve(&names, &config.rules)?;
    let mut reasons = Vec::new();
    for (name, trials) in names.iter().zip(&resolution.trials).filter_map(|(name, trials)| Some(((*name)?, trials))) {
        for (position, verdict) in trials {
            let Rule { axes, path, line, .. } = &config.rules[*position];
            let outcome = match verdict {
                Verdict::Won => "wins".to_owned(),
                Verdict::Blocked(axis, holder) => format!("is blocked: {} took `{axis}`", args.names[*holder]),
            };
            reasons.push(format!("{name}: rule {} [{}] {outcome} ({path}:{line})", position + 1, axes.join(", ")));
        }
        if trials.is_empty() {
            let advice = crate::spelling::did_you_mean(name, config.rules.iter().map(|rule| &*rule.name));
            reasons.push(format!("{name}: has no rule, so it is not sharded{advice}"));
        }
    }
    let (mut spec, mut ways) = (resolution.spec, Vec::new());
    if let Some(devices) = args.devices {
        let mesh = config.mesh(devices, args.slices)?;
        let size = |name: &String| mesh.iter().find(|axis| axis.name == *name).map(|axis| axis.size());
        if let Some(missing) = spec.iter().flatten().find(|name| size(name).is_none()) {
            bail!(
                "{}: a winning rule names `{missing}`, which is not an axis of the mesh; `libdoc sharding lint` finds such rules",
                config.path
            );
        }
        spec.iter_mut().for_each(|axes| axes.retain(|name| size(name) != Some(1)));
        ways = spec.iter().map(|axes| axes.iter().filter_map(size).fold(1, u64::saturating_mul)).collect();
    }
    let shard: Vec<u64> = args.shape.iter().zip(&ways).map(|(size, ways)| size.div_ceil(*ways)).collect();
    let indivisible: Vec<usize> = (0..shard.len()).filter(|&at| !args.shape[at].is_multiple_of(ways[at])).collect();
    let element_bytes = args.dtype.trim_start_matches(char::is_alphabetic).parse::<u64>().unwrap_or(32) / 8;
    let bytes = (!shard.is_empty()).then(|| shard.iter().copied().fold(element_bytes, u64::saturating_mul));
    if format == Format::Json {
        context.console.json(&json!({"spec": spec, "reasons": reasons, "shard_shape": bytes.map(|_| &shard), "bytes": bytes, "indivisible": indivisible}))?;
    } else {
        let mut lines = vec![spec_text(&spec)];
        lines.extend(reasons.iter().map(|reason| format!("  {reason}")));
        lines.extend(bytes.map(|bytes| {
            format!("On each device: shape {shard:?}, {bytes} bytes ({}) of {}", byte_size(bytes), args.dtype)
        }));
        lines.extend(indivisible.iter().map(|&at| {
            let (name, size, ways) = (&args.names[at], args.shape[at], ways[at]);
            format!("Dimension {at} ({name}) does not divide: {size} is no multiple of {ways}")
        }));
        context.console.result(lines.join("\n"));
    }
    Ok(Status::findings_if(!indivisible.is_empty()))
}
