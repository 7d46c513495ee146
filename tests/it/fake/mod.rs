//! A small stateful GitHub that answers prwatch's own named operations.
//!
//! Its clock is the `Date` of its replies, which is the clock that a check goes by, so tests let
//! time pass without touching the machine's.

mod api;
pub mod relay;
mod server;
mod world;

pub use api::Fault;
pub use server::Server;
pub use world::{DAY, HOUR, Pull, Sight, World};
