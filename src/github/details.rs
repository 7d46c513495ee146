//! Looking pull requests up by id, and paging their lists back as far as something may be new.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::batches::{self, Answers, Question};
use super::client::Scale;
use super::errors::Hole;
use super::wire::{Pages, WireDetails};
use super::{Client, Failure, Partial, Query, Source, stacks};
use crate::pull::{
    Absence, List, Lookup, MissingFeatures, NodeId, Paging, QueryVersion, Scope, SizeHint,
    Timeline, Timelines, Wanted,
};

const LONG_WINDOW: u32 = 100;

/// How many comments are read from the end of a thread, to know what they say.
const THREAD_TAIL: u32 = 30;

// These estimates of GitHub's time, in milliseconds, keep a request within its ten seconds.
const TIME_LIMIT: u32 = 8300;
const TIME_PER_PULL_REQUEST: u32 = 125;
const TIME_PER_REQUIREMENTS: u32 = 115;

/// The names of the lists in the query's variables.
const LISTS: [(List, &str); 4] = [
    (List::Comments, "comments"),
    (List::Reviews, "reviews"),
    (List::Commits, "commits"),
    (List::Events, "events"),
];
const THREADS: &str = "threads";

pub(super) fn look_up(
    client: &mut Client,
    wanted: &[Wanted],
    known: &Timelines,
) -> Partial<Lookup> {
    let mut partial = batches::ask::<FirstPages>(client, wanted);
    let blank = Timeline::default();
    let items = wanted.iter().map(|wanted| (wanted.id.clone(), wanted));
    batches::finish_each(client, &mut partial, items, |client, wanted, answer| match answer {
        Answer::Found(pages, scope) => {
            read_older(client, wanted, *scope, pages, known.get(&wanted.id).unwrap_or(&blank))
        }
        Answer::Absent(..) => Ok(()),
    });

    let Partial { found, unread, mut failures } = partial;
    let mut lookups = BTreeMap::new();
    for (id, answer) in found {
        let lookup = match answer {
            Answer::Found(pages, _) => pages.into_lookup(known.get(&id).unwrap_or(&blank)),
            Answer::Absent(absence, failure) => {
                failures.extend(failure);
                Lookup::Absent(absence)
            }
        };
        lookups.insert(id, lookup);
    }
    let mut partial = Partial { found: lookups, unread, failures };
    stacks::apply_rules(client, &mut partial);
    partial
}

/// Finds out again what the host lacks. The query has every feature, and needs no pull request.
pub(super) fn find_missing_anew(client: &mut Client) {
    let before = client.missing();
    client.session.missing = MissingFeatures::default();
    let scope = Scope { requirements: true, ..Scope::default() };
    if client.send(Query::Details, &variables(&[], scope, Windows::SHORT)).is_err() {
        // The next check tries again. The requests that follow report any lasting failure.
        client.session.missing = before;
    }
}

enum Answer {
    /// The pages so far, and the scope in which further pages are to be read.
    Found(Box<Pages>, Scope),
    Absent(Absence, Option<Failure>),
}

struct FirstPages;

impl Question for FirstPages {
    type Item = Wanted;
    type Answer = Answer;

    fn id(wanted: &Wanted) -> &NodeId {
        &wanted.id
    }

    fn failures(wanted: &Wanted) -> u32 {
        wanted.failures
    }

    fn fits(batch: &[&Wanted]) -> bool {
        let (scope, Windows { lists: window, threads }) = shape(batch);
        let time = |size_hint: &SizeHint| {
            let threads =
                TIME_PER_REQUIREMENTS + 2 * size_hint.line_comments.min(threads * THREAD_TAIL);
            // Each item takes a millisecond. The number of events is unknown, and seldom large.
            let items =
                size_hint.comments.min(window) + size_hint.reviews.min(window) + SizeHint::WINDOW;
            TIME_PER_PULL_REQUEST + items + if scope.requirements { threads } else { 0 }
        };
        batch.iter().map(|wanted| time(&wanted.size_hint)).sum::<u32>() <= TIME_LIMIT
    }

    fn ask(client: &mut Client, batch: &[&Wanted], scale: Scale) -> Answers<Answer> {
        let (mut scope, windows) = shape(batch);
        let windows = windows.scaled(scale);
        let ids: Vec<_> = batch.iter().map(|wanted| &wanted.id).collect();
        let (reply, viewer) = match client.send(Query::Details, &variables(&ids, scope, windows)) {
            // The rules can do without a text that an old `gh` garbles.
            Err(Failure::GhGarbled) if batch.len() == 1 && scope.classes && !scope.texts => {
                scope.classes = false;
                client.send(Query::Details, &variables(&ids, scope, windows))?
            }
            result => result?,
        };
        let version = QueryVersion::lacking(&client.session.missing.lacks);
        let slots = reply.slots_for::<WireDetails>(&ids)?.into_iter().zip(batch);
        let answers = slots.map(|(slot, wanted)| match slot {
            Ok(node) => {
                let pages = Pages::new(node, &viewer, scope, version.clone())?;
                let own = Scope { classes: scope.classes && wanted.scope.classes, ..wanted.scope };
                Ok(Answer::Found(pages.into(), own))
            }
            Err(Hole::NotFound) => Ok(Answer::Absent(Absence::NotFound, None)),
            Err(Hole::Forbidden(_)) => Ok(Answer::Absent(Absence::Forbidden, None)),
            Err(Hole::SingleSignOn) => {
                Ok(Answer::Absent(Absence::Forbidden, Some(Failure::SingleSignOn)))
            }
            Err(hole @ Hole::Unloaded(_)) => Err(hole.into()),
        });
        Ok(answers.collect())
    }
}

/// How many items to ask for of each list of the timeline, and how many threads.
#[derive(Clone, Copy)]
struct Windows {
    lists: u32,
    threads: u32,
}

impl Windows {
    const SHORT: Self = Self { lists: SizeHint::WINDOW, threads: SizeHint::WINDOW };
    const LONG: Self = Self { lists: LONG_WINDOW, threads: LONG_WINDOW };

    fn scaled(self, scale: Scale) -> Self {
        let scaled = |size: u32| scale.of(size as usize) as u32;
        Self { lists: scaled(self.lists), threads: scaled(self.threads) }
    }
}

/// Returns the scope and the windows that serve a whole batch.
fn shape(batch: &[&Wanted]) -> (Scope, Windows) {
    let mut scope = Scope::default();
    let mut windows = Windows::SHORT;
    for wanted in batch {
        scope.requirements |= wanted.scope.requirements;
        scope.stand_ins |= wanted.scope.stand_ins;
        scope.classes |= wanted.scope.classes;
        scope.texts |= wanted.scope.texts;
        if wanted.size_hint.longest > SizeHint::WINDOW {
            windows.lists = LONG_WINDOW;
        }
        if wanted.size_hint.line_comments > SizeHint::WINDOW {
            windows.threads = LONG_WINDOW;
        }
    }
    (scope, windows)
}

fn variables(ids: &[&NodeId], scope: Scope, windows: Windows) -> Value {
    let mut variables = json!({
        "ids": ids,
        "size": windows.lists,
        "timeline": true,
        "requirements": scope.requirements,
        "bodies": scope.classes || scope.texts,
        "standIns": scope.stand_ins,
        "lineSize": if scope.classes { LONG_WINDOW } else { 1 },
        "texts": scope.texts,
        "threadSize": windows.threads,
        "threadTail": if scope.texts { LONG_WINDOW } else { THREAD_TAIL },
        THREADS: scope.requirements || scope.texts,
    });
    for (_, name) in LISTS {
        variables[name] = true.into();
    }
    variables
}

/// Asks for nothing but the page before each of the cursors.
fn variables_for_older(
    id: &NodeId,
    scope: Scope,
    windows: Windows,
    cursors: &[(&str, Option<String>)],
) -> Value {
    let mut variables =
        variables(&[id], Scope { requirements: false, stand_ins: false, ..scope }, windows);
    variables["timeline"] = cursors.iter().any(|(name, _)| *name != THREADS).into();
    for name in LISTS.map(|(_, name)| name).into_iter().chain([THREADS]) {
        variables[name] = false.into();
    }
    for (name, cursor) in cursors {
        variables[name] = true.into();
        variables[format!("{name}Before")] = json!(cursor);
    }
    variables
}

/// Pages back through the lists. The summary stays the first page's, so whatever happens
/// meanwhile makes the next check read the pull request again.
fn read_older(
    client: &mut Client,
    wanted: &Wanted,
    scope: Scope,
    pages: &mut Pages,
    known: &Timeline,
) -> Result<(), Failure> {
    let mut scale = Scale::default();
    let mut previous = Vec::new();
    loop {
        let needs_older = |list| match scope.paging {
            Paging::ToTheStart => pages.details.window(list).has_older,
            Paging::Never | Paging::UntilKnown => {
                known.needs_older(list, pages.details.window(list), &pages.details.version)
            }
        };
        let lists = LISTS.into_iter().filter(|(list, _)| needs_older(*list));
        let mut cursors = Vec::from_iter(lists.map(|(list, name)| (name, pages.cursor(list))));
        if (scope.requirements || scope.texts) && pages.before_threads.has_previous_page {
            cursors.push((THREADS, pages.before_threads.start_cursor.clone()));
        }
        pages.details.is_complete = cursors.is_empty();
        if cursors.is_empty() || scope.paging == Paging::Never {
            return Ok(());
        }
        client.unless_halted()?;
        if cursors.iter().any(|cursor| previous.contains(cursor)) {
            return Err(Failure::Unexpected("a list's cursor does not advance".into()));
        }

        let (reply, _) = client.retrying(&mut scale, |scale, _| {
            let windows = Windows::LONG.scaled(scale);
            (Query::Details, variables_for_older(&wanted.id, scope, windows, &cursors))
        })?;
        for slot in reply.slots_for::<WireDetails>(&[&wanted.id])? {
            pages.add_older(slot.map_err(Hole::into_unloaded)?.value);
        }
        previous = cursors;
    }
}
