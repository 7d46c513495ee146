//! Whose move it is, over random lives.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::Value;

use crate::fake::{HOUR, Protection, START, World};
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
    Check,
}

fn step() -> impl Strategy<Value = Step> {
    let anyone = || select(&["carol", "dave", "erin", "rabbit[bot]"][..]);
    let opinion = select(&["APPROVED", "APPROVED", "APPROVED", "CHANGES_REQUESTED"][..]);
    let result = select(&["SUCCESS", "SUCCESS", "SUCCESS", "FAILURE", "IN_PROGRESS"][..]);
    prop_oneof![
        2 => select(&["mona", "mona", "erin"][..]).prop_map(Step::Comment),
        8 => (anyone(), opinion).prop_map(|(by, state)| Step::Review(by, state)),
        1 => anyone().prop_map(Step::OpenThread),
        2 => Just(Step::ResolveThreads),
        1 => select(&["carol", "octo/core"][..]).prop_map(Step::Ask),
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
            workflows: Vec::new(),
        },
    )
}

fn start(protection: Protection) -> Rig {
    let mut rig = Rig::new();
    rig.world.repository("octo/app").protection = protection;
    rig.world.open("octo/app", "A change");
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
        Step::Check => {}
    }
}

fn verdict(rig: &mut Rig) -> [Value; 5] {
    let open = rig.open();
    ["turn", "reasons", "waitingFor", "reviewers", "ci"].map(|field| open[0][field].clone())
}

proptest! {
    #![proptest_config(seeded(48))]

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
        let watched = verdict(&mut watching);
        let world = std::mem::replace(&mut watching.world, World::new("github.com", START));
        prop_assert_eq!(watched, verdict(&mut Rig::on(world)));
    }

    #[test]
    fn nothing_is_ready_that_github_would_refuse_to_merge(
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
            }
        }
    }
}
