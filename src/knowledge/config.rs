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
    let last = crate::prelude::split_at_last(name, *b"_").map_or(name, |(_, last)| last);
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

pub fn is_data_file(path: &str) -> bool {
    matches!(crate::paths::extension(path), "yml" | "yaml" | "toml" | "json")
}

/// Whether a TOML or JSON file is worth reading. Most are data, locks or the settings of tools.
pub fn may_be_config(path: &str) -> bool {
    let has_hint = |part: &str| {
        ["conf", "cfg", "setting", "param", "default"].iter().any(|hint| part.to_lowercase().contains(hint))
    };
    !is_tool_file(path)
        && !is_listed("libdoc.toml tsconfig* jsconfig* pyrightconfig.json", crate::paths::file_name(path))
        && (path.split('/').any(has_hint) || BASE_NAMES.contains(&crate::paths::stem(path)))
}

/// Whether the library function reads a configuration file.
pub fn reads_file(function: &str) -> bool {
    is_listed(
        "yaml.safe_load yaml.load yaml.full_load yaml.unsafe_load omegaconf.OmegaConf.load toml.load toml.loads \
         tomllib.load tomllib.loads tomli.load tomli.loads json.load json.loads",
        function,
    )
}

/// Whether a loader's parameter is named as one that takes the path of a file.
pub fn takes_file(name: &str) -> bool {
    is_config_name(name)
        || name
            .split('_')
            .any(|word| matches!(word, "path" | "file" | "filename" | "filepath" | "fname" | "yaml" | "yml" | "p"))
}

/// As [`takes_file`], for an option of a command line, which has other paths too.
pub fn is_config_option(name: &str) -> bool {
    is_config_name(name.trim_end_matches("_file").trim_end_matches("_path")) && !takes_settings(name)
}

/// Whether a parameter or an option is named as one that takes `KEY=VALUE` words.
pub fn takes_settings(name: &str) -> bool {
    name.split('_')
        .any(|word| matches!(word, "overrides" | "override" | "opts" | "options" | "set" | "sets" | "dotlist"))
}

/// Flask takes only names in capitals from a class or a module.
pub fn is_flask_key(name: &str) -> bool {
    name.chars().any(char::is_uppercase) && !name.chars().any(char::is_lowercase)
}

/// Whether an empty table of this name is its own module's, rather than a registry that others fill.
pub fn is_filled_by_loader(name: &str) -> bool {
    is_config_name(name) || name.to_lowercase().contains("cache")
}

/// Whether the interpreter takes the package to be installed.
pub fn is_evaluated_package(name: &str) -> bool {
    let package = name.split('.').next().unwrap_or_default();
    is_listed("yaml omegaconf pydantic* toml tomli jax flask", package) || super::stdlib::contains(package)
}

/// Whether the library function returns nothing that matters, and changes no configuration.
pub fn is_inert(function: &str) -> bool {
    is_listed(
        "print logging.getLogger logging.basicConfig logging.Logger.* logging.debug logging.info logging.warning \
         logging.error absl.logging.* loguru.logger.* warnings.warn pprint.pprint dotenv.load_dotenv os.makedirs \
         jax.config.update",
        function,
    ) && !function.contains("Enabled")
        && !function.contains(".get_")
}

/// Whether a call that is not evaluated only looks at its arguments. `function` is resolved, or else as written.
pub fn leaves_arguments_alone(function: &str) -> bool {
    is_listed(
        "debug info warning warn error exception critical log print* pprint dump safe_dump write save",
        crate::model::short_name(function),
    ) || is_listed("wandb.* mlflow.* rich.*", function)
}

/// Whether calling what the decorator returns gives what calling the function would.
pub fn is_transparent_decorator(name: &str) -> bool {
    is_listed(
        "functools.cache functools.lru_cache functools.wraps functools.total_ordering abc.abstractmethod enum.unique \
         typing.final typing.overload typing.override typing_extensions.override typing.no_type_check",
        name,
    )
}

/// Whether a handler for `caught` takes `raised`, by their last names.
pub fn is_caught_by(raised: &str, caught: &str) -> bool {
    let base = if matches!(raised, "JSONDecodeError" | "ValidationError") { "ValueError" } else { raised };
    super::stdlib::is_exception_kind(base, caught)
}

/// Whether it composes a configuration and gives it to the program.
pub fn is_hydra_entry(function: &str) -> bool {
    is_listed("hydra.main hydra.main.main hydra.compose", function)
}

pub fn is_flask_config(name: &str) -> bool {
    is_listed("flask.Flask().config flask.current_app.config flask.globals.current_app.config", name)
}

/// Whether a library function that is given a configuration takes no single key of it.
pub fn keeps_keys_unread(function: &str) -> bool {
    !function.contains('.')
        || is_listed("copy.* dataclasses.* functools.* typing.* omegaconf.* json.dump* yaml.*", function)
}

/// The types that a type is, by their last names. Empty if it is not known.
pub fn library_types(name: &str) -> &'static [&'static str] {
    match name {
        "NoneType" => &["NoneType"],
        "bool" => &["bool", "int", "Number", "Real", "Integral"],
        "int" => &["int", "Number", "Real", "Integral"],
        "float" => &["float", "Number", "Real"],
        "str" => &["str", "Sequence", "Iterable", "Collection"],
        "list" => &["list", "List", "Sequence", "MutableSequence", "Iterable", "Collection"],
        "tuple" => &["tuple", "Tuple", "Sequence", "Iterable", "Collection"],
        "set" => &["set", "frozenset", "Set", "Iterable", "Collection"],
        "dict" => &["dict", "Dict", "Mapping", "MutableMapping", "Iterable", "Collection"],
        "DictConfig" => &["DictConfig", "Mapping", "MutableMapping", "Iterable", "Collection"],
        "ListConfig" => &["ListConfig", "Sequence", "MutableSequence", "Iterable", "Collection"],
        "Path" | "PathLike" | "PurePath" => &["Path", "PurePath", "PathLike"],
        "Enum" => &["Enum"],
        "StrEnum" => &["Enum", "str"],
        "IntEnum" => &["Enum", "int"],
        "BaseModel" | "BaseSettings" => &["BaseModel"],
        "type" | "bytes" | "frozenset" | "SimpleNamespace" => &["object"],
        _ => &[],
    }
}

/// Whether a function or method of this name changes an object, or copies it with changes.
pub fn changes_object(name: &str) -> bool {
    is_listed("replace evolve model_copy copy clone update setattr __setattr__ merge merge_with setdefault pop", name)
}

/// Whether a list, set or dictionary has a method of this name that changes it.
pub fn changes_collection(method: &str) -> bool {
    is_listed("append extend insert remove pop clear sort reverse add discard update setdefault popitem", method)
}
