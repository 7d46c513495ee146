//! What users type: times, patterns and names.

mod filter;
mod goal;
mod naming;
mod reader;
pub mod when;

pub use filter::{
    BadPattern, CheckPattern, Filter, Ignore, KeyPattern, MissingHost, Pattern, Selector, is_glob,
};
pub use goal::Goal;
pub use naming::{CommitPrefix, Destination, PullName};
pub use reader::Reader;
