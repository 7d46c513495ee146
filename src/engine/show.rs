//! Gathering all that is known about one pull request.

use std::collections::BTreeSet;

use super::{Engine, explain};
use crate::args::PullName;
use crate::error::{Error, Exit, Result};
use crate::github::{Client, Failure};
use crate::pull::{Event, MAX_IDS, Paging, Purpose, Role, Scope};
use crate::query::{Story, Target};
use crate::warning::Warning;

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
    /// Refreshes the pull request, and reads the texts of so many of the latest `entries`, or of
    /// all.
    ///
    /// If GitHub cannot be reached, the story is what the database has.
    pub fn show(&self, name: &PullName, entries: Option<usize>) -> Result<Shown> {
        let target = match self.find(name) {
            Err(Error::GitHub(failures)) => {
                let Ok(story) = self.show_offline(name) else {
                    return Err(Error::GitHub(failures));
                };
                let warnings = failures.into_iter().map(Warning::Failed).collect();
                return Ok(Shown { story, warnings });
            }
            found => found?,
        };
        let paging = if entries.is_some() { Paging::UntilKnown } else { Paging::ToTheStart };
        let scope = Scope { texts: true, paging, ..Scope::WHOLE };
        let (target, mut round) = self.first_round(target, name, scope)?;
        self.add_look_after(&mut round, &target)?;
        if round.at.is_none()
            && target.standing.checked_at.is_none()
            && target.standing.role != Role::Author
        {
            // The database has nothing on a pull request that was only just found.
            return Err(round.error());
        }
        let mut story = self.story(&target)?;
        story.texts = round.texts;
        if story.texts.is_some()
            && !round.warnings.iter().any(|warning| warning.silences(&target.account.host))
        {
            let mut client = self.client_for(&target.account);
            add_older_texts(&mut client, &mut story, entries.unwrap_or(0));
            story.surroundings = client.surroundings(target.id());
            explain::failures(&mut client, &mut story, round.runs, &self.setup.config.settings);
        }
        Ok(Shown { story, warnings: round.warnings })
    }

    pub fn show_offline(&self, name: &PullName) -> Result<Story> {
        self.story(&self.find_known(name)?)
    }

    fn story(&self, target: &Target) -> Result<Story> {
        match self.open_to_read()? {
            Some(store) => Story::read(&store, target, &self.setup.config),
            None => Err(Error::NoMatch(target.standing.pull.key.to_string())),
        }
    }
}

/// A crowd of later comments, as a bot's can be, keeps a text out of the window that was read.
fn add_older_texts(client: &mut Client, story: &mut Story, entries: usize) {
    let mut shown = story.latest_of_bots(has_text);
    shown.extend(&story.reviews);
    shown.extend(story.latest(entries).iter().filter(|event| !story.is_bots_comment(event)));
    shown.retain(|event| has_text(event) && story.own_text(event).is_none());
    let ids: BTreeSet<_> = shown.into_iter().map(|event| &event.id).take(MAX_IDS).collect();
    for (id, texts) in client.remarks(&Vec::from_iter(ids)) {
        let remarks = &mut story.texts.get_or_insert_default().remarks;
        remarks.extend(texts.into_iter().next().map(|text| (id, text)));
    }
}

fn has_text(event: &Event) -> bool {
    let class = event.remark().and_then(|remark| remark.class);
    class.is_some_and(|class| class.purpose != Purpose::Empty) && event.is_readable()
}
