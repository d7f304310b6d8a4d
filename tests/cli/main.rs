//! Tests through the binary, on real folders and real git repositories.

mod bad_input;
mod behaviour;
mod calls;
mod cases;
mod configuration;
mod diff;
mod finding;
mod hlo;
mod hooks;
mod notes;
mod pages;
mod sandbox;
mod sharding;
mod staleness;
mod tests_and_examples;
