//! The real executable, in a home of its own. The fake GitHub is on a Unix socket.

mod acting;
mod check;
mod config;
mod database;
mod external;
mod figures;
mod hardening;
mod history;
mod mcp;
mod notifying;
mod quotes;
mod reading;
mod reviews;
mod sandbox;
mod schedule;
mod terminal;
mod tools;
mod waiting;
