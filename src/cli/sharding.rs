use super::config_options::{ConfigOptions, with_loading};
use super::outcomes::{PolicyArgs, print_outcome};
use super::{Console, Format, Status};
use crate::facts::Codebase;
use crate::index::Index;
use crate::jax::byte_size;
use crate::jax::sharding::lint::{Finding, lint};
use crate::jax::sharding::{Axis, NO_PROFILE, Rule, ShardingConfig, Verdict, resolve, resolve_as_nnx, spec_text};
use crate::library::Workspace;
use crate::library::generate::{Generation, Request};
use crate::page::parts::counted;
use crate::prelude::*;
use crate::query::Scope;
use crate::settings::Profile;
use crate::spelling::did_you_mean;
use serde_json::json;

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
    #[command(mut_arg("devices", |devices| devices.required(true)))]
    Mesh(ConfigOptions),
    /// Give the PartitionSpec of logical names, and say which rules won
    Resolve(ResolveArgs),
    /// Report names without a rule, rules that never apply, and axes that the mesh lacks
    Lint {
        #[command(flatten)]
        config: ConfigOptions,
        /// A name not to report, beside those in `sharding.allow`
        #[arg(long, value_name = "NAME", value_delimiter = ',')]
        allow: Vec<String>,
    },
}

#[derive(clap::Args)]
struct ResolveArgs {
    /// One for each dimension, or a constant that holds it; None is an unnamed one
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
    #[command(flatten)]
    config: ConfigOptions,
    /// Go by the rules as NNX does for a variable: the last for a name wins
    #[arg(long)]
    nnx: bool,
    /// The whole array's shape in numbers or keys, as in 8,max_target_length,emb_dim
    #[arg(long, value_delimiter = ',', requires = "devices")]
    shape: Vec<String>,
    #[arg(long, default_value = "float32", value_parser = ["float64", "float32", "int32", "bfloat16", "float16", "int8", "float8"])]
    dtype: String,
}

/// Loads the sharding configuration, and warns of what its loader would refuse.
fn load(options: &ConfigOptions, workspace: &Workspace, code: &Codebase, console: &Console) -> Result<ShardingConfig> {
    let profiles = &workspace.project.settings.profiles;
    let scope = Scope { code, pages: &workspace.stored.page_set(), output: &workspace.stored.shown };
    let mut request = options.request(workspace, scope)?;
    if options.config.is_none() {
        request.file = Some(
            ShardingConfig::base_in(&code.index, code.config(), profiles)
                .with_context(|| no_mesh(profiles))?
                .to_owned(),
        );
    }
    let config = with_loading(workspace, code, &[&request], |loading| ShardingConfig::load(loading, &request))?;
    config.warnings.iter().for_each(|warning| console.warning(warning));
    Ok(config)
}

pub fn run(args: &Args, workspace: &Workspace, console: &Console) -> Result<Status> {
    match &args.action {
        Action::Report(policy) => {
            let overviews = vec![crate::catalog::SHARDING_REPORT.to_owned()];
            let request = Request { overviews, policy: policy.policy(), ..Request::default() };
            let generation = Generation::new(workspace, &request)?;
            load(&ConfigOptions::default(), workspace, generation.inputs.codebase(workspace), console)?;
            print_outcome(console, &generation.write()?, args.format, false)
        }
        Action::Mesh(options) => {
            let config = load(options, workspace, &workspace.codebase(|_| false), console)?;
            let mesh = config.mesh(options.devices.unwrap_or_default(), options.slices())?;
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
        Action::Resolve(resolve) => {
            let code = workspace.codebase(|_| false);
            explain(resolve, &code.index, &load(&resolve.config, workspace, &code, console)?, args.format, console)
        }
        Action::Lint { config, allow } => {
            let code = workspace.codebase(|_| false);
            let mut findings = lint(&code.index, &load(config, workspace, &code, console)?);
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

/// The logical name that `typed` is, or that the constant of that name holds.
fn logical_name<'n>(typed: &'n str, index: &'n Index, config: &ShardingConfig) -> Result<&'n str> {
    let constants = index.files.ids_without_tests().filter_map(|file| {
        let (module, name) = typed.rsplit_once('.').unwrap_or(("", typed));
        let constant = index[file].definition(None, name).filter(|_| index[file].name.ends_with(module))?;
        index.constant_text(file, index.module(file)[constant].value?)
    });
    match constants.filter(|_| !config.has_rule(typed)).unique().collect_vec()[..] {
        [] => Ok(typed),
        [only] => Ok(only),
        ref several => bail!(
            "constants named `{typed}` hold {}; put its module before it, or give the name itself",
            several.join(" and ")
        ),
    }
}

fn size_named(typed: &str, config: &ShardingConfig) -> Result<u64> {
    match (typed.parse(), config.values.get(typed), config.unknown.get(typed)) {
        (Ok(size), ..) => Ok(size),
        (_, Some(value), _) => {
            let size = value.as_number().filter(|size| *size >= 0.0 && size.fract() == 0.0);
            size.map(|size| size as u64)
                .with_context(|| format!("--shape: `{typed}` is {}, which is no size", value.to_json()))
        }
        (.., Some(reason)) => bail!("--shape: `{typed}` is unknown: {reason}"),
        _ => bail!(
            "--shape: `{typed}` is neither a number nor a key{}",
            did_you_mean(typed, config.values.keys().map(String::as_str))
        ),
    }
}

fn explain(
    args: &ResolveArgs,
    index: &Index,
    config: &ShardingConfig,
    format: Format,
    console: &Console,
) -> Result<Status> {
    let name = |typed| {
        Some(typed).filter(|typed| *typed != "None").map(|typed| logical_name(typed, index, config)).transpose()
    };
    let names: Vec<Option<&str>> = args.names.iter().map(String::as_str).map(name).try_collect()?;
    let shape: Vec<u64> = args.shape.iter().map(|typed| size_named(typed, config)).try_collect()?;
    if !args.shape.is_empty() && args.shape.len() != names.len() {
        let (sizes, names) = (counted(args.shape.len(), "size"), counted(names.len(), "name"));
        bail!("--shape has {sizes}, for {names}; give one for each");
    }
    let resolution = if args.nnx { resolve_as_nnx(&names, &config.rules) } else { resolve(&names, &config.rules)? };
    let followed =
        args.names.iter().zip(&names).filter_map(|(typed, name)| Some((typed, name.filter(|name| name != typed)?)));
    let mut reasons = followed.map(|(constant, name)| format!("{constant} is `{name}`")).collect_vec();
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
            let advice = did_you_mean(name, config.rules.iter().map(|rule| &*rule.name));
            console.warning(format_args!("`{name}` has no rule in {}{advice}", config.path));
            reasons.push(format!("{name}: has no rule, so it is not sharded{advice}"));
        }
    }
    let (mut spec, mut ways) = (resolution.spec, Vec::new());
    if let Some(devices) = args.config.devices {
        let mesh = config.mesh(devices, args.config.slices())?;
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
    let shard: Vec<u64> = shape.iter().zip(&ways).map(|(size, ways)| size.div_ceil(*ways)).collect();
    let indivisible: Vec<usize> = (0..shard.len()).filter(|&at| !shape[at].is_multiple_of(ways[at])).collect();
    let element_bytes = args.dtype.trim_start_matches(char::is_alphabetic).parse::<u64>().unwrap_or(32) / 8;
    let bytes = (!shard.is_empty()).then(|| shard.iter().copied().fold(element_bytes, u64::saturating_mul));
    if format == Format::Json {
        console.json(&json!({"spec": spec, "reasons": reasons, "shard_shape": bytes.map(|_| &shard), "bytes": bytes, "indivisible": indivisible}))?;
    } else {
        let mut lines = vec![spec_text(&spec)];
        lines.extend(reasons.iter().map(|reason| format!("  {reason}")));
        lines.extend(bytes.map(|bytes| {
            format!("On each device: shape {shard:?}, {bytes} bytes ({}) of {}", byte_size(bytes), args.dtype)
        }));
        lines.extend(indivisible.iter().map(|&at| {
            let (name, size, ways) = (&args.names[at], shape[at], ways[at]);
            format!("Dimension {at} ({name}) does not divide: {size} is no multiple of {ways}")
        }));
        console.result(lines.join("\n"));
    }
    Ok(Status::findings_if(!indivisible.is_empty()))
}
