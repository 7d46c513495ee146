//! Answers from the database alone.

mod coverage;
pub mod lines;
mod overview;
pub mod read;
mod schedule;
pub mod stats;
mod story;
mod target;

pub use coverage::{Coverage, Gap, Shortfall, Subject};
pub use overview::{CHECK_LASTS, Caveat, Group, Overview, Status, Unseen};
pub use schedule::{Interval, Schedule, ScheduleRecord, Scheduler, Trouble};
pub use story::{ShownCheck, Story};
pub use target::Target;
