//! The conventions by which JAX training code configures a mesh and names logical axes.

use super::is_listed;

pub const MESH_AXES_KEY: &str = "mesh_axes";
pub const RULES_KEY: &str = "logical_axis_rules";
pub const REPLACES_RULES_KEY: &str = "override_logical_axis_rules";
pub const MODEL_KEY: &str = "model_name";
pub const MODELS_FOLDER: &str = "models";

/// The two levels of a mesh: within a slice, and between slices.
pub const LEVELS: [&str; 2] = ["ici", "dcn"];

/// With more than one pipeline stage, this axis goes before the data axis, in the mesh and in one rule.
pub const PIPELINE_AXIS: &str = "stage";
pub const DATA_AXIS: &str = "data";
pub const PIPELINED_RULE: (&str, &[&str]) =
    ("activation_embed_and_logits_batch", &["stage", "data", "fsdp", "fsdp_transpose", "expert"]);

/// Mesh axes in the vocabulary of other frameworks.
pub const ALIASES: [(&str, &str); 3] = [("data", "dp"), ("fsdp", "fsdp"), ("tensor", "tp")];

/// The keys that may hold the size of `axis` at `level`, the likelier first.
pub fn size_keys(level: &str, axis: &str) -> [String; 2] {
    let synonym = match axis {
        "stage" => "pipeline",
        "model" => "tensor",
        same => same,
    };
    [axis, synonym].map(|name| format!("{level}_{name}_parallelism"))
}

/// Library functions that take logical axes.
pub fn takes_logical_axes(function: &str) -> bool {
    function.starts_with("flax.")
        && is_listed(
            "with_logical_constraint logical_to_mesh_axes with_logical_partitioning",
            function.rsplit('.').next().unwrap_or_default(),
        )
}

/// Whether a function, parameter or variable is named as one that deals in axes.
pub fn is_about_axes(name: &str) -> bool {
    name.split('_').any(|word| {
        let starts_with = |stem: &&str| word.get(..stem.len()).is_some_and(|head| head.eq_ignore_ascii_case(stem));
        ["axes", "axis", "logical", "spec", "specs"].iter().any(|it| word.eq_ignore_ascii_case(it))
            || ["shard", "partition", "pspec", "constrain"].iter().any(starts_with)
    })
}

/// Whether a parameter or variable is named as one that holds logical axes, and no other kind.
pub fn names_logical_axes(name: &str) -> bool {
    name.ends_with("kernel_axes") || (name.contains("logical_ax") && !name.contains("rule"))
}

/// A step on the way from configuration to placed array, and the library functions that make it.
pub const STEPS: [(&str, &str); 4] = [
    ("Configuration to mesh", "jax.experimental.mesh_utils.create_* jax.make_mesh jax.sharding.Mesh"),
    (
        "Logical names to `PartitionSpec`",
        "flax.linen.logical_to_mesh* flax.linen.spmd.logical_to_mesh* flax.linen.partitioning.logical_to_mesh*",
    ),
    ("`PartitionSpec` to `NamedSharding`", "jax.sharding.NamedSharding jax.NamedSharding"),
    ("Placing an array", "jax.lax.with_sharding_constraint jax.sharding.reshard jax.reshard"),
];

pub fn is_step(step: usize, function: &str) -> bool {
    is_listed(STEPS[step].1, function) && !function.contains("()")
}
