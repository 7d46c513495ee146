//! Answers from the database alone.

mod overview;
pub mod read;
mod schedule;
pub mod stats;
mod target;

pub use overview::{Caveat, Group, Overview, Status, Unseen};
pub use schedule::{Interval, LastRun, Schedule, Scheduler};
pub use target::Target;
