//! The JAX and Flax functions that shard arrays, and how code names logical axes.

use super::table::is_listed;
use crate::prelude::*;

/// Mesh axes in the vocabulary of other frameworks.
pub const ALIASES: [(&str, &str); 3] = [("data", "dp"), ("fsdp", "fsdp"), ("tensor", "tp")];

/// Library functions that take logical axes.
pub fn takes_logical_axes(function: &str) -> bool {
    function.starts_with("flax.")
        && is_listed(
            "with_logical_constraint logical_to_mesh_axes with_logical_partitioning",
            function.rsplit('.').next().unwrap_or_default(),
        )
}

/// NNX's functions and classes that annotate a variable with axes.
pub fn takes_nnx_axes(function: &str) -> bool {
    function.starts_with("flax.nnx.")
        && is_listed(
            "with_partitioning with_metadata Param Variable Cache BatchStat",
            function.rsplit('.').next().unwrap_or_default(),
        )
}

/// Whether a function, parameter or variable is named as one that deals in axes.
pub fn is_about_axes(name: &str) -> bool {
    name.split('_').any(|word| {
        let starts_with = |stem: &&str| word.get(..stem.len()).is_some_and(|head| head.eq_ignore_ascii_case(stem));
        ["axes", "axis", "logical", "spec", "specs"].iter().any(|known| word.eq_ignore_ascii_case(known))
            || ["shard", "partition", "pspec", "constrain"].iter().any(starts_with)
    })
}

/// Whether a parameter or variable is named as one that holds logical axes, and no other kind.
pub fn names_logical_axes(name: &str) -> bool {
    name.contains("logical_ax") && !name.contains("rule")
}

/// A step on the way from configuration to placed array.
#[derive(Clone, Copy, Serialize)]
pub enum Step {
    Mesh,
    Spec,
    Sharding,
    Placing,
}

impl Step {
    pub const ALL: [Step; 4] = [Step::Mesh, Step::Spec, Step::Sharding, Step::Placing];

    pub fn is_made_by(self, function: &str) -> bool {
        let makers = match self {
            Step::Mesh => "jax.experimental.mesh_utils.create_* jax.make_mesh jax.sharding.Mesh",
            Step::Spec => {
                "flax.linen.logical_to_mesh* flax.linen.spmd.logical_to_mesh* flax.linen.partitioning.logical_to_mesh*"
            }
            Step::Sharding => "jax.sharding.NamedSharding jax.NamedSharding",
            Step::Placing => "jax.lax.with_sharding_constraint jax.sharding.reshard jax.reshard",
        };
        is_listed(makers, function) && !function.contains("()")
    }
}
