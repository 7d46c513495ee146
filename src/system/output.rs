//! Writing to standard output and standard error, without the panics of `println!`.

use std::env;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};

use serde::Serialize;
use terminal_size::{Width, terminal_size_of};

use crate::error::{Error, Result};
use crate::query::Caveat;
use crate::render::{Screen, advice, json};
use crate::warning::Warning;

pub type Stdout = BufWriter<StdoutLock<'static>>;

pub fn screen() -> Screen {
    detect(io::stdout().is_terminal(), || terminal_size_of(io::stdout()).map(|(width, _)| width))
}

pub fn error_screen() -> Screen {
    detect(io::stderr().is_terminal(), || terminal_size_of(io::stderr()).map(|(width, _)| width))
}

fn detect(is_terminal: bool, width: impl FnOnce() -> Option<Width>) -> Screen {
    if !is_terminal {
        return Screen::default();
    }
    let has_escapes = env::var_os("TERM").is_none_or(|term| term != "dumb")
        && anstyle_query::windows::enable_ansi_colors() != Some(false);
    let Width(columns) = width().unwrap_or(Width(80));
    Screen::terminal(columns.into(), has_escapes, !anstyle_query::no_color())
}

/// Returns standard output, which no other thread can write to meanwhile.
pub fn stdout() -> Stdout {
    BufWriter::with_capacity(64 << 10, io::stdout().lock())
}

/// Writes and flushes, so that success means that the text has left this process.
pub fn print_with(write: impl FnOnce(&mut Stdout) -> io::Result<()>) -> Result<()> {
    let mut out = stdout();
    write(&mut out).and_then(|()| out.flush()).map_err(Error::Output)
}

pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    print_with(|out| out.write_all(text.as_ref()))
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print_with(|out| json::write(&mut *out, value).and_then(|()| out.write_all(b"\n")))
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn print_aside(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn print_note(text: &str) {
    print_aside(&error_screen().prose(text));
}

pub fn print_caveats(caveats: &[Caveat]) {
    for caveat in caveats {
        print_note(&advice::caveat(caveat, error_screen()));
    }
}

pub fn print_warnings(warnings: &[Warning]) {
    print_aside(&advice::warnings(warnings, error_screen()));
}

pub fn print_error(error: &Error) {
    print_aside(&advice::error(error, error_screen()));
}
