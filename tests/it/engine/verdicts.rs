//! Whose move it is, over random lives.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::Value;

use crate::fake::{DAY, HOUR, Protection, START, Thread, World};
use crate::rig::{Rig, seeded};

#[derive(Clone, Copy, Debug)]
enum Step {
    Comment(&'static str),
    Review(&'static str, &'static str),
    OpenThread(&'static str),
    ResolveThreads,
    Dismiss,
    Ask(&'static str),
    Push,
    Run(&'static str, &'static str),
    Conflict(bool),
    MoveBase,
    ToggleDraft,
    ToggleQueue,
    MarkStale,
    ToggleLabel(&'static str),
    Reply(&'static str),
    ReopenThreads,
    /// Somebody opens a pull request from the base, or merges it.
    ToggleParent,
    Check,
}

const HOLDS: [&str; 2] = ["do-not-merge", "S-waiting-on-author"];
const BASE: &str = "release-prep";

fn step() -> impl Strategy<Value = Step> {
    let anyone = || select(&["carol", "dave", "erin", "rabbit[bot]"][..]);
    let opinion = select(&["APPROVED", "APPROVED", "APPROVED", "CHANGES_REQUESTED"][..]);
    let result = select(&["SUCCESS", "SUCCESS", "SUCCESS", "FAILURE", "IN_PROGRESS"][..]);
    prop_oneof![
        2 => select(&["mona", "mona", "erin"][..]).prop_map(Step::Comment),
        8 => (anyone(), opinion).prop_map(|(by, state)| Step::Review(by, state)),
        1 => anyone().prop_map(Step::OpenThread),
        2 => Just(Step::ResolveThreads),
        1 => select(&["carol", "octo/core", "rabbit[bot]"][..]).prop_map(Step::Ask),
        1 => select(&HOLDS[..]).prop_map(Step::ToggleLabel),
        1 => select(&["mona", "erin"][..]).prop_map(Step::Reply),
        1 => select(&[Step::ReopenThreads, Step::ToggleParent][..]),
        6 => (select(&["lint", "test"][..]), result).prop_map(|(name, it)| Step::Run(name, it)),
        2 => prop::bool::weighted(0.2).prop_map(Step::Conflict),
        3 => select(&[Step::Push, Step::MoveBase, Step::Dismiss][..]),
        1 => select(&[Step::ToggleDraft, Step::ToggleQueue, Step::MarkStale][..]),
        10 => Just(Step::Check),
    ]
}

fn protection() -> impl Strategy<Value = Protection> {
    (0..3usize, subsequence(&["lint", "test"][..], 0..=2), any::<[bool; 3]>()).prop_map(
        |(approvals, checks, [resolved_threads, up_to_date, is_ruleset])| Protection {
            approvals,
            checks,
            resolved_threads,
            up_to_date,
            is_ruleset,
            ..Protection::default()
        },
    )
}

fn start(protection: Protection) -> Rig {
    let mut rig = Rig::new();
    rig.world.repository("octo/app").protection = protection;
    rig.world.open("octo/app", "A change").base = BASE.into();
    rig
}

fn apply(step: Step, world: &mut World) {
    let pull = &mut world[0];
    match step {
        Step::Comment(by) => _ = pull.comment(by),
        Step::Review(by, state) => _ = pull.review(by, state),
        Step::OpenThread(by) => _ = pull.open_thread(by, "Why?"),
        Step::ResolveThreads => _ = pull.resolve_threads(),
        Step::Dismiss => _ = pull.dismiss_approvals("dave"),
        Step::Ask(reviewer) => _ = pull.ask(reviewer),
        Step::Push => _ = pull.push(),
        Step::Run(name, state) => _ = pull.run(name, state),
        Step::Conflict(true) => pull.mergeable = "CONFLICTING",
        Step::Conflict(false) => pull.mergeable = "MERGEABLE",
        Step::MoveBase => world.move_base("octo/app"),
        Step::ToggleDraft => _ = pull.toggle_draft(),
        Step::ToggleQueue if pull.is_queued => _ = pull.dequeue("failed_checks"),
        Step::ToggleQueue => _ = pull.enqueue("carol"),
        Step::MarkStale => _ = pull.label("stale[bot]", "Stale"),
        Step::ToggleLabel(label) if pull.labels.iter().any(|it| it == label) => {
            _ = pull.unlabel("carol", label)
        }
        Step::ToggleLabel(label) => _ = pull.label("carol", label),
        Step::Reply(by) if !pull.threads.is_empty() => _ = pull.reply(by),
        Step::ReopenThreads => {
            pull.threads.iter_mut().for_each(|thread| thread.is_resolved = false)
        }
        Step::ToggleParent => match world.pulls[1..].iter_mut().find(|parent| parent.is_open()) {
            Some(parent) => _ = parent.merge("carol"),
            None => {
                let parent = world.open("octo/app", "The first part");
                (parent.owner, parent.branch) = ("dave".into(), BASE.into());
            }
        },
        Step::Reply(_) | Step::Check => {}
    }
}

/// Judges by the fake's state alone what stands in the way, though GitHub would merge.
fn obstacle(world: &World) -> Option<&'static str> {
    let pull = &world[0];
    let is_loose = |thread: &Thread| {
        let last = *thread.replies.last().unwrap_or(&thread.review);
        let writer = &pull.reviews[last].by;
        let has_approved = pull.reviews[last + 1..]
            .iter()
            .any(|it| it.by == *writer && ["APPROVED", "DISMISSED"].contains(&it.what));
        let is_outdated = pull.reviews[thread.review].at < pull.pushed_at();
        !thread.is_resolved && !is_outdated && writer != "mona" && !has_approved
    };
    let request = pull.events.iter().rfind(|deed| deed.text == "rabbit[bot]");
    if pull.labels.iter().any(|label| HOLDS.contains(&label.as_str())) {
        Some("a label")
    } else if pull.threads.iter().any(is_loose) {
        Some("a loose thread")
    } else if pull.asked.iter().any(|name| name == "rabbit[bot]")
        && world.now() - request?.at < HOUR
    {
        Some("a bot that is still reviewing")
    } else if world.pulls[1..].iter().any(|parent| parent.is_open()) {
        Some("an open parent")
    } else if pull.runs.is_empty()
        && !pull.earlier_results.is_empty()
        && world.now() - pull.pushed_at() < 120
    {
        Some("checks that have yet to start")
    } else {
        None
    }
}

fn verdict(rig: &mut Rig) -> [Value; 5] {
    let open = rig.open();
    ["turn", "reasons", "waitingFor", "reviewers", "ci"].map(|field| open[0][field].clone())
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_watched_pull_request_has_the_verdict_of_a_first_check(
        protection in protection(),
        steps in prop::collection::vec(step(), 5..40),
    ) {
        let mut watching = start(protection);
        for step in steps {
            apply(step, &mut watching.world);
            if matches!(step, Step::Check) {
                watching.open();
            }
        }
        // Only a watcher awaits the checks that it saw before: for an hour, or during a conflict.
        watching.world.wait(2 * HOUR);
        watching.world[0].mergeable = "MERGEABLE";
        // A thread that is reopened before the approval is seen only by the daily reading.
        watching.world.wait(DAY);
        let watched = verdict(&mut watching);
        let world = std::mem::replace(&mut watching.world, World::new("github.com", START));
        prop_assert_eq!(watched, verdict(&mut Rig::on(world)));
    }

    #[test]
    fn nothing_is_ready_while_anything_stands_in_the_way(
        protection in protection(),
        steps in prop::collection::vec(step(), 20..60),
        is_old in prop::bool::weighted(0.2),
    ) {
        let mut rig = start(protection);
        rig.world.is_old = is_old;
        for step in steps {
            apply(step, &mut rig.world);
            if matches!(step, Step::Check) && rig.open()[0]["turn"] == "merge" {
                prop_assert!(rig.world.would_merge(0));
                prop_assert_eq!(obstacle(&rig.world), None);
            }
        }
    }
}
