//! A small stateful GitHub that answers only what a query selects.
//!
//! Its clock is the `Date` of its replies, which is the clock that a check goes by, so tests let
//! time pass without touching the machine's.

mod checks;
mod fields;
mod graphql;
mod http;
mod lists;
mod merge_box;
mod pull;
pub mod relay;
mod server;
mod shipping;
mod world;

pub use http::Fault;
pub use pull::{Deed, Pull, Sight, Thread};
pub use server::Server;
pub use world::{DAY, HOUR, Protection, START, World};
