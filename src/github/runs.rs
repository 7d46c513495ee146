//! Reading the checks of head commits. They are slow, so they have requests of their own.

use serde_json::{Value, json};

use super::batches::{self, Answers, Question};
use super::client::Scale;
use super::errors::Hole;
use super::wire::{RunCursors, RunPages, WireRuns};
use super::{Client, Failure, Partial, Query};
use crate::progress::Stage;
use crate::pull::{NodeId, Runs, WantedRuns};

const PAGE: u32 = 100;

// These estimates of GitHub's time, in milliseconds, keep a request to about half of its limit.
const TIME_LIMIT: u32 = 5600;
const TIME_PER_COMMIT: u32 = 140;
const TIME_PER_CHECK: u32 = 4;

pub(super) fn read(client: &mut Client, wanted: &[WantedRuns]) -> Partial<Runs> {
    let mut partial = batches::ask::<FirstPage>(client, wanted);
    let items = wanted.iter().map(|wanted| (wanted.id.clone(), wanted));
    batches::finish_each(client, &mut partial, items, read_rest);

    // A verdict needs every check, since the missing one may be the one that fails.
    let Partial { found, unread, failures } = partial;
    let whole = found.into_iter().filter(|(id, _)| !unread.contains_key(id));
    Partial { found: whole.map(|(id, pages)| (id, pages.runs)).collect(), unread, failures }
}

struct FirstPage;

impl Question for FirstPage {
    type Item = WantedRuns;
    type Answer = RunPages;

    fn id(wanted: &WantedRuns) -> &NodeId {
        &wanted.id
    }

    fn failures(wanted: &WantedRuns) -> u32 {
        wanted.failures
    }

    fn fits(batch: &[&WantedRuns]) -> bool {
        let counts = batch.iter().map(|wanted| wanted.counts.as_ref());
        let items =
            counts.map(|it| it.map_or(PAGE, |it| it.checks().min(PAGE) + it.suites.min(PAGE)));
        items.map(|items| TIME_PER_COMMIT + TIME_PER_CHECK * items).sum::<u32>() <= TIME_LIMIT
    }

    fn stage(done: usize, total: usize) -> Stage {
        Stage::ReadingChecks { done, total }
    }

    fn ask(client: &mut Client, batch: &[&WantedRuns], scale: Scale) -> Answers<RunPages> {
        let (reply, _) = client.send(Query::Checks, &variables(batch, scale, None))?;
        let answers = batch.iter().enumerate().map(|(index, wanted)| {
            let mut pages = RunPages::new(wanted);
            pages.add(
                reply.slot::<WireRuns>(&format!("pull_{index}")).map_err(Hole::into_unloaded)?,
            )?;
            Ok(pages)
        });
        Ok(answers.collect())
    }
}

/// Asks for the first page of both lists, or else for the pages at the cursors.
fn variables(batch: &[&WantedRuns], scale: Scale, next: Option<&RunCursors>) -> Value {
    let mut variables = json!({
        "size": scale.of(PAGE as usize),
        "hidden": batch.iter().any(|wanted| wanted.with_hidden),
        "jobs": next.is_none_or(|next| next.jobs.is_some()),
        "jobsAfter": next.and_then(|next| next.jobs.as_ref()),
        "suites": next.is_none_or(|next| next.suites.is_some()),
        "suitesBefore": next.and_then(|next| next.suites.as_ref()),
    });
    for (index, wanted) in batch.iter().enumerate() {
        variables[format!("id_{index}")] = json!(wanted.id);
        variables[format!("commit_{index}")] = json!(wanted.commit);
    }
    variables
}

fn read_rest(
    client: &mut Client,
    wanted: &WantedRuns,
    pages: &mut RunPages,
) -> Result<(), Failure> {
    let mut scale = Scale::default();
    while pages.next != RunCursors::default() {
        client.unless_halted()?;
        let cursors = pages.next.clone();
        let (reply, _) = client.retrying(&mut scale, |scale, _| {
            (Query::Checks, variables(&[wanted], scale, Some(&cursors)))
        })?;
        pages.add(reply.slot::<WireRuns>("pull_0").map_err(Hole::into_unloaded)?)?;
        if pages.next == cursors {
            return Err(Failure::Unexpected("a list's cursor does not advance".into()));
        }
    }
    Ok(())
}
