//! From a configuration to a mesh, and from logical axis names to a `PartitionSpec`.

mod config;
pub mod lint;
mod mesh;
mod rules;
pub mod sites;

pub use config::{NO_PROFILE, ShardingConfig};
pub use mesh::Axis;
pub use rules::{Rule, Verdict, resolve, resolve_as_nnx, spec_text};
