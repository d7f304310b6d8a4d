//! XLA dumps. Those in `fixtures/jax/hlo` are real, and their expectations are model-labelled.

use crate::sandbox::*;
use serde_json::Value;

const DUMPS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/jax/hlo");

fn read_json(path: &str) -> Value {
    serde_json::from_str(&std::fs::read_to_string(format!("{DUMPS}/{path}")).unwrap()).unwrap()
}

/// A GPU dump with asynchronous collectives in nested loops, and a stack whose innermost frame is a library's.
const GPU: &str = r#"
--- src/net/step.py
def step(x):
    return gather(x)
def other(): ...
--- dump/module_1.jit_step.gpu_target_config.pbtxt
device_description_str: "Some GPU"
--- dump/module_1.jit_step.sm_9.0_gpu_after_optimizations.txt
HloModule jit_step, num_partitions=4

FileNames
1 "/job/src/net/step.py"
2 "/env/site-packages/flax/step.py"

FileLocations
1 {file_name_id=1 function_name_id=1 line=2 end_line=2}
2 {file_name_id=2 function_name_id=1 line=90 end_line=90}

StackFrames
1 {file_location_id=1 parent_frame_id=1}
2 {file_location_id=2 parent_frame_id=2}

%inner (p: f32[2]) -> f32[8] {
  %gather-start = (f32[2]{0}, /*index=1*/f32[8]{0}) all-gather-start(%p), replica_groups=[1,4]<=[4], metadata={op_name="jit(step)/all_gather" stack_frame_id=2}
  ROOT %gather-done = f32[8]{0} all-gather-done(%gather-start)
}

%outer (p: f32[2]) -> f32[2] {
  ROOT %w = (f32[2]) while(%p), condition=%c, body=%inner, backend_config={"known_trip_count":{"n":"3"}}
}

ENTRY %main (x: f32[2]) -> f32[2] {
  %x = f32[2]{0} parameter(0), sharding={devices=[2,2]<=[4] last_tile_dim_replicate}, metadata={op_name="x"}
  %w.1 = (f32[2]) while(%x), condition=%c, body=%outer, backend_config={"known_trip_count":{"n":"5"}}
  %sum-start = bf16[4]{0} all-reduce-start(%x), replica_groups={}, to_apply=%add, metadata={op_name="jit(step)/reduce_sum" stack_frame_id=1}
  ROOT %sum-done = bf16[4]{0} all-reduce-done(%sum-start)
}
"#;
const GPU_FILE: &str = "dump/module_1.jit_step.sm_9.0_gpu_after_optimizations.txt";

#[test]
fn real_dumps_give_the_expected_collectives() {
    let project = Sandbox::new("");
    for name in
        ["sum", "bf16", "fsdp", "shardmap"].iter().flat_map(|name| [format!("{name}-old"), format!("{name}-new")])
    {
        let ran = project.sh(&format!("libdoc hlo '{DUMPS}/{name}/dump' --format json"));
        let (module, expected) = (&ran.json()["modules"][0], read_json(&format!("{name}/expected.json")));
        let (found, wanted) = (module["collectives"].as_array().unwrap(), expected["collectives"].as_array().unwrap());
        assert_eq!(
            (&*ran.stderr, &module["num_partitions"], found.len()),
            ("", &expected["num_partitions"], wanted.len()),
            "{name}"
        );
        assert!(module["memory_bytes"].is_u64(), "{name}");
        for wanted in wanted {
            let found = found.iter().find(|it| it["name"] == wanted["name"]).unwrap();
            for (field, value) in wanted.as_object().unwrap() {
                let file_name = found[field].as_str().and_then(|it| it.rsplit('/').next()).map(Value::from);
                assert_eq!(file_name.as_ref().unwrap_or(&found[field]), value, "{name}: {field} of {wanted}");
            }
        }
    }
}

#[test]
fn every_notation_of_groups_is_expanded() {
    let project = Sandbox::new("");
    for case in read_json("replica_groups.json").as_array().unwrap() {
        let (text, devices) = (case["text"].as_str().unwrap(), &case["devices"]);
        project.write("m.txt", format!("HloModule m, num_partitions={devices}\nENTRY e {{\n a = f32[] all-reduce(x), replica_groups={text}, to_apply=add\n}}\n"));
        assert_eq!(
            project.sh("libdoc hlo m.txt --format json").json()["modules"][0]["collectives"][0]["groups"],
            case["groups"],
            "{text}"
        );
    }
}

#[test]
fn the_report_multiplies_loops_and_takes_the_frame_in_the_repository() {
    assert_has(
        &Sandbox::new(GPU).sh("libdoc hlo dump").stdout,
        &[
            "jit_step: 4 partitions on Some GPU\n  2 collectives, 488 B a device in all:\n    32 B all-gather of f32[8] across 4 devices, 15 times",
            "src/net/step.py:2 (step): the program asked for it with all_gather",
            "8 B all-reduce of bf16[4] across 4 devices, once\n      src/net/step.py:2 (step): the compiler added it for reduce_sum",
            "488 B  src/net/step.py:2",
            "x f32[2]: axis 0 sharded 2 ways, each piece on 2 devices",
        ],
    );
}

#[test]
fn a_damaged_dump_warns_with_the_line() {
    let project = Sandbox::new(GPU);
    project.replace(GPU_FILE, "replica_groups={}", "replica_groups=novel");
    let ran = project.sh("libdoc hlo dump");
    assert_has(&ran.all(), &["after_optimizations.txt:27: ", "at least 480 B"]);
    assert_has(&project.run("libdoc hlo src").exits(2).stderr, &["xla_dump_to"]);
}

#[test]
fn attached_figures_stand_on_the_page_until_they_are_outdated() {
    let project = Sandbox::new(GPU);
    project.sh("libdoc hlo dump --attach && rm -r dump && libdoc check");
    assert_has(
        &project.page("src/net/step.py"),
        &["step | all-gather | 32 B | 15 | 4 | the program | jit_step, 4 partitions of Some GPU"],
    );
    assert_lacks(&project.read("Library/measurements/jit_step.json"), &["/job"]);
    project.replace("src/net/step.py", "gather(x)", "x");
    assert_has(&project.page("src/net/step.py"), &["step (outdated"]);
}

#[test]
fn combined_operations_and_named_shardings_are_put_in_words() {
    let project = Sandbox::new(GPU);
    project.replace(GPU_FILE, "jit(step)/reduce_sum", "jit(step)/(jvp()/dot_general:transpose(jvp())/reduce_sum)");
    let before = project
        .read(GPU_FILE)
        .replace("{devices=[2,2]<=[4] last_tile_dim_replicate}", "{mesh['data'=2,'tensor'=2], [{'tensor'}]}");
    project.write("dump/module_1.jit_step.before_optimizations.txt", before);
    project.replace(GPU_FILE, "sharding={devices=[2,2]<=[4] last_tile_dim_replicate}, ", "");
    assert_has(
        &project.sh("libdoc hlo dump").stdout,
        &["added it for dot_general, reduce_sum\n", "x f32[2]: axis 0 sharded over tensor"],
    );
}

#[test]
fn a_measurement_that_came_or_went_counts_as_a_change_since_a_commit() {
    let project = Sandbox::documented(GPU);
    project.sh("libdoc hlo dump --attach && git checkout -- Library");
    assert!(project.stale("--since HEAD").iter().any(|it| it.contains("step.py")));
    project.sh("libdoc update");
    project.commit();
    project.sh("rm -r Library/measurements");
    assert!(project.stale("--since HEAD").iter().any(|it| it.contains("step.py")));
}
