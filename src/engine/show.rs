//! Gathering all that is known about one pull request.

use super::{Engine, Target, read};
use crate::diff::lookups::Reread;
use crate::error::{Error, Exit, Result};
use crate::model::naming::PullName;
use crate::model::{Failure, Paging, Scope, Story, Texts, Timestamp, Warning};
use crate::store::Store;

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
        let scope = Scope { merge_box: true, gists: true, texts: true, paging };
        let round = self.round(&target, scope, Reread::All)?;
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
