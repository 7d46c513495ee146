//! Figures for `report` and `stats`, as pure functions.

pub mod report;
