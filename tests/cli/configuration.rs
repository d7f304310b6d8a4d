//! The documented project's configuration.

use crate::sandbox::*;

const CONFIGURED: &str = r#"
--- configs/base.yml
width: 1_024 # Of each layer.
# Layers in the stack,
# from bottom to top.
depth: 2
mode: fast
rate: 1.e-3
# Housekeeping
seed_order: 1
unused: 0
rl:
  rounds: 4
--- configs/big.yml
base_config: base.yml
width: 4096
--- configs/models/deep.yml
depth: 80
--- .github/workflows/ci.yml
width: 1
--- app/schema.py
from typing import Literal
from pydantic import BaseModel, Field, PositiveInt, model_validator

class Rl(BaseModel):
    rounds: int = 4
class Sizes(BaseModel):
    width: PositiveInt = Field(1024)
    depth: int = Field(3, ge=1, le=99)
class AppConfig(Sizes):
    mode: Literal["fast", "exact"] = "fast"
    rate: float = 0.001
    unused: int = 0
    seed_order: int = Field(1, description="Which generator starts first.")
    seed: int = Field(7, description="Starts the generator.")
    area: int | None = None
    rl: Rl = Rl()

    @model_validator(mode="after")
    def derive(self):
        if self.width < self.depth:
            raise ValueError("too narrow")
        self.area = self.width * self.depth
--- app/loader.py
import os, omegaconf
from app.schema import AppConfig
PREFIX = "APP_"
READ_BY_NAME = ["seed_order"]
def variable(key):
    return PREFIX + key.upper()
def load(argv, values):
    omegaconf.OmegaConf.from_cli(argv)
    for key in values:
        name = variable(key)
        values[key] = os.environ.get(name)
    return AppConfig(**values)
--- app/model.py
class Model:
    def __init__(self, config):
        self.config = config
        self.mode = config.width
    def run(self):
        cfg = self.config
        return cfg.depth, self.config.area, self.mode, cfg.wdith, getattr(cfg, "seed", 0)
def check(raw_keys, trainer_config):
    return raw_keys["mode"], raw_keys.get("rate"), trainer_config.rl.rounds
def handed(anything):
    return anything.seed
def hand(config):
    return config.depth, handed(config)
--- app/main.py
from app.loader import load
from app.model import Model
Model(load([], {})).run()
--- app/config.py
width = 3
--- app/others.py
import jax
from app import config
def library():
    return jax.config.depth, config.width
def checkpoint_shapes(config):
    return config["width"], config["hidden_size"], config["num_heads"]
def small(config):
    return config["depth"]
"#;

#[test]
fn reads_in_every_form_are_joined_to_their_defaults() {
    let reads = &Sandbox::new(CONFIGURED).module("app/model.py")["config"];
    assert_eq!(field_of_each(reads, "key"), ["area", "depth", "mode", "rate", "rl.rounds", "seed", "wdith", "width"]);
    assert_eq!(field_of_each(reads, "default"), ["null", "2", "fast", "0.001", "4", "7", "null", "1024"]);
    assert_eq!(field_of_each(reads, "lines")[5], "[7,11]");
    assert_eq!(field_of_each(reads, "defined_in")[4..6], ["configs/base.yml", "app/schema.py"]);
}

#[test]
fn other_things_called_config_are_not_the_configuration() {
    assert_eq!(Sandbox::new(CONFIGURED).module("app/others.py")["config"], serde_json::json!([]));
}

#[test]
fn a_page_shows_comments_ranges_validators_and_ways_to_override() {
    assert_has(
        &Sandbox::new(CONFIGURED).page("app/model.py"),
        &[
            "width | 1_024 | > 0 | Of each layer.",
            "depth | 2 | ≥ 1, ≤ 99 | Layers in the stack, from bottom to top.",
            "mode | fast | \"fast\", \"exact\"",
            "seed | 7 |  | Starts the generator.",
            "area | computed",
            "derive rejects self.width < self.depth.",
            "width: 1_024",
            "width=… on the command line",
            "APP_WIDTH=… in the environment",
        ],
    );
}

#[test]
fn the_reference_lists_overrides_and_what_is_amiss() {
    assert_has(
        &Sandbox::new(CONFIGURED).page("configuration"),
        &[
            "wdith | model.py",
            "Key | In the file | In the schema | \ndepth | 2 | 3 | \nNever read",
            "outside tests: unused.",
            "seed_order | 1 | int | Which generator starts first.",
            "big.yml 4096",
            "deep.yml 80",
        ],
    );
}

#[test]
fn settings_name_what_cannot_be_found() {
    let project = Sandbox::new(
        "--- tests/knobs.yaml\nspeed: 3\n--- a.py\ndef f(hp, config):\n    return hp.speed,\\\n        config.speed",
    );
    assert_eq!(project.module("a.py")["config"], serde_json::json!([]));
    project.write(
        "libdoc.toml",
        "[config]\nfiles = ['tests/knobs.yaml', 'gone.yml']\nnames = ['hp']\nignore-names = ['config']",
    );
    assert_eq!(field_of_each(&project.module("a.py")["config"], "lines"), ["[2]"]);
    assert_has(&project.run("libdoc generate --all --strict").exits(1).stderr, &["`gone.yml`, which was not found"]);
}

#[test]
fn a_dataclass_alone_is_a_schema() {
    let project = Sandbox::new(
        "--- a.py\nimport dataclasses\n@dataclasses.dataclass\nclass RunConfig:\n    steps: int = 5\ndef run(options: RunConfig):\n    return options.steps",
    );
    assert_eq!(field_of_each(&project.module("a.py")["config"], "default"), ["5"]);
}

#[test]
fn flags_and_the_command_line_are_shown() {
    let project = Sandbox::new(
        r#"
--- tool/__init__.py
--- tool/run.py
import argparse, click
from absl import flags
flags.DEFINE_enum("size", "s", ["s", "m"], "How big.")
@click.option("--loud", is_flag=True, help="Shout.")
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("-o", "--out-dir", required=True, help="Where to.")
if __name__ == "__main__":
    main()
--- launch.sh
python3 -u -m tool.run --out-dir x
--- guide.md
See `tool/run.py`.
"#,
    );
    assert_has(
        &project.page("tool/run.py"),
        &[
            "--size | \"s\" | [\"s\", \"m\"] | How big.",
            "--loud | False",
            "python -m tool.run --out-dir OUT_DIR",
            "Launched by launch.sh.",
            "Named in guide.md.",
        ],
    );
}

#[test]
fn a_hydra_group_gives_its_keys() {
    let project = Sandbox::new(
        "--- conf/config.yaml\ndefaults: [{db: mysql}, _self_]\n--- conf/db/mysql.yaml\nmode: 010\n--- a.py\ndef f(cfg):\n    return cfg.db.mode",
    );
    let reads = &project.module("a.py")["config"];
    assert_eq!([field_of_each(reads, "key"), field_of_each(reads, "default")], [["db.mode"], ["8"]]);
}

fn program(own_key: &str) -> String {
    format!(
        "
--- tracking.py
from dataclasses import dataclass
@dataclass
class Tracking:
    project: str = ''
--- apps/{own_key}/configs/run.yaml
rate: 0.5
steps: 2
model:
  {own_key}: 3
--- apps/{own_key}/train.py
from dataclasses import asdict, dataclass, field
from omegaconf import OmegaConf
from tracking import Tracking
@dataclass
class Model:
    {own_key}: int = 1
@dataclass
class TrainArgs:
    rate: float = 0.1
    steps: int = 1
    idle: int = 0
    model: Model = field(default_factory=Model)
    tracking: Tracking = field(default_factory=Tracking)
def export(group):
    for name, value in asdict(group).items():
        print(name, value)
def show(whole):
    for name, value in asdict(whole).items():
        print(name, value)
def main():
    given = OmegaConf.from_cli()
    from_file = OmegaConf.load(given.config)
    del given.config
    cfg = OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(TrainArgs()), from_file, given))
    export(cfg.tracking)
    show(cfg)
    print(cfg.rate, cfg.steps, cfg.model.{own_key})
if __name__ == '__main__':
    main()"
    )
}

#[test]
fn each_of_several_programs_loads_its_own_files() {
    let project = Sandbox::new(&["depth", "heads", "width"].map(program).concat());
    for name in ["depth", "heads", "width"] {
        let loaded = project.sh(&format!("libdoc config --config apps/{name}/configs/run.yaml --format json")).json();
        assert_eq!(loaded["values"][format!("model.{name}")]["value"], 3);
        assert_has(loaded["loader"].as_str().unwrap(), &[&format!("apps/{name}/train.py")]);
    }
}

#[test]
fn a_loop_over_a_group_reads_its_keys_and_one_over_the_whole_does_not() {
    let project = Sandbox::new(&["depth", "width"].map(program).concat());
    let findings = project.run("libdoc config --lint --format json").exits(1).json();
    assert_eq!(field_of_each(&findings["findings"], "key"), ["idle", "idle"]);
}

#[test]
fn a_read_under_a_test_for_its_key_has_a_fallback() {
    let project = Sandbox::new(
        "
--- app.py
import dataclasses
@dataclasses.dataclass
class AppConfig:
    size: int = 1
def size(cfg: AppConfig):
    if cfg.size and hasattr(cfg, 'extra'):
        return cfg.extra",
    );
    let found = project.run("libdoc config --lint").exits(1);
    assert_has(&found.all(), &["so the fallback always applies", "1 finding."]);
    assert_has(&project.run("libdoc config --config app.py").exits(2).stderr, &["app.py: is Python", "app.py:NAME"]);
}

#[test]
fn a_hydra_program_may_load_the_file_of_its_own_name() {
    let program = |name: &str, epochs: u32| {
        format!(
            "
--- conf/{name}.yaml
epochs: {epochs}
--- {name}.py
import hydra, pathlib, base
@hydra.main(version_base=None, config_path='conf', config_name=pathlib.Path(__file__).stem)
def main(cfg):
    print(base.Run(cfg).cfg.epochs)
--- base.py
class Run:
    def __init__(self, cfg):
        self.cfg = cfg"
        )
    };
    let project = Sandbox::new(&(program("short", 10) + &program("long", 99)));
    assert_has(&project.page("short.py"), &["epochs | 10 |"]);
    assert_has(&project.page("long.py"), &["epochs | 99 |"]);
}

#[test]
fn a_whole_schema_beats_a_nearer_part_and_a_default_proves_no_key() {
    let project = Sandbox::new(
        "
--- app/configs/base.yml
name: x
rate: 1
epochs: 2
seed: 3
--- core/schema.py
from dataclasses import dataclass
@dataclass
class TrainConfig:
    name: str
    rate: int
    epochs: int
    seed: int
def steps(config: TrainConfig):
    if getattr(config, 'warmup', True):
        return config.warmup + config.epochs
--- app/optimizer.py
from dataclasses import dataclass
@dataclass
class OptimizerConfig:
    name: str = 'adam'
    rate: int = 1",
    );
    assert_has(&project.page("core/schema.py"), &["Declared by app/configs/base.yml and"]);
    assert_has(&project.run("libdoc config --lint").exits(1).stdout, &["schema.py:10: undeclared"]);
}

#[test]
fn a_factorys_default_and_an_options_help_lead_to_the_configuration() {
    let flask = Sandbox::new(
        "
--- app.py
from flask import Flask
class Base:
    PAGE = 25
def create_app(given=Base):
    app = Flask(__name__)
    app.config.from_object(given)
    return app",
    );
    assert_has(&flask.sh("libdoc config PAGE").stdout, &["PAGE = 25"]);
    let trainer = Sandbox::new(
        "
--- configs/a.yml
rate: 1
epochs: 2
--- train.py
import argparse, os, yaml
def load_config():
    parser = argparse.ArgumentParser()
    parser.add_argument('-opt', required=True, help='Path to the YAML file.')
    path = parser.parse_args().opt
    return yaml.safe_load(open(path) if os.path.isfile(path) else path), path
def main():
    config, path = load_config()
    print(config['rate'], config['epochs'])",
    );
    assert_has(&trainer.sh("libdoc config rate --config configs/a.yml").stdout, &["rate = 1"]);
    assert_has(&Sandbox::new("--- a.py\nx = 1").sh("libdoc config --lint").stderr, &["nothing is checked"]);
}
