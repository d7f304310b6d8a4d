//! `libdoc config`: the values that a project's loader would give.

use crate::sandbox::*;
use serde_json::{Value, json};

pub const TRAINER: &str = r#"
--- configs/base.yml
model: small
kind: dense
base_width: 64
scale: 0
per_device: 2
use_cache: false
note: "none"
spare: 1
--- configs/wide.yml
base_config: base.yml
base_width: 128
--- configs/models/small.yml
scale: 0
--- configs/models/large.yml
scale: 3
--- configs/models/broken.yml
kind: spares
colour: red
--- schema.py
import enum, time, jax
from pydantic import BaseModel, Field, model_validator

class Kind(str, enum.Enum):
    DENSE = "dense"
    SPARSE = "sparse"
    MIXED = "mixed"

class Config(BaseModel):
    model: str = "small"
    kind: Kind = Kind.DENSE
    base_width: int = Field(1, gt=0)
    scale: int = 0
    per_device: float = 1
    use_cache: bool = False
    note: str | None = None
    spare: int = 0
    width: int | None = None
    batch: int | None = None
    stamp: str = ""

    @model_validator(mode="after")
    def derive(self):
        if self.use_cache and self.kind == Kind.SPARSE:
            raise ValueError(f"a cache cannot serve {self.kind.value} layers")
        self.width = 2**self.scale * self.base_width
        self.batch = int(self.per_device * len(jax.devices()))
        if time.time() > 0:
            self.stamp = "late"
        return self
--- loader.py
import os
from omegaconf import OmegaConf
from schema import Config

class Frozen:
    def __init__(self, config):
        self._values = config.model_dump()
    def __getattr__(self, name):
        return self._values[name]

def read(path):
    own = OmegaConf.load(path)
    base = own.pop("base_config", None)
    return OmegaConf.merge(read(os.path.join(os.path.dirname(path), base)), own) if base else own

def initialize(argv):
    given = OmegaConf.from_cli(argv[2:])
    first = OmegaConf.merge(read(argv[1]), given)
    model = OmegaConf.load(os.path.join(os.path.dirname(__file__), "configs", "models", f"{first.model}.yml"))
    values = OmegaConf.to_container(OmegaConf.merge(first, model, given), resolve=True)
    for key, value in values.items():
        value = os.environ.get("APP_" + key.upper(), value)
        values[key] = None if value == "none" else value
    return Frozen(Config(**values))
--- layers.py
class Dense:
    def run(self): return dense_kernel()
class Sparse:
    def run(self): return sparse_kernel()
def dense_kernel(): ...
def sparse_kernel(): ...
def fill_cache(): ...
def pick(hp):
    if hp.kind == "dense":
        return Dense
    elif hp.kind == "sparse":
        return Sparse
    raise ValueError(hp.kind)
--- train.py
import sys, layers, loader
def warm(hp):
    if not hp.use_cache:
        return
    layers.fill_cache()
def main(argv):
    hp = loader.initialize(argv)
    warm(hp)
    print(hp.width, hp.batch, hp.note, hp.stamp, hp.model, hp.widht)
    layers.pick(hp)().run()
if __name__ == "__main__":
    main(sys.argv)
"#;

fn config(project: &Sandbox, options: &str) -> Value {
    project.sh(&format!("libdoc config --format json {options}")).json()
}

fn values(project: &Sandbox, options: &str) -> Value {
    let all = config(project, options)["values"].take();
    all.as_object().unwrap().iter().map(|(key, entry)| (key.clone(), entry["value"].clone())).collect()
}

#[test]
fn values_come_from_the_projects_own_loader_and_validators() {
    let project = Sandbox::new(TRAINER);
    for (options, width, batch) in [
        ("--devices 4", 64, 8),
        ("--devices 4 --set model=large --set per_device=0.5", 512, 2),
        ("--devices 8 --config configs/wide.yml --env APP_SCALE=1", 256, 16),
    ] {
        assert_eq!(values(&project, &format!("width batch {options}")), json!({"width": width, "batch": batch}));
    }
    assert_eq!(values(&project, "kind note"), json!({"kind": "dense", "note": null}));
    assert_eq!(project.sh("APP_SCALE=5 libdoc -q config width | head -1").stdout, "width = 64\n");
}

#[test]
fn origins_list_the_deciding_line_first() {
    let project = Sandbox::new(TRAINER);
    let found = config(&project, "--config configs/wide.yml --set model=large --set spare=2");
    let from = |key: &str| {
        let places = found["values"][key]["from"].as_array().unwrap().iter();
        places
            .map(|place| format!("{}:{}", place["path"].as_str().unwrap_or("null"), place["line"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(from("base_width"), ["configs/wide.yml:2", "configs/base.yml:3", "schema.py:12"]);
    assert_eq!(from("spare")[..2], ["null:null", "configs/base.yml:8"]);
    assert_eq!(from("width")[..2], ["schema.py:26", "configs/models/large.yml:1"]);
    assert_eq!(from("note")[0], "configs/base.yml:7");
}

#[test]
fn what_cannot_be_evaluated_is_unknown_with_the_reason() {
    let unknown = config(&Sandbox::new(TRAINER), "")["unknown"].take();
    assert_eq!(unknown.as_object().unwrap().len(), 2);
    assert_has(unknown["batch"].as_str().unwrap(), &["give --devices", "schema.py:27"]);
    assert_has(unknown["stamp"].as_str().unwrap(), &["`time.time` is not evaluated"]);
}

#[test]
fn refused_settings_get_the_validators_message_and_no_values() {
    let project = Sandbox::new(TRAINER);
    let answer = project.run("libdoc config --set use_cache=true --set kind=sparse --format json").exits(1).json();
    assert_eq!(
        answer["rejected"],
        json!([{"message": "a cache cannot serve sparse layers", "path": "schema.py", "line": 25}])
    );
    assert_eq!(answer["values"], json!({}));
    for (options, code, message) in [
        ("--set base_width=0", 1, "`base_width` is 0: Input should be greater than 0"),
        ("--set kind=spares", 1, "did you mean `sparse`"),
        ("--set model=huge", 1, "configs/models/huge.yml"),
        ("--set base_widht=1", 1, "did you mean `base_width`"),
        ("widht", 1, "did you mean `width`"),
        ("--set width", 2, "write it as KEY=VALUE"),
        ("--env HOME", 2, "write it as NAME=VALUE"),
        ("--config gone.yml", 2, "gone.yml: no such configuration file"),
    ] {
        assert_has(&project.run(&format!("libdoc config {options}")).exits(code).all(), &[message]);
    }
}

#[test]
fn against_keeps_only_what_differs() {
    let found = config(&Sandbox::new(TRAINER), "--config configs/wide.yml --against configs/base.yml --devices 1");
    let differing =
        found["values"].as_object().unwrap().iter().map(|(key, it)| format!("{key} {} {}", it["value"], it["other"]));
    assert_eq!(differing.collect::<Vec<_>>(), ["base_width 128 64", "width 128 64"]);
}

#[test]
fn lint_finds_each_kind_of_drift() {
    let findings = Sandbox::new(TRAINER).run("libdoc config --lint --format json").exits(1).json()["findings"].take();
    let short = |it: &Value| format!("{}:{} {} {}", it["path"], it["line"], it["kind"], it["key"]).replace('"', "");
    assert_eq!(
        findings.as_array().unwrap().iter().map(short).collect::<Vec<_>>(),
        [
            "configs/base.yml:8 unread spare",
            "configs/models/broken.yml:1 invalid kind",
            "configs/models/broken.yml:2 undeclared colour",
            "layers.py:13 unhandled kind",
            "train.py:9 undeclared widht",
        ]
    );
}

#[test]
fn a_key_that_code_may_read_by_a_computed_name_or_whole_is_not_unread() {
    let project = Sandbox::new(
        r#"
--- config.yaml
size_a: 1
adam: {rate: 1}
steps: 1
idle: 1
--- run.py
import yaml, optimizers
def main(axis):
    config = yaml.safe_load(open("config.yaml"))
    return config[f"size_{axis}"], optimizers.Adam(**config["adam"]), config["steps"]
"#,
    );
    assert_eq!(field_of_each(&project.run("libdoc config --lint --format json").json()["findings"], "key"), ["idle"]);
}

#[test]
fn an_object_that_is_only_named_like_the_configuration_supports_no_negative_statement() {
    let project = Sandbox::new(
        "--- config.yaml\na: 1\nb: 2\n--- run.py\ndef run(config):\n    return config.a, config.b, config.c",
    );
    project.sh("libdoc config --lint");
    assert_lacks(&(project.page("run.py") + &project.page("configuration")), &["not declared", "never declared"]);
}

#[test]
fn pages_show_formulas_and_what_a_key_selects() {
    let project = Sandbox::new(TRAINER);
    assert_has(&project.page("train.py"), &["width | computed as 2**self.scale * self.base_width"]);
    assert_has(&project.page("layers.py"), &["kind | dense | Dense", "kind | sparse | Sparse"]);
    assert_has(&project.sh("libdoc show kind").stdout, &["sparse → Sparse"]);
}

#[test]
fn without_a_loader_files_follow_their_parents() {
    let project = Sandbox::new(
        "--- configs/base.yml\nnet: {depth: 1, width: 2}\nkey: !ENV KEY\ncount: !!str 4\n--- configs/fast.yml\nnet: {depth: 3}\n--- configs/run.yml\n_base_: [base.yml, fast.yml]\nnet: {width: 5}",
    );
    assert_eq!(values(&project, "--config configs/run.yml"), json!({"net.depth": 3, "net.width": 5, "count": "4"}));
    assert_has(config(&project, "key")["unknown"]["key"].as_str().unwrap(), &["`!ENV`"]);
}

#[test]
fn toml_and_json_are_loaded_and_documented() {
    for (file, text, module) in [
        ("config.toml", "[net]\ndepth = 3 # Layers.", "tomllib"),
        ("settings.json", "{\n\"net\": {\"depth\": 3}}", "json"),
    ] {
        let project = Sandbox::new(&format!(
            "--- {file}\n{text}\n--- run.py\nimport {module}\ndef load():\n    with open('{file}', 'rb') as file:\n        data = {module}.load(file)\n    data['twice'] = 2 * data['net']['depth']\n    return data\ndef run():\n    return load()['net']['depth']"
        ));
        assert_eq!(values(&project, "--set net.depth=4"), json!({"net.depth": 4, "twice": 8}));
        assert_eq!(config(&project, "")["values"]["net.depth"]["from"], json!([{"path": file, "line": 2}]));
        assert_has(&project.page("run.py"), &["net.depth | 3"]);
    }
}

#[test]
fn a_class_or_a_function_is_a_configuration_too() {
    let project = Sandbox::new(
        r#"
--- job.py
from dataclasses import dataclass, field
@dataclass
class Net:
    depth: int = 1
    width: int = 2
@dataclass
class JobConfig:
    name: str
    net: Net = field(default_factory=lambda: Net(width=8))
    size: int = field(init=False)
    def __post_init__(self):
        self.size = self.net.depth * self.net.width
def big():
    return JobConfig("big", Net(10, 10))
def run(job: JobConfig):
    return job.size
"#,
    );
    assert_eq!(values(&project, "--set net.depth=3"), json!({"net.depth": 3, "net.width": 8, "size": 24}));
    assert_eq!(values(&project, "name size --config job.py:big --set net.width=2"), json!({"name": "big", "size": 20}));
}

#[test]
fn a_library_that_is_given_the_values_may_change_them() {
    let project = Sandbox::new(
        "--- config.yaml\na: {x: 1}\nb: {x: 2}\n--- run.py\nimport yaml, other\ndef load_config():\n    config = yaml.safe_load(open('config.yaml'))\n    other.fill(config['a'])\n    print(config['b'])\n    return config",
    );
    assert_eq!(values(&project, ""), json!({"b.x": 2}));
}

#[test]
fn code_without_an_end_or_without_bounds_gives_unknown_values() {
    for body in [
        "while True: pass",
        "self.__post_init__()",
        "self.a = 'x'\n        while True: self.a += self.a",
        "self.a = [1]\n        for _ in range(99): self.a = [self.a, self.a]",
        "self.a = 9**9**9",
        "self.a = list(range(10**12))",
        "self.a = []\n        self.a.append(self.a)",
    ] {
        let project = Sandbox::new(&format!(
            "--- a.py\nimport dataclasses\n@dataclasses.dataclass\nclass RunConfig:\n    a: object = 1\n    def __post_init__(self):\n        {body}"
        ));
        assert!(config(&project, "")["unknown"]["a"].is_string(), "{body}");
    }
}

#[test]
fn a_loader_reads_nothing_outside_the_root() {
    let outer = Sandbox::new(
        "--- secret.yaml\nkey: 1\n--- inner/libdoc.toml\n--- inner/config.yaml\na: 1\n--- inner/run.py\nimport yaml\ndef load_config():\n    return {**yaml.safe_load(open('config.yaml')), **yaml.safe_load(open('../secret.yaml'))}",
    );
    assert_lacks(&outer.at("inner").run("libdoc config --format json").stdout, &["\"key\""]);
}

#[test]
fn a_large_reference_is_split_and_links_to_its_keys_still_land() {
    let keys = |count: usize| {
        (0..count).map(|at| format!("  key_{at}: 1 # {}\n", "Long words. ".repeat(30))).collect::<String>()
    };
    let reader = "--- run.py\ndef run(config):\n    return config.net.key_0, config.data.key_0";
    let project = Sandbox::documented(&format!("--- configs/base.yml\nnet:\n{}data:\n{}{reader}", keys(2), keys(2)));
    project.write("configs/base.yml", format!("net:\n{}data:\n{}", keys(900), keys(2)));
    project.sh("libdoc update && libdoc check && test -z \"$(find Library -size +400k)\"");
    let link = "<a id=\"key-data-key_1\"></a>[`data.key_1`](configuration/base-yml-data.keys.md#key-data-key_1)";
    assert_has(&project.read("Library/configuration.md"), &[link]);
    assert_has(&project.sh("libdoc show net.key_99").stdout, &["Library/configuration/base-yml-net-3.keys.md"]);
    project.write("configs/base.yml", format!("net:\n{}data:\n{}", keys(2), keys(2)));
    assert_eq!(project.sh("libdoc -q update && git status --porcelain Library").stdout, "");
}

#[test]
fn a_script_that_loads_for_itself_gets_its_command_line_on_top() {
    let project = Sandbox::new(
        r#"
--- configs/base.yaml
lr: 0.1
epochs: 10
--- main.py
import argparse, yaml
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--config", default="configs/base.yaml")
    parser.add_argument("--lr", type=float)
    parser.add_argument("--epochs", type=int, default=3)
    args = parser.parse_args()
    with open(args.config) as file:
        cfg = yaml.safe_load(file)
    for key, value in vars(args).items():
        if value is not None and key != "config":
            cfg[key] = value
    print(cfg["lr"], cfg["epochs"])
"#,
    );
    assert_eq!(values(&project, ""), json!({"lr": 0.1, "epochs": 3}));
    assert_eq!(values(&project, "--set lr=2"), json!({"lr": 2.0, "epochs": 3}));
}

#[test]
fn keys_that_a_loader_adds_or_wraps_are_values_and_no_drift() {
    let project = Sandbox::new(
        r#"
--- config.yaml
model: {name: vit}
--- main.py
import yaml
class Config:
    def __init__(self, data):
        self._data = data
    def __getattr__(self, key):
        value = self._data[key]
        return Config(value) if isinstance(value, dict) else value
def load_config():
    return Config(yaml.safe_load(open("config.yaml")))
def main():
    print(load_config().model.name)
"#,
    );
    assert_eq!(values(&project, ""), json!({"model.name": "vit"}));
    let project = Sandbox::new(
        "--- config.yaml\nport: 1\n--- main.py\nimport yaml\nDEFAULTS = {'workers': 4}\ndef load_config():\n    return DEFAULTS | yaml.safe_load(open('config.yaml'))\ndef main():\n    cfg = load_config()\n    print(cfg['port'], cfg['workers'], cfg['prot'])\n",
    );
    assert_eq!(
        field_of_each(&project.run("libdoc config --lint --format json").exits(1).json()["findings"], "key"),
        ["prot"]
    );
}

#[test]
fn a_change_through_a_value_that_may_be_either_of_two_makes_both_unknown() {
    let project = Sandbox::new(
        "--- a.py\nimport dataclasses, time\n@dataclasses.dataclass\nclass RunConfig:\n    a: object = 1\n    b: int = 2\n    def __post_init__(self):\n        self.a, other = [1], [2]\n        (self.a if time.time() else other).append(3)\n",
    );
    assert_eq!(values(&project, "--config a.py:RunConfig"), json!({"b": 2}));
}

#[test]
fn a_file_of_variables_that_is_not_read_gets_a_warning() {
    let project = Sandbox::new(
        "--- app.py\nfrom pydantic_settings import BaseSettings, SettingsConfigDict\nclass Settings(BaseSettings):\n    model_config = SettingsConfigDict(env_file='.env')\n    debug: bool = False\nprint(Settings().debug)\n",
    );
    assert_has(&project.sh("libdoc config").stderr, &[".env", "--env"]);
}

#[test]
fn the_settings_can_name_a_json_file_of_any_name() {
    let project =
        Sandbox::new("--- libdoc.toml\nconfig.files = ['run.json']\n--- run.json\n{\"a\": 1}\n--- main.py\nx = 1\n");
    assert_eq!(values(&project, ""), json!({"a": 1}));
}

#[test]
fn a_reference_of_very_many_classes_stays_small_and_links_to_every_part() {
    let fields: String = (0..12).map(|key| format!("    a_rather_long_key_{key}: int = 1\n")).collect();
    let module = |n: usize| {
        format!(
            "--- models/of_a_long_name/model_{n}.py\nimport dataclasses\n@dataclasses.dataclass\nclass Model{n}Config:\n{fields}def run(config: Model{n}Config):\n    return config.a_rather_long_key_0\n"
        )
    };
    let project = Sandbox::new(&(0..400).map(module).collect::<String>());
    project.sh("libdoc generate --all && libdoc check");
    let reference = project.read("Library/configuration.md");
    assert!(reference.len() < 400_000, "{}", reference.len());
    assert_has(&reference, &["## Further configurations"]);
    assert!((0..400).all(|n| reference.contains(&format!("model-{n}.keys.md"))));
}

#[test]
fn before_hydra_1_an_option_merges_at_the_top_and_over_the_primary_file() {
    let project = Sandbox::new(
        "--- conf/config.yaml\ndefaults: [{data: small}]\nevery: 10\n--- conf/data/small.yaml\ndata: {size: 1}\nevery: 2\n--- app.py\nimport hydra\n@hydra.main(config_path='conf/config.yaml')\ndef main(cfg):\n    print(cfg.every, cfg.data.size)\n",
    );
    assert_eq!(values(&project, ""), json!({"every": 2, "data.size": 1}));
}

#[test]
fn a_yield_in_a_lambda_does_not_make_the_function_around_it_a_generator() {
    let project = Sandbox::new(TRAINER);
    project.replace(
        "loader.py",
        "    own = OmegaConf.load(path)",
        "    once = lambda: (yield)\n    own = OmegaConf.load(path)",
    );
    assert_eq!(values(&project, "base_width")["base_width"], 64);
    project.write("a.py", "class A:\n    def go(self): ...\ndef make():\n    once = lambda: (yield)\n    return A()\ndef run():\n    make().go()\n");
    assert_eq!(field_of_each(&project.symbol("a.py", "A.go")["callers"], "symbol"), ["run"]);
}
