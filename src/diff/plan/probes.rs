//! Which pull requests may have changed in a way that the lists cannot show.

use log::debug;

use super::in_focus;
use crate::diff::need::{self, Need, have_checks_changed};
use crate::diff::{Context, Snapshot};
use crate::pull::{CheckSight, Feature, Role, Summary, WantedProbe};

/// Returns the pull requests to probe, once the details of your own have been fetched.
pub fn probes(cx: &Context) -> Vec<WantedProbe> {
    let mut wanted = Vec::new();
    for summary in in_focus(cx) {
        let id = &summary.pull.id;
        let watched = cx.snapshot(id);
        // The details say all that a probe would about the threads and the merge.
        let is_read = cx.fetched.details(id).is_some() || need::of_summary(summary, cx).is_some();
        let unchanged = if is_read { None } else { watched };
        let threads = unchanged.map(|watched| probe_of(watched).threads).unwrap_or_default();
        let why = if summary.checks == CheckSight::Unknown {
            "the list does not show its head"
        } else if summary.is_archived {
            continue;
        } else if watched.is_some_and(|watched| awaits_workflow(summary, watched)) {
            "a workflow is unfinished"
        } else if !threads.is_empty() {
            "a thread may have been resolved or reopened"
        } else if unchanged.is_some_and(|watched| is_merge_in_doubt(summary, watched, cx)) {
            "it is approved, and may be blocked"
        } else {
            continue;
        };
        debug!("{}: probing: {why}", summary.pull.key);
        wanted.push(WantedProbe { id: id.clone(), commit: summary.revision.head.clone(), threads });
    }
    for snapshot in cx.stored.snapshots.values().filter(|snapshot| is_kept_fresh(snapshot, cx)) {
        debug!("{}: probing: no list shows its checks", snapshot.pull.key);
        wanted.push(WantedProbe { threads: Vec::new(), ..probe_of(snapshot) });
    }
    wanted
}

/// Returns whether the pull request is followed or in To review, and not already due for a lookup.
fn is_kept_fresh(snapshot: &Snapshot, cx: &Context) -> bool {
    let id = &snapshot.pull.id;
    let is_to_review = cx.settings.watches_reviews && snapshot.verdict.is_to_review();
    (cx.is_followed(id) || is_to_review)
        && cx.role(id) != Role::Author
        && cx.fetched.summary(id).is_none()
        && !snapshot.is_unresolved
        && matches!(need::need(id, cx), None | Some(Need::Unlisted))
}

/// Returns the probe of a pull request as it was last seen.
pub fn probe_of(Snapshot { pull, facts, verdict, .. }: &Snapshot) -> WantedProbe {
    let threads = facts.requirements.iter().flat_map(|requirements| &requirements.threads);
    // A thread that is reopened keeps an approved pull request from being ready.
    let threads = threads.filter(|thread| !thread.is_resolved || verdict.details.is_approved);
    WantedProbe {
        id: pull.id.clone(),
        // No commit has this hash, so the probe then shows the checks as unknown.
        commit: facts.head.clone().unwrap_or_else(|| "0".repeat(40)),
        threads: threads.filter_map(|thread| thread.id.clone()).collect(),
    }
}

/// Checks whose counts changed are read whole anyway.
fn awaits_workflow(summary: &Summary, Snapshot { facts, .. }: &Snapshot) -> bool {
    facts.checks.as_ref().is_some_and(|kept| kept.has_unfinished_workflow)
        && !have_checks_changed(summary, Some(facts))
}

fn is_merge_in_doubt(summary: &Summary, watched: &Snapshot, cx: &Context) -> bool {
    let Snapshot { facts, verdict, .. } = watched;
    if !verdict.details.is_approved || cx.version.lacks.contains(&Feature::MergeState) {
        return false;
    }
    let is_allowed = facts.merge_state.is_some_and(|(state, _)| state.allows_merge())
        && !facts.is_merge_state_old;
    let has_base_moved = facts.was_fetched_on_another_base(&summary.merge_status);
    // Without the checks, only the merge state tells whether they pass.
    let may_be_unstable = verdict.details.are_checks_forbidden
        && (summary.checks == CheckSight::Forbidden || have_checks_changed(summary, Some(facts)));
    !is_allowed || has_base_moved || may_be_unstable
}
