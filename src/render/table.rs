//! The entries of `status` on a terminal, in columns that the eye can run down.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::screen::{MIN_TITLE_WIDTH, clip, clip_start, wrap};
use super::{Screen, Tone, plain, verdict, words};
use crate::pull::Timestamp;
use crate::query::Overview;
use crate::store::Standing;

const GAP: &str = "  ";
/// With fewer columns than this for the need and the title, each entry takes two lines.
const ROOM_FOR_ONE_LINE: usize = 70;
/// On two lines, a need stands under its title unless that takes a deeper indent than this.
const MAX_INDENT: usize = 18;

pub(super) struct Table {
    /// The repositories that go by each name without an owner.
    owners: BTreeMap<String, BTreeSet<String>>,
    now: Timestamp,
    /// The width of the terminal, and of the widest cell in each column.
    width: usize,
    keys: usize,
    ages: usize,
    needs: usize,
    titles: usize,
}

struct Cells {
    key: String,
    age: String,
    need: String,
    title: String,
}

impl Table {
    pub fn new<'a>(
        all: &Overview,
        shown: impl Iterator<Item = &'a Standing>,
        width: usize,
        now: Timestamp,
    ) -> Self {
        let mut table =
            Self { owners: BTreeMap::new(), now, width, keys: 0, ages: 0, needs: 0, titles: 0 };
        for Standing { pull, .. } in all.all() {
            let owners =
                table.owners.entry(pull.key.repository.short_name().to_lowercase()).or_default();
            owners.insert(pull.key.repository.to_string());
        }
        for open in shown {
            let cells = table.cells(open);
            table.keys = table.keys.max(cells.key.width());
            table.ages = table.ages.max(cells.age.width());
            table.needs = table.needs.max(cells.need.width());
            table.titles = table.titles.max(cells.title.width());
        }
        table
    }

    pub fn entry(&self, open: &Standing, screen: Screen) -> String {
        let cells = self.cells(open);
        let link = screen.link(
            &clip_start(&cells.key, self.width.saturating_sub(GAP.len())),
            &open.pull.key.url(),
        );
        let room = self.width.saturating_sub(self.keys + self.ages + 3 * GAP.len());
        if room >= ROOM_FOR_ONE_LINE {
            self.one_line(&link, &cells, room, screen)
        } else {
            self.two_lines(&link, &cells, screen)
        }
    }

    fn cells(&self, open: &Standing) -> Cells {
        let key = &open.pull.key;
        let name = key.repository.short_name();
        let is_ambiguous = self.owners.get(&name.to_lowercase()).is_some_and(|it| it.len() > 1);
        let key = if is_ambiguous { key.to_string() } else { format!("{name}#{}", key.number) };
        let mut need = [verdict::need(open)].into_iter().chain(verdict::asides(open, self.now));
        Cells {
            key: plain(&key).into(),
            age: words::column_time(Some(self.now - open.verdict.since)),
            need: plain(&need.join(", ")).into(),
            title: plain(&open.pull.title).into(),
        }
    }

    fn one_line(&self, link: &str, cells: &Cells, room: usize, screen: Screen) -> String {
        let room = room - GAP.len();
        let kept_for_titles = self.titles.min(MIN_TITLE_WIDTH.max(room * 2 / 5));
        let needs = self.needs.min(room - kept_for_titles);
        let lines = wrap(&cells.need, needs, true);
        let title = screen.paint(&clip(&cells.title, room - needs), Tone::Faint);
        let mut text = format!(
            "{GAP}{link}{}{GAP}{}{GAP}{}{}{GAP}{title}\n",
            padding(&cells.key, self.keys),
            self.age(cells, screen),
            lines[0],
            padding(&lines[0], needs),
        );
        let indent = self.keys + self.ages + 3 * GAP.len();
        text.extend(lines[1..].iter().map(|line| format!("{:indent$}{line}\n", "")));
        text
    }

    fn two_lines(&self, link: &str, cells: &Cells, screen: Screen) -> String {
        // A long key must not leave the titles without room, so its own title takes the next line.
        let room = self.width.saturating_sub(2 * GAP.len());
        let keys = self.keys.min(room.saturating_sub(self.titles.min(MIN_TITLE_WIDTH)));
        let joint = if cells.key.width() <= keys {
            padding(&cells.key, keys) + GAP
        } else {
            format!("\n{GAP}{:keys$}{GAP}", "")
        };
        let title = screen.paint(&clip(&cells.title, room - keys), Tone::Faint);
        let (under_title, least) = (keys + 2 * GAP.len(), self.ages + 3 * GAP.len());
        let indent = if under_title <= MAX_INDENT { under_title.max(least) } else { least };
        let age = " ".repeat(indent - self.ages - GAP.len()) + &self.age(cells, screen);
        let need = wrap(&cells.need, self.width.saturating_sub(indent), true)
            .join(&format!("\n{:indent$}", ""));
        format!("{GAP}{link}{joint}{title}\n{age}{GAP}{need}\n")
    }

    fn age(&self, cells: &Cells, screen: Screen) -> String {
        padding(&cells.age, self.ages) + &screen.paint(&cells.age, Tone::Faint)
    }
}

fn padding(cell: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(cell.width()))
}
