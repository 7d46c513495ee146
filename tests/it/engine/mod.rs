//! The engine, with the fake GitHub called directly. These tests run on every platform.

#[macro_use]
mod case;

mod archive;
mod backfill;
mod checks;
mod client;
mod cost;
mod damage;
mod following;
mod kinds;
mod life;
mod promise;
mod ready;
mod reviews;
mod roles;
mod shipping;
mod turns;
mod upgrade;
mod verdicts;
mod waiting;
