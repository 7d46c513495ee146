//! What else touches the machine.

pub mod output;
pub mod progress;
