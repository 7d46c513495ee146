//! Whose move it is, as pure functions of the facts, the settings and the time.

mod milestones;
mod settings;
mod verdict;

pub use milestones::{Milestones, milestones};
pub use settings::Settings;
pub use verdict::{CheckLine, Ci, Reason, Turn, Verdict, VerdictDetails, WaitingFor};
