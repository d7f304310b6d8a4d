//! How Python projects name, load and constrain their configuration.

use super::table::is_listed;

/// Keys by which one YAML file names the file that it builds on.
pub const PARENT_KEYS: [&str; 7] =
    ["base_config", "_base_", "_BASE_", "extends", "inherit_from", "inherits", "defaults"];

pub const BASE_NAMES: [&str; 5] = ["base", "default", "defaults", "config", "settings"];

pub const COMMAND_LINE_PARSERS: [&str; 3] =
    ["omegaconf.OmegaConf.from_cli", "omegaconf.OmegaConf.from_dotlist", "hydra.main"];

pub const BOUND_KEYWORDS: [(&str, &str); 8] = [
    ("gt", ">"),
    ("ge", "≥"),
    ("lt", "<"),
    ("le", "≤"),
    ("multiple_of", "multiple of"),
    ("min_length", "length ≥"),
    ("max_length", "length ≤"),
    ("pattern", "matches"),
];

/// Whether a YAML file configures some tool, rather than the project's own code.
pub fn is_tool_file(path: &str) -> bool {
    let stem = path.rsplit('/').next().and_then(|name| name.rsplit_once('.')).map_or("", |(stem, _)| stem);
    path.split('/').any(|part| part.starts_with('.'))
        || is_listed(
            "mkdocs codecov docker-compose* compose environment* azure-pipelines* action readthedocs _config _toc Chart pnpm-* openapi* cloudbuild*",
            stem,
        )
}

pub fn is_config_name(name: &str) -> bool {
    const ENDINGS: [&str; 8] =
        ["config", "cfg", "conf", "configuration", "settings", "hparams", "hyperparams", "hyperparameters"];
    const WHOLE: [&str; 2] = ["opts", "options"];
    let name = name.trim_start_matches('_');
    let last = name.rsplit('_').next().unwrap_or(name);
    ENDINGS.iter().any(|end| end.eq_ignore_ascii_case(last))
        || WHOLE.iter().any(|whole| whole.eq_ignore_ascii_case(name))
}

pub fn is_schema_name(name: &str) -> bool {
    ["Config", "Configuration", "Settings", "HParams", "Hyperparameters"].iter().any(|suffix| name.ends_with(suffix))
}

pub fn is_loader(module: &str) -> bool {
    is_listed("yaml omegaconf* hydra* ruamel*", module)
}

/// Whether what the external `maker` returns could be a loaded configuration.
pub fn may_make_config(maker: &str) -> bool {
    is_listed(
        "yaml.* omegaconf.* hydra.* ruamel.* ml_collections.* box.* munch.* easydict.* addict.* dict collections.OrderedDict collections.abc.* types.SimpleNamespace",
        maker,
    )
}

pub fn bound_of_type(name: &str) -> Option<&'static str> {
    let name = name.strip_prefix("pydantic.")?.trim_start_matches("types.");
    match name.strip_suffix("Int").or(name.strip_suffix("Float"))? {
        "Positive" => Some("> 0"),
        "NonNegative" => Some("≥ 0"),
        "Negative" => Some("< 0"),
        "NonPositive" => Some("≤ 0"),
        _ => None,
    }
}
