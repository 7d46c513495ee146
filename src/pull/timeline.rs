//! A pull request's timeline as the archive has it, and how much of it must be fetched again.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Actor, Event, EventKind, NodeId, QueryVersion};

/// The most items that one request can add to a list.
const PAGE: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Timeline {
    /// The events, oldest first.
    pub events: Vec<Event>,
    /// This is `None` until the whole timeline has been fetched once.
    pub totals: Option<Totals>,
}

pub type Timelines = BTreeMap<NodeId, Timeline>;

/// How long GitHub's lists were at the last fetch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub comments: u32,
    pub reviews: u32,
    pub commits: u32,
    #[serde(rename = "fetcher")]
    pub version: QueryVersion,
}

/// The lists in which GitHub keeps a timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Comments,
    Reviews,
    Commits,
    Events,
}

/// A window is the newest part of a list, in GitHub's order.
#[derive(Clone, Debug, Default)]
pub struct Window {
    pub events: Vec<Event>,
    /// The length of the whole list.
    pub total: u32,
    pub has_older: bool,
}

impl List {
    pub const ALL: [Self; 4] = [Self::Comments, Self::Reviews, Self::Commits, Self::Events];

    /// Returns whether the event is an item of this list that can vanish from it.
    fn can_lose(self, event: &Event) -> bool {
        matches!(
            (self, &event.kind),
            (Self::Comments, EventKind::Commented(_))
                | (Self::Reviews, EventKind::Reviewed(_))
                | (Self::Commits, EventKind::Pushed { .. })
        )
    }
}

impl Timeline {
    /// Restores the order. On a tie the opening sorts first, and remarks sort after other events.
    pub fn sort(&mut self) {
        self.events.sort_by_key(|event| {
            (event.at, event.kind != EventKind::Opened, event.remark().is_some())
        });
    }

    /// Returns the events that GitHub still shows.
    pub fn shown(&self) -> impl DoubleEndedIterator<Item = &Event> + Clone {
        self.events.iter().filter(|event| !event.is_gone)
    }

    pub fn author(&self) -> Option<&Actor> {
        Some(&self.opening()?.by)
    }

    pub fn opening(&self) -> Option<&Event> {
        self.events.iter().find(|event| event.kind == EventKind::Opened)
    }

    /// Returns the latest event whose kind passes the test.
    pub fn last(&self, test: impl Fn(&EventKind) -> bool) -> Option<&Event> {
        self.shown().rfind(|event| test(&event.kind))
    }

    /// Returns the known events that should be in the window and are not.
    pub fn vanished(&self, list: List, window: &Window) -> Vec<&Event> {
        let fetched: BTreeSet<_> = window.events.iter().map(|event| &event.id).collect();
        let mut within = self.within(list, window);
        within.retain(|event| list.can_lose(event) && !fetched.contains(&event.id));
        within
    }

    /// Returns the known events that are no older than the window's oldest.
    fn within(&self, list: List, window: &Window) -> Vec<&Event> {
        let oldest = match window.events.first() {
            _ if !window.has_older => return self.shown().collect(),
            Some(oldest) => oldest,
            None => return Vec::new(),
        };
        if list != List::Commits {
            return self.shown().filter(|event| event.at > oldest.at).collect();
        }
        // A known push has the time when it was seen and the window has dates of commits, so the
        // two are compared by position. A branch that has only grown has lost nothing.
        let before = self.totals.as_ref().map_or(0, |totals| totals.commits) as usize;
        if window.total as usize >= before + self.count_new(window) {
            return Vec::new();
        }
        self.shown().skip_while(|event| event.id != oldest.id).collect()
    }

    fn count_new(&self, window: &Window) -> usize {
        let known: BTreeSet<_> = self.shown().map(|event| &event.id).collect();
        window.events.iter().filter(|event| !known.contains(&event.id)).count()
    }

    /// Returns whether the part of the list before the window may hold something unknown.
    pub fn needs_older(&self, list: List, window: &Window, version: &QueryVersion) -> bool {
        if !window.has_older {
            return false;
        }
        let Some(totals) = &self.totals else { return true };
        let is_known = |oldest: &Event| self.shown().any(|event| event.id == oldest.id);
        if !window.events.first().is_some_and(is_known) {
            return true;
        }
        let before = match list {
            List::Comments | List::Reviews | List::Events if totals.version.misread_timelines() => {
                return true;
            }
            List::Comments => totals.comments,
            List::Reviews => totals.reviews,
            List::Commits => totals.commits,
            // Events never vanish or show late, but a host can come to show more of them.
            List::Events => return version.has_gained_on(&totals.version),
        };
        let added = self.count_new(window);
        let expected = (before as usize + added).saturating_sub(self.vanished(list, window).len());
        let total = window.total as usize;
        // An old item that vanished is no news, so finding it is worth only one request.
        total > expected || (total < expected && total <= window.events.len() + PAGE)
    }
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::*;
    use crate::pull::{Remark, Timestamp};

    fn comments(numbers: impl IntoIterator<Item = i64>) -> Vec<Event> {
        let comment = |number: i64| {
            let at = Timestamp::MIN + TimeDelta::minutes(number);
            let act = EventKind::Commented(Remark::default());
            Event::new(NodeId(number.to_string()), at, Actor::ghost(), act)
        };
        numbers.into_iter().map(comment).collect()
    }

    #[test]
    fn paging_stops_once_the_oldest_is_known_and_the_total_adds_up() {
        let version = QueryVersion::lacking(&BTreeSet::new());
        for (case, known, newest, total, expected) in [
            ("one more", 500, [499, 500, 501], 501, false),
            ("more than the window holds", 500, [502, 503, 504], 504, true),
            ("an old one shows late", 500, [498, 499, 500], 501, true),
            ("one for another in the window", 500, [498, 500, 501], 500, false),
            ("one vanishes as an old one shows", 500, [497, 498, 500], 500, true),
            ("an old one vanishes from many", 500, [498, 499, 500], 499, false),
            ("an old one vanishes from few", 50, [48, 49, 50], 49, true),
        ] {
            let totals =
                Totals { comments: known, reviews: 0, commits: 0, version: version.clone() };
            let timeline = Timeline { events: comments(1..=known.into()), totals: Some(totals) };
            let window = Window { events: comments(newest), total, has_older: true };
            assert_eq!(timeline.needs_older(List::Comments, &window, &version), expected, "{case}");
        }
    }
}
