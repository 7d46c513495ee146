//! Writing to standard output and standard error, without the panics of `println!`.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use crate::render::advice::{self, Advice};
use crate::render::{Screen, json};

/// Writes and flushes, so that success means the text has left this process.
pub fn print(text: impl AsRef<[u8]>) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_ref())?;
    out.flush()
}

/// One line, written and flushed in one piece even among threads.
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    json::write(&mut out, value)?;
    out.write_all(b"\n")?;
    out.flush()
}

/// To standard error. If that fails, there is nowhere left to say so.
pub fn print_aside(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn remark(text: &str) {
    print_aside(&Screen::stderr().prose(text));
}

pub fn advise(advice: &[Advice]) {
    print_aside(&advice::text(advice, Screen::stderr()));
}
