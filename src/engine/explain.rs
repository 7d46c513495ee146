//! Adding to a story why its checks fail, and whether they fail on the base too. What cannot be
//! had is left out, and is no error.

use crate::github::{Client, Source};
use crate::pull::{CheckResult, Job, Runs, WantedRuns};
use crate::query::{ShownCheck, Story};
use crate::turn::{self, CheckLine, Ci, Settings};

/// So many of the failing checks are explained.
const EXPLAINED: usize = 5;

pub(super) fn failures(
    client: &mut Client,
    story: &mut Story,
    head: Option<Runs>,
    settings: &Settings,
) {
    let id = &story.standing.pull.id;
    let queue = story.queue_commit().and_then(|it| runs(client, WantedRuns::new(id, it)));
    if let Some(queue) = &queue {
        story.add_checks(turn::failures(queue, settings), true);
    }
    let jobs =
        Vec::from_iter([head, queue].into_iter().flatten().flat_map(|runs| runs.jobs).flatten());
    add_causes(client, story, &jobs);
    compare_with_base(client, story, &jobs);
}

fn add_causes(client: &mut Client, story: &mut Story, jobs: &[Job]) {
    let failing = story.checks.iter_mut().filter(|check| check.line.state == Ci::Failing);
    let mut check_runs = Vec::new();
    for ShownCheck { line, why, .. } in failing.take(EXPLAINED) {
        let Some(id) = &line.id else { continue };
        match job_of(line, jobs) {
            Some(status) if status.run.is_none() => why.summary.clone_from(&status.description),
            _ => check_runs.push((id, why)),
        }
    }
    let ids = Vec::from_iter(check_runs.iter().map(|(id, _)| *id));
    let mut explanations = client.explain(&story.standing.pull.key.repository, &ids);
    for (id, why) in check_runs {
        *why = explanations.remove(id).unwrap_or_default();
    }
}

/// Goes back along the base until each failing check has been seen to pass or to fail there.
fn compare_with_base(client: &mut Client, story: &mut Story, jobs: &[Job]) {
    let mut undecided = Vec::from_iter(&mut story.checks);
    undecided.retain(|check| check.line.state == Ci::Failing);
    for commit in story.surroundings.iter().flat_map(|it| &it.base_commits) {
        if undecided.is_empty() {
            return;
        }
        let wanted = WantedRuns::new(&story.standing.pull.id, commit);
        // A commit that cannot be read may be the one that mended the check.
        let Some(runs) = runs(client, WantedRuns { with_hidden: true, ..wanted }) else { return };
        undecided.retain_mut(|check| {
            let workflow = job_of(&check.line, jobs).and_then(|job| job.workflow.as_deref());
            let outcome = turn::base::outcome_on(&runs, &check.line, workflow);
            let is_undecided = outcome.is_none();
            check.failure_on_base = outcome.filter(|it| it.result == CheckResult::Failed);
            is_undecided
        });
    }
}

fn job_of<'a>(line: &CheckLine, jobs: &'a [Job]) -> Option<&'a Job> {
    jobs.iter().find(|job| job.check.id == line.id)
}

fn runs(client: &mut Client, wanted: WantedRuns) -> Option<Runs> {
    client.runs(&[wanted]).found.into_values().find(|runs| runs.jobs.is_some())
}
