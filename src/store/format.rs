//! The format of a database file, and the ways of naming one to SQLite.

use std::fmt::Write as _;
use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use super::Problem;

mod embedded {
    refinery::embed_migrations!("migrations");
}

// These are stated here because asking refinery compiles a regex, which slows every start.
pub(super) const FIRST_MIGRATION: &str = "create_prwatch";
pub(super) const LATEST_VERSION: u32 = 5;

pub(super) fn migrate(db: &mut Connection, version: u32) -> Result<(), Problem> {
    let target = refinery::Target::Version(version.cast_signed());
    embedded::migrations::runner().set_grouped(true).set_target(target).run(db)?;
    Ok(())
}

/// Spells a path for SQLite, whatever bytes it holds.
pub(super) fn uri(path: &Path) -> String {
    let mut uri = String::from("file:");
    for byte in path.as_os_str().as_encoded_bytes() {
        let _ = write!(uri, "%{byte:02X}");
    }
    uri
}

/// Opens a file without a lock, and without making any file beside it.
pub(super) fn immutable(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(uri(path) + "?immutable=1", flags)
}
