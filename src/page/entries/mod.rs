//! The entry of one function or class, in sections 3 and 4.

mod calls;
pub mod class;
mod docs;
pub mod function;
mod parameters;
pub mod routes;
pub mod users;
