//! Fetching many pull requests in batches, so that one which always fails holds up no other.
//!
//! A batch that fails is split, and its halves go to the end of the queue. How often that has
//! happened to a pull request is kept, so the next check goes on where this one stopped.

use std::collections::VecDeque;

use super::client::Scale;
use super::{Client, Failure, Partial, Unread};
use crate::progress::Stage;
use crate::pull::{BATCH, NodeId};

/// After so many failures, a pull request has a request to itself.
const ALONE: u32 = BATCH.ilog2() + 1;

/// Smaller pages than this would make a long list cost too many requests.
const MOST_HALVINGS_ALONE: u32 = 3;

/// How often one check asks for a single pull request that meets an outage.
const ATTEMPTS_ALONE: u32 = 4;

/// After so many failures in a row, a trivial request tells whether GitHub answers at all.
const FAILURES_PER_PROBE: u32 = 3;
const MAX_FAILURES_IN_A_ROW: u32 = 18;

/// An answer or a failure for each item of a request, unless the whole request failed.
pub(super) type Answers<T> = Result<Vec<Result<T, Failure>>, Failure>;

/// One question that is asked about many pull requests.
pub(super) trait Question {
    type Item;
    type Answer;

    /// No request holds more items than this.
    const MOST: usize = BATCH;

    fn id(item: &Self::Item) -> &NodeId;

    /// Returns how many earlier requests that held the item have failed.
    fn failures(_: &Self::Item) -> u32 {
        0
    }

    /// Returns whether GitHub is likely to answer a request for all of these in time.
    fn fits(_: &[&Self::Item]) -> bool {
        true
    }

    fn stage(done: usize, total: usize) -> Stage {
        Stage::ReadingDetails { done, total }
    }

    /// Sends one request.
    fn ask(client: &mut Client, items: &[&Self::Item], scale: Scale) -> Answers<Self::Answer>;
}

struct Batch<'a, Item> {
    items: Vec<&'a Item>,
    unread: Unread,
    attempts: u32,
}

impl<Item> Batch<'_, Item> {
    /// Once a pull request has a request to itself, each further failure halves its pages.
    fn scale(&self) -> Scale {
        Scale::halved((self.unread.failures + 1).saturating_sub(ALONE).min(MOST_HALVINGS_ALONE))
    }

    /// Returns whether this check gives up on the batch, now that it has met the failure.
    fn is_hopeless(&self, failure: &Failure) -> bool {
        let may_pass = matches!(failure, Failure::Unavailable(_));
        self.items.len() == 1 && (!may_pass || self.attempts + 1 >= ATTEMPTS_ALONE)
    }
}

pub(super) fn ask<Q: Question>(client: &mut Client, items: &[Q::Item]) -> Partial<Q::Answer> {
    let mut queue = pack::<Q>(items);
    let mut partial = Partial::default();
    let mut in_a_row = 0;
    while let Some(batch) = queue.pop_front_if(|_| !client.is_halted()) {
        client.progress.report(Q::stage(partial.found.len(), items.len()));
        match Q::ask(client, &batch.items, batch.scale()) {
            Ok(answers) => {
                in_a_row = 0;
                for (item, answer) in batch.items.into_iter().zip(answers) {
                    partial.add(Q::id(item).clone(), answer);
                }
            }
            Err(failure) if failure.may_be_local() => {
                in_a_row += 1;
                let is_hopeless = batch.is_hopeless(&failure);
                for part in split(batch, failure.clone()) {
                    if is_hopeless {
                        leave_unread::<Q>(&part, &mut partial);
                    } else {
                        queue.push_back(part);
                    }
                }
                if !queue.is_empty() {
                    client.session.halted_by = prepare_retry(client, in_a_row, failure).err();
                }
            }
            Err(failure) => {
                client.halt(failure);
                queue.push_front(batch);
            }
        }
    }
    if !queue.is_empty() {
        partial.failures.extend(client.session.halted_by.clone());
    }
    for batch in &queue {
        leave_unread::<Q>(batch, &mut partial);
    }
    partial
}

/// Keeps the order of the items, except that those which failed before go last.
fn pack<Q: Question>(items: &[Q::Item]) -> VecDeque<Batch<'_, Q::Item>> {
    let mut items = Vec::from_iter(items);
    items.sort_by_key(|item| Q::failures(item));
    let mut queue = VecDeque::new();
    for mut rest in items.chunk_by(|a, b| Q::failures(a) == Q::failures(b)) {
        let failures = Q::failures(rest[0]);
        let most = Scale::halved(failures).of(Q::MOST);
        while !rest.is_empty() {
            let count =
                (2..=most.min(rest.len())).take_while(|count| Q::fits(&rest[..*count])).last();
            let (items, later) = rest.split_at(count.unwrap_or(1));
            let unread = Unread { failures, cause: None };
            queue.push_back(Batch { items: items.into(), unread, attempts: 0 });
            rest = later;
        }
    }
    queue
}

/// Returns the halves of a batch that failed, or the batch again if it has a single item.
fn split<Item>(batch: Batch<'_, Item>, cause: Failure) -> impl Iterator<Item = Batch<'_, Item>> {
    let Batch { mut items, unread, attempts } = batch;
    let is_alone = items.len() == 1;
    let failures = unread.failures.saturating_add(1).max(if is_alone { ALONE } else { 0 });
    let unread = Unread { failures, cause: Some(cause) };
    let second = items.split_off(items.len().div_ceil(2));
    let parts = [items, second].into_iter().filter(|items| !items.is_empty());
    let attempts = attempts + u32::from(is_alone);
    parts.map(move |items| Batch { items, unread: unread.clone(), attempts })
}

/// Pauses after a failure, and fails if further requests are not worthwhile.
fn prepare_retry(client: &mut Client, in_a_row: u32, failure: Failure) -> Result<(), Failure> {
    if in_a_row >= MAX_FAILURES_IN_A_ROW {
        return Err(failure);
    }
    client.back_off((in_a_row - 1) % FAILURES_PER_PROBE)?;
    if in_a_row.is_multiple_of(FAILURES_PER_PROBE) {
        client.login()?;
    }
    Ok(())
}

fn leave_unread<Q: Question>(batch: &Batch<Q::Item>, partial: &mut Partial<Q::Answer>) {
    partial
        .unread
        .extend(batch.items.iter().map(|item| (Q::id(item).clone(), batch.unread.clone())));
}

/// Lets `finish` fetch the further pages of each answer, after all the batches.
///
/// An answer that it cannot finish stays among the found, and is also unread.
pub(super) fn finish_each<Item, Answer>(
    client: &mut Client,
    partial: &mut Partial<Answer>,
    items: impl Iterator<Item = (NodeId, Item)>,
    mut finish: impl FnMut(&mut Client, Item, &mut Answer) -> Result<(), Failure>,
) {
    let mut in_a_row = 0;
    for (id, item) in items {
        let Some(answer) = partial.found.get_mut(&id) else { continue };
        let Err(failure) = finish(client, item, answer) else { continue };
        let is_local = failure.may_be_local() && !client.is_halted();
        let cause = if is_local { Some(failure.clone()) } else { None };
        partial.unread.insert(id, Unread { failures: 0, cause });
        if is_local {
            in_a_row += 1;
            client.session.halted_by = prepare_retry(client, in_a_row, failure).err();
        } else {
            client.halt(failure.clone());
            partial.failures.push(failure);
        }
    }
}
