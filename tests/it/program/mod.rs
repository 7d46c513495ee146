//! The real executable, in a home of its own.

mod acting;
mod check;
#[cfg(unix)]
mod comparing;
mod config;
mod database;
mod deciding;
#[cfg(unix)]
mod external;
mod figures;
mod following;
#[cfg(unix)]
mod hardening;
mod history;
mod mcp;
mod notifying;
mod quotes;
mod reading;
mod reviews;
mod sandbox;
mod schedule;
#[cfg(unix)]
mod terminal;
mod tools;
#[cfg(unix)]
mod unix;
mod waiting;
