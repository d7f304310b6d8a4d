//! Tests through the binary, on real folders and real git repositories.

mod ask;
mod bad_input;
mod behaviour;
mod cache;
mod calls;
mod cases;
mod configuration;
mod diff;
mod faults;
mod finding;
mod formats;
mod hlo;
mod hooks;
mod notes;
mod overviews;
mod pages;
mod rust;
mod sandbox;
mod search;
mod sharding;
mod site;
mod staleness;
mod tests_and_examples;
