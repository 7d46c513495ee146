//! Adding to a story why its checks fail. What cannot be had is left out, and is no error.

use crate::github::{Client, Source};
use crate::pull::{Explanation, Runs, WantedRuns};
use crate::query::{ShownCheck, Story};
use crate::turn::{self, Ci, Settings};

/// So many of the failing checks are explained.
const EXPLAINED: usize = 5;

pub(super) fn failures(
    client: &mut Client,
    story: &mut Story,
    head: Option<Runs>,
    settings: &Settings,
) {
    let queue = queue_runs(client, story);
    let failed_in_queue = queue.iter().flat_map(|runs| turn::failures(runs, settings));
    story.checks.extend(failed_in_queue.map(|line| ShownCheck {
        line,
        is_in_queue: true,
        why: Explanation::default(),
    }));
    story.checks.sort_by_key(|check| check.line.state);

    let jobs =
        Vec::from_iter([head, queue].into_iter().flatten().flat_map(|runs| runs.jobs).flatten());
    let failing = story.checks.iter_mut().filter(|check| check.line.state == Ci::Failing);
    let mut check_runs = Vec::new();
    for ShownCheck { line, why, .. } in failing.take(EXPLAINED) {
        let Some(id) = &line.id else { continue };
        match jobs.iter().find(|job| job.check.id == line.id && job.run.is_none()) {
            Some(status) => why.summary.clone_from(&status.description),
            None => check_runs.push((id, why)),
        }
    }
    let ids = Vec::from_iter(check_runs.iter().map(|(id, _)| *id));
    let mut explanations = client.explain(&story.standing.pull.key.repository, &ids);
    for (id, why) in check_runs {
        *why = explanations.remove(id).unwrap_or_default();
    }
}

fn queue_runs(client: &mut Client, story: &Story) -> Option<Runs> {
    let id = &story.standing.pull.id;
    let commit = story.queue_commit()?.into();
    client
        .runs(&[WantedRuns { id: id.clone(), commit, counts: None, failures: 0 }])
        .found
        .remove(id)
}
