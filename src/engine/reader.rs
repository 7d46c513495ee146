//! Keeping track of what a reader has been shown.

use std::path::PathBuf;

use chrono::TimeDelta;

use super::Engine;
use crate::args::Reader;
use crate::diff::DeltaId;
use crate::error::{Error, Exit, Result};
use crate::pull::Timestamp;
use crate::store::{ReaderLock, ReaderState, Store};
use crate::warning::Warning;

/// Checks that fail for less than this are not worth a notification.
const LASTING_FAILURE: TimeDelta = TimeDelta::days(1);

/// A reader that is being shown its news. No other process shows that reader anything meanwhile.
pub struct ReaderSession {
    reader: Reader,
    database: PathBuf,
    _lock: ReaderLock,
}

impl Engine<'_> {
    pub fn session(&self, reader: Reader) -> Result<ReaderSession> {
        let database = self.setup.database.clone();
        let lock = ReaderLock::acquire(&database, &reader, || self.wait_for_lock())?;
        Ok(ReaderSession { reader, database, _lock: lock })
    }
}

impl ReaderSession {
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// Notes that the warnings were given, and moves the place if there is one to move to.
    ///
    /// Call this only once the output has been flushed.
    pub fn mark_shown(&self, place: Option<DeltaId>, warnings: &[Warning]) -> Result<()> {
        let Some(mut store) = Store::open_without_lock(&self.database)? else { return Ok(()) };
        let before = store.reader(&self.reader)?;
        let after = ReaderState {
            place: place.unwrap_or(before.place),
            failing_since: None,
            warning_codes: warnings.iter().map(Warning::code).collect(),
        };
        let has_heard_of_recovery = place.is_some()
            && self.reader == Reader::cli()
            && warnings.iter().any(|warning| matches!(warning, Warning::Recovered(_)));
        if after != before || has_heard_of_recovery {
            store.write(|writer| {
                writer.save_reader(&self.reader, &after)?;
                if has_heard_of_recovery { writer.forget_recovery() } else { Ok(()) }
            })?;
        }
        Ok(())
    }

    /// Notes that a check failed. `tell` is called once for being logged out, and once for having
    /// failed for a day.
    pub fn note_failure(&self, error: &Error, tell: impl FnOnce() -> Result<()>) -> Result<()> {
        // If the database is what fails, there is nowhere to note that, and the error says why.
        let Ok(Some(mut store)) = Store::open_without_lock(&self.database) else { return Ok(()) };
        let Ok(mut state) = store.reader(&self.reader) else { return Ok(()) };
        let now = Timestamp::now();
        let has_lasted = now - *state.failing_since.get_or_insert(now) >= LASTING_FAILURE;
        let code = match error.exit() {
            Exit::NotLoggedIn => Some("logged_out"),
            _ if has_lasted => Some("failing"),
            _ => None,
        };
        if let Some(code) = code.filter(|code| !state.warning_codes.contains(*code)) {
            tell()?;
            state.warning_codes.insert(code.into());
        }
        Ok(store.write(|writer| writer.save_reader(&self.reader, &state))?)
    }
}
