use crate::sandbox::*;
use serde_json::{Value, json};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/jax/sharding");

fn cases(name: &str) -> Vec<Value> {
    serde_json::from_str(&std::fs::read_to_string(format!("{FIXTURES}/{name}")).unwrap()).unwrap()
}

const MESHED: &str = r#"
--- configs/base.yml
model_name: default
mesh_axes: [data, stage, fsdp, tensor, autoregressive]
logical_axis_rules:
  - [batch, [data, fsdp]]
  - [embed, fsdp]
  - [embed, [fsdp, tensor]]
  - [mlp, tensor]
dcn_data_parallelism: -1
ici_fsdp_parallelism: -1
ici_pipeline_parallelism: 1
--- configs/models/wide.yml
logical_axis_rules: [[embed, expert]]
--- configs/jobs/serve.yml
base_config: base.yml
logical_axis_rules: [[mlp, fsdp]]
--- names.py
BATCH = "batch"
--- place.py
import jax
from flax import linen as nn
def spec_of(names):
    return nn.logical_to_mesh_axes(names)
def put(x, where, explicit):
    if explicit:
        return jax.sharding.reshard(x, where)
    else:
        return jax.lax.with_sharding_constraint(x, where)
def strip(where):
    return jax.sharding.PartitionSpec(*[axis for axis in where if axis != "fsdp"])
def collect(x, where):
    return put(x, strip(where), False)
--- layer.py
from flax import linen as nn
import names, place
def dense(x, log, kernel_axes=("embed", "wide")):
    axes = (names.BATCH, None, "embed")
    log(("mlp", "mean"))
    place.collect(x, None)
    return nn.with_logical_constraint(x, axes)
"#;

#[test]
fn specs_are_those_that_flax_gave() {
    let project = Sandbox::new("");
    let cases: Vec<Value> = cases("specs.json").into_iter().filter(|case| case["config"] == "config.yml").collect();
    assert!(!cases.is_empty());
    for case in cases {
        let names: Vec<&str> =
            case["logical"].as_array().unwrap().iter().map(|name| name.as_str().unwrap_or("None")).collect();
        let ran = project.run(&format!(
            "libdoc sharding resolve {} --config '{FIXTURES}/config.yml' --format json",
            names.join(" ")
        ));
        assert_eq!(if ran.code == 0 { ran.json()["spec"].take() } else { Value::Null }, case["spec"], "{case}");
    }
}

#[test]
fn meshes_have_the_expected_shape_in_mesh_order() {
    let project = Sandbox::new(MESHED);
    for case in cases("meshes.json") {
        let settings: String =
            case["set"].as_object().unwrap().iter().map(|(key, value)| format!(" --set {key}={value}")).collect();
        let ran = project.run(&format!(
            "libdoc sharding mesh --devices {} --slices {} --format json{settings}",
            case["devices"], case["slices"]
        ));
        if case["error"] == true {
            assert_has(&ran.exits(2).stderr, &["impossible mesh", "_parallelism="]);
        } else {
            let mut shape = ran.json()["shape"].take();
            shape.as_object_mut().unwrap().retain(|_, size| *size != 1);
            assert_eq!(shape, case["shape"]);
        }
    }
    assert_has(
        &project.sh("libdoc sharding mesh --devices 8 --set ici_pipeline_parallelism=2 --format json").stdout,
        &[r#"{"stage": 2, "data": 1, "fsdp": 4"#],
    );
    assert_has(
        &project.run("libdoc sharding mesh --devices 8 --set ici_fsdp_paralelism=2").exits(2).stderr,
        &["did you mean `ici_fsdp_parallelism`"],
    );
}

#[test]
fn a_base_replaces_the_rules_and_an_overlay_only_the_names_that_it_mentions() {
    let project = Sandbox::new(MESHED);
    for (options, spec) in [
        ("", json!([["fsdp"], ["tensor"]])),
        ("--config configs/jobs/serve.yml", json!([[], ["fsdp"]])),
        ("--set model_name=wide", json!([["expert"], ["tensor"]])),
        ("--set 'logical_axis_rules=[[embed, data]]' --set override_logical_axis_rules=True", json!([["data"], []])),
        ("--devices 4", json!([["fsdp"], []])),
    ] {
        assert_eq!(
            project.sh(&format!("libdoc sharding resolve embed mlp --format json {options}")).json()["spec"],
            spec,
            "{options}"
        );
    }
}

#[test]
fn resolve_explains_itself_and_sizes_the_shard() {
    assert_has(
        &Sandbox::new(MESHED)
            .run("libdoc sharding resolve batch embed --devices 4 --shape 6,10 --dtype bfloat16")
            .exits(1)
            .stdout,
        &[
            "P('fsdp', None)",
            "embed: rule 2 [fsdp] is blocked: batch took `fsdp` (configs/base.yml:5)",
            "shape [2, 10], 40 bytes",
            "6 is no multiple of 4",
        ],
    );
}

#[test]
fn lint_finds_each_kind_of_fault_and_honours_the_allow_list() {
    let project = Sandbox::new(MESHED);
    let found = project.run("libdoc sharding lint").exits(1).stdout;
    assert_has(&found, &["configs/base.yml:6: unreachable-rule", "layer.py:3: no-rule: `wide`", "2 findings"]);
    assert_has(
        &project.run("libdoc sharding lint --set model_name=wide").exits(1).stdout,
        &["configs/models/wide.yml:1: unknown-axis"],
    );
    project.write("libdoc.toml", "[sharding]\nallow = ['wide']");
    project.sh("libdoc sharding lint --allow embed");
}

#[test]
fn the_report_and_the_pages_show_sharding_and_are_kept_fresh() {
    let project = Sandbox::new(&format!("{MESHED}--- libdoc.toml\n[sharding.aliases]\nstage = 'pp'"));
    project.sh("libdoc sharding report");
    assert_has(
        &project.page("sharding"),
        &[
            "data | dp",
            "stage | pp | ici_pipeline_parallelism: 1",
            "only the name of a mesh axis",
            "place.spec_of calls flax.linen.logical_to_mesh_axes.",
            "jax.sharding.reshard when explicit and jax.lax.with_sharding_constraint when not explicit",
            "place.strip removes fsdp. Called by layer.dense.",
            "1 | batch | data, fsdp | layer.py",
            "tensor: embed and mlp.",
        ],
    );
    assert_has(&project.page("layer.py"), &["x in dense | 'batch', None, 'embed' | P(('data', 'fsdp'), None, None)"]);
    project.replace("configs/base.yml", "[mlp, tensor]", "[mlp, data]");
    assert_has(&project.stale("").concat(), &["Library/sharding.md"]);
}

#[test]
fn a_repository_without_a_mesh_is_told_so() {
    let project = Sandbox::new(SHOP);
    assert_has(&project.run("libdoc sharding report").exits(2).stderr, &["no mesh was found"]);
    assert_lacks(&project.page("src/shop/checkout.py"), &["Sharded"]);
}

#[test]
fn resolve_follows_constants_takes_keys_for_sizes_and_warns_of_a_name_without_a_rule() {
    let project = Sandbox::new(&MESHED.replace("model_name: default", "model_name: default\nwidth: 12"));
    let ran = project.sh("libdoc sharding resolve BATCH wide --devices 4 --shape 8,width");
    assert_has(&ran.stdout, &["P('fsdp', None)", "BATCH is `batch`", "shape [2, 12]"]);
    assert_has(&ran.stderr, &["`wide` has no rule"]);
    assert_has(
        &project.run("libdoc sharding resolve mlp --devices 4 --shape widht").exits(2).stderr,
        &["did you mean `width`"],
    );
    assert_has(&project.sh("libdoc sharding resolve embed --nnx").stdout, &["P(('fsdp', 'tensor'))"]);
}

#[test]
fn the_projects_own_loader_decides_the_rules() {
    let project = Sandbox::new(&format!(
        "{}--- configs/meshes/flat.yml\nlogical_axis_rules:\n  - [mlp, data]\n--- load.py\nimport yaml\ndef load_config(path):\n    config = yaml.safe_load(open(path))\n    if config['mesh']:\n        config.update(yaml.safe_load(open(f\"configs/meshes/{{config['mesh']}}.yml\")))\n    return config\nload_config('configs/base.yml')",
        MESHED.replace("model_name: default", "mesh: ''")
    ));
    assert_has(
        &project.sh("libdoc sharding resolve mlp --set mesh=flat").stdout,
        &["P('data')", "configs/meshes/flat.yml:2"],
    );
}

#[test]
fn stacked_axes_are_linted_and_a_gather_is_found_through_helpers() {
    let project = Sandbox::new(&format!(
        r#"{MESHED}--- more.py
import jax, place
from flax import linen as nn
DROPPED = ("fsdp",)
def stack(layer, axis_name):
    return nn.scan(layer, metadata_params={{nn.PARTITION_NAME: axis_name}})
def peel(spec, axes):
    return jax.sharding.PartitionSpec(*[None if axis in axes else axis for axis in spec])
def whole(spec):
    return peel(spec, DROPPED)
def gather(x, spec):
    return place.put(stack(x, "repeats"), whole(spec), False)
"#
    ));
    assert_has(&project.run("libdoc sharding lint").exits(1).stdout, &["more.py:11: no-rule: `repeats`"]);
    project.sh("libdoc sharding report");
    assert_has(
        &project.page("sharding"),
        &["more.gather places arrays, and uses a sharding from which more.whole removes fsdp"],
    );
}
