//! Gathering all that is known about one pull request.

use super::{Engine, Warning};
use crate::args::PullName;
use crate::diff::DeltaId;
use crate::error::{Error, Exit, Result};
use crate::github::Failure;
use crate::pull::{Discussion, Event, Paging, Scope, Texts, Timestamp};
use crate::query::{Target, read};
use crate::store::{Archived, Open, Store};

pub struct Shown {
    pub story: Story,
    pub warnings: Vec<Warning>,
}

impl Shown {
    pub fn exit(&self) -> Exit {
        if self.warnings.iter().filter_map(Warning::failure).any(Failure::is_about_login) {
            Exit::NotLoggedIn
        } else {
            Exit::after(&self.warnings)
        }
    }
}

impl Engine<'_> {
    /// Refreshes the pull request, and reads the texts as far back as `paging` goes.
    ///
    /// If GitHub cannot be reached, the story is what the database has.
    pub fn show(&self, name: &PullName, paging: Paging) -> Result<Shown> {
        let target = match self.find(name) {
            Err(Error::GitHub(failures)) => {
                let Ok(story) = self.show_offline(name) else {
                    return Err(Error::GitHub(failures));
                };
                return Ok(Shown {
                    story,
                    warnings: failures.into_iter().map(Warning::Failed).collect(),
                });
            }
            found => found?,
        };
        let scope = Scope { requirements: true, classes: true, texts: true, paging };
        let round = self.round(&target, scope)?;
        Ok(Shown { story: self.story(&target, round.texts)?, warnings: round.warnings })
    }

    pub fn show_offline(&self, name: &PullName) -> Result<Story> {
        let store = self.open_to_read()?;
        let target = Target::find(store.as_ref(), name)?;
        self.story_from(store, &target, None)
    }

    fn story(&self, target: &Target, texts: Option<Texts>) -> Result<Story> {
        self.story_from(self.open_to_read()?, target, texts)
    }

    fn story_from(
        &self,
        store: Option<Store>,
        target: &Target,
        texts: Option<Texts>,
    ) -> Result<Story> {
        let store = store.ok_or_else(|| Error::NoMatch(target.archived.pull.key.to_string()))?;
        let events = store.timeline(&target.account, target.id())?.events.into_iter();
        Ok(Story {
            archived: target.reload(&store)?,
            open: read::open_one(&store, target, &self.setup.config.ignore, Timestamp::now())?,
            timeline: events.filter(|event| event.public_type().is_some()).collect(),
            texts,
            cursor: store.end_of_log()?,
        })
    }
}

/// All that is known about one pull request.
#[derive(Clone, Debug)]
pub struct Story {
    pub archived: Archived,
    /// This is `None` once the pull request has finished.
    pub open: Option<Open>,
    /// The events that people see, oldest first.
    pub timeline: Vec<Event>,
    /// This is `None` unless GitHub was just asked.
    pub texts: Option<Texts>,
    /// The end of the log when the story was read.
    pub cursor: DeltaId,
}

impl Story {
    /// Returns the open threads with their texts, or none if GitHub was not just asked.
    pub fn open_threads(&self) -> &[Discussion] {
        self.texts.as_ref().map_or(&[], |texts| &texts.open_threads)
    }
}
