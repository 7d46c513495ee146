//! What users type: times, patterns and names.

mod filter;
mod goal;
mod naming;
mod reader;
pub mod when;

pub use filter::{
    BadPattern, Filter, Ignore, KeyPattern, MissingHost, Pattern, Patterns, Selector,
};
pub use goal::Goal;
pub use naming::{CommitPrefix, Destination, PullName, Pushed};
pub use reader::Reader;
