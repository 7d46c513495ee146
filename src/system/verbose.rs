//! `--verbose`: prwatch's own log lines, on standard error.

use log::{LevelFilter, Log, Metadata, Record};

use super::output::print_aside;
use crate::render::plain;

struct Verbose;

impl Log for Verbose {
    fn enabled(&self, metadata: &Metadata) -> bool {
        // What a library logs may hold anything.
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            print_aside(&format!("prwatch: {}\n", plain(&record.args().to_string())));
        }
    }

    fn flush(&self) {}
}

pub fn turn_on() {
    if log::set_logger(&Verbose).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
}

pub fn is_on() -> bool {
    log::max_level() != LevelFilter::Off
}
