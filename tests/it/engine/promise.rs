//! The promise, over random lives: each change is recorded exactly once and shown at least once.
//!
//! The expectations come from the fake world alone, never from prwatch's rules.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use prwatch::error::Exit;

use crate::fake::{DAY, Fault, HOUR, Pull, Sight};
use crate::rig::{Rig, seeded};

#[derive(Clone, Debug)]
enum Step {
    Open {
        by_agent: bool,
    },
    /// A pull request is opened and merged at once.
    Land(Sight),
    /// Acts on the pull request that was opened so many before the latest.
    Act(usize, Act),
    Wait(i64),
    /// If it is not `delivered`, the process dies before the news is printed.
    Check {
        faults: Vec<Option<Fault>>,
        delivered: bool,
    },
    Backfill,
}

#[derive(Clone, Copy, Debug)]
enum Act {
    Merge,
    CloseOrReopen,
    Comment(&'static str),
    Review(&'static str),
    Push,
    Run(&'static str, &'static str),
    Mergeable(&'static str),
    Show(Sight),
}

fn step() -> impl Strategy<Value = Step> {
    use Sight::{Broken, Deleted, Shown, SingleSignOn, Unlisted};
    let conclusion = select(&["SUCCESS", "SUCCESS", "SUCCESS", "FAILURE", "FAILURE"][..]);
    let act = prop_oneof![
        1 => Just(Act::Merge),
        3 => Just(Act::CloseOrReopen),
        3 => select(&["carol", "ghost", "mona", "ci[bot]"][..]).prop_map(Act::Comment),
        2 => select(&["APPROVED", "CHANGES_REQUESTED", "COMMENTED"][..]).prop_map(Act::Review),
        1 => Just(Act::Push),
        8 => (select(&["lint", "test", "test", "test"][..]), conclusion)
            .prop_map(|(name, conclusion)| Act::Run(name, conclusion)),
        3 => select(&["MERGEABLE", "CONFLICTING", "UNKNOWN"][..]).prop_map(Act::Mergeable),
        2 => select(&[Shown, Shown, Shown, Unlisted, Deleted, SingleSignOn, Broken][..])
            .prop_map(Act::Show),
    ];
    let fault =
        select(&[Fault::BadGateway, Fault::CutShort, Fault::RateLimited, Fault::Silence][..]);
    // So many requests are answered, and then one fails.
    let faults = prop::option::weighted(0.4, (0..4usize, fault)).prop_map(|fault| match fault {
        Some((answered, fault)) => [vec![None; answered], vec![Some(fault)]].concat(),
        None => Vec::new(),
    });
    // Mostly the latest, so that one life has many turns.
    let age = prop_oneof![3 => Just(0), 1 => 0..60usize];
    prop_oneof![
        2 => prop::bool::weighted(0.2).prop_map(|by_agent| Step::Open { by_agent }),
        2 => select(&[Shown, Shown, SingleSignOn, Broken][..]).prop_map(Step::Land),
        20 => (age, act).prop_map(|(age, act)| Step::Act(age, act)),
        3 => select(&[2 * HOUR, DAY, 8 * DAY][..]).prop_map(Step::Wait),
        9 => (faults, prop::bool::weighted(0.8))
            .prop_map(|(faults, delivered)| Step::Check { faults, delivered }),
        1 => Just(Step::Backfill),
    ]
}

fn apply(act: Act, pull: &mut Pull) {
    match (act, pull.state) {
        (Act::Merge, "OPEN") => _ = pull.merge("carol"),
        (Act::CloseOrReopen, "OPEN") => _ = pull.close("carol"),
        (Act::CloseOrReopen, "CLOSED") => _ = pull.reopen("carol"),
        (Act::Push, "OPEN") => _ = pull.push(),
        (Act::Comment(by), _) => _ = pull.comment(by),
        (Act::Review(state), _) => _ = pull.review("dave", state),
        (Act::Run(name, conclusion), _) => _ = pull.run(name, conclusion),
        (Act::Mergeable(state), _) => pull.mergeable = state,
        (Act::Show(sight), _) => pull.sight = sight,
        _ => {}
    }
}

fn fails(pull: &Pull) -> bool {
    pull.latest_runs().values().any(|conclusion| *conclusion == "FAILURE")
}

fn passes(pull: &Pull) -> bool {
    !pull.runs.is_empty() && pull.latest_runs().values().all(|conclusion| *conclusion == "SUCCESS")
}

/// The comments and reviews after `baseline` that are news, as `kind|anchor`.
fn remarks(pull: &Pull, baseline: i64) -> BTreeSet<String> {
    let lists = [("comments", &pull.comments), ("reviews", &pull.reviews)];
    let deeds =
        lists.into_iter().flat_map(|(list, deeds)| deeds.iter().zip(0..).map(move |it| (list, it)));
    deeds
        .filter(|(_, (deed, _))| deed.at > baseline && !["mona", "ci[bot]"].contains(&&*deed.by))
        .map(|(list, (deed, place))| match deed.what {
            "APPROVED" | "CHANGES_REQUESTED" => {
                format!("{}|#{list}-{place}", deed.what.to_lowercase())
            }
            _ => format!("commented|#{list}-{place}"),
        })
        .collect()
}

/// What the log says of one pull request.
#[derive(Default)]
struct Story {
    state: &'static str,
    has_conflict: Option<bool>,
    /// The commit whose checks were reported as failing, since the last recovery.
    failed: Option<Option<usize>>,
    /// The checks that the last failure named.
    named: String,
    stale_at: Option<i64>,
    remarks: BTreeSet<String>,
}

struct Life {
    rig: Rig,
    baseline: Option<i64>,
    stories: Vec<Story>,
    audited: usize,
    shown: Vec<String>,
}

impl Life {
    fn live(&mut self, step: Step) {
        let world = &mut self.rig.world;
        match step {
            Step::Open { by_agent } => {
                world.open("octo/app", "A change").is_by_agent = by_agent;
                self.stories.push(Story::default());
            }
            Step::Land(sight) => {
                world.open("octo/app", "A quick one").merge("carol").sight = sight;
                self.stories.push(Story::default());
            }
            // A known limit: what is left out without a trace is found again only on the
            // first page.
            Step::Act(_, Act::Show(Sight::Unlisted | Sight::Deleted))
                if world.rows_per_page < 100 => {}
            Step::Act(age, act) => {
                // Those that landed at once get a turn only now and then.
                let pulls =
                    world.pulls.iter_mut().rev().filter(|it| age > 0 || it.state != "MERGED");
                pulls.skip(age % self.stories.len()).take(1).for_each(|pull| apply(act, pull));
            }
            Step::Wait(seconds) => world.wait(seconds),
            Step::Check { faults, delivered } => {
                world.faults = faults.into();
                let exit = self.check(delivered);
                self.rig.world.faults.clear();
                if exit == Some(Exit::Complete) {
                    self.assert_nothing_is_missing();
                }
            }
            Step::Backfill => {
                self.rig.backfill(true).unwrap();
                self.audit();
            }
        }
    }

    fn check(&mut self, delivered: bool) -> Option<Exit> {
        // Nothing shares the first check's second, where an event's side can be unknowable.
        self.rig.world.wait(1);
        let news = self.rig.check(delivered).ok()?;
        if delivered {
            self.shown.extend(news.unseen.deltas.iter().map(|delta| delta.id.to_string()));
        }
        self.audit();
        self.baseline.get_or_insert(self.rig.world.now());
        self.rig.world.wait(1);
        Some(Exit::after(&news.warnings))
    }

    /// Nothing is invented or doubled: each new delta is true now, and was not already logged.
    fn audit(&mut self) {
        let sql = "SELECT number, source, kind, anchor, detail FROM deltas ORDER BY id";
        let rows = self.rig.sql(sql).split_off(self.audited);
        self.audited += rows.len();
        for row in rows {
            let [number, source, kind, anchor, detail] = Vec::from_iter(row.split('|'))[..] else {
                panic!("{row}")
            };
            let index = number.parse::<usize>().unwrap() - 1;
            let pull = &self.rig.world[index];
            let story = &mut self.stories[index];
            let is_open = pull.is_open();
            let commit = Some(pull.commits.len());
            let finished_at = pull.finished.as_ref().map(|deed| deed.at);
            let is_news = self.baseline.is_some() && (is_open || finished_at > self.baseline);
            let is_true = match kind {
                "new" | "reopened" | "merged" | "closed" => {
                    let is_fresh = story.state.is_empty() || self.baseline.is_none();
                    let expected = match pull.state {
                        "OPEN" if is_fresh => "new",
                        "OPEN" => "reopened",
                        state => &state.to_lowercase(),
                    };
                    std::mem::replace(&mut story.state, pull.state) != pull.state
                        && kind == expected
                        && (source == "check") == (is_news || is_open)
                }
                _ if self.baseline.is_none() => false,
                "conflict" | "conflict_resolved" => {
                    let conflicts = kind == "conflict";
                    is_open
                        && pull.mergeable == if conflicts { "CONFLICTING" } else { "MERGEABLE" }
                        && story.has_conflict.replace(conflicts) != Some(conflicts)
                }
                "ci_failed" => {
                    let named = std::mem::replace(&mut story.named, detail.into());
                    let is_another =
                        !named.split_terminator(", ").any(|name| detail.contains(name));
                    is_open
                        && fails(pull)
                        && (story.failed.replace(commit) != Some(commit) || is_another)
                }
                "ci_recovered" => {
                    is_open && passes(pull) && story.failed.replace(None) != Some(None)
                }
                "stale" => {
                    let active_at = last_activity(pull);
                    is_open
                        && self.rig.world.now() - active_at >= 14 * DAY
                        && story.stale_at.replace(active_at) != Some(active_at)
                }
                "ready" => is_open && self.rig.world.would_merge(index),
                "unresolved" => matches!(pull.sight, Sight::Deleted | Sight::SingleSignOn),
                _ => {
                    let remark = format!("{kind}|{anchor}");
                    remarks(pull, self.baseline.unwrap()).contains(&remark)
                        && story.remarks.insert(remark)
                }
            };
            assert!(is_true, "invented or doubled: {row}");
        }
    }

    /// After a complete check, the log agrees with all that shows, and another check adds nothing.
    fn assert_nothing_is_missing(&mut self) {
        let baseline = self.baseline.unwrap();
        for (pull, story) in self.rig.world.pulls.iter().zip(&mut self.stories) {
            let is_watched = pull.sight == Sight::Unlisted && story.state == "OPEN";
            if pull.sight != Sight::Shown && !is_watched {
                continue;
            }
            let number = pull.number;
            let commit = Some(pull.commits.len());
            assert_eq!(story.state, pull.state, "#{number}");
            if pull.finished.as_ref().is_none_or(|deed| deed.at > baseline) {
                assert_eq!(story.remarks, remarks(pull, baseline), "#{number}");
            }
            if pull.state != "OPEN" {
                continue;
            }
            // What was already so at the first check is known without being logged.
            let may_predate = pull.created_at < baseline;
            if pull.mergeable != "UNKNOWN" {
                let conflicts = pull.mergeable == "CONFLICTING";
                let known = *story.has_conflict.get_or_insert(may_predate && conflicts);
                assert_eq!(known, conflicts, "#{number}");
            }
            // A recovery may wait for a check that has not reported on this commit.
            if fails(pull) || (passes(pull) && pull.latest_runs().len() == 2) {
                let failed = commit.filter(|_| fails(pull));
                let known = *story.failed.get_or_insert(failed.filter(|_| may_predate));
                assert_eq!(known, failed, "#{number}");
            }
        }
        let logged = self.audited;
        self.rig.check(false).unwrap();
        self.audit();
        assert_eq!(self.audited, logged, "a repeated check added to the log");
    }

    fn assert_the_archive_has_each_event_once(&mut self) {
        self.rig.backfill(true).unwrap();
        let baseline = self.baseline;
        // Comments on a pull request that finished before the first check are not followed.
        let pulls = self.rig.world.pulls.iter();
        for pull in
            pulls.filter(|it| it.finished.as_ref().is_none_or(|deed| Some(deed.at) > baseline))
        {
            let sql = format!("SELECT count(*) FROM timeline WHERE number = {}", pull.number);
            let lists = [&pull.comments, &pull.reviews, &pull.events].map(Vec::len);
            let expected = 1 + pull.commits.len() + lists.iter().sum::<usize>();
            assert_eq!(self.rig.sql(&sql), [expected.to_string()], "#{}", pull.number);
        }
    }
}

fn last_activity(pull: &Pull) -> i64 {
    let deeds = [&pull.comments, &pull.reviews, &pull.events].into_iter().flatten();
    let times = deeds.filter(|deed| deed.by != "ci[bot]").map(|deed| deed.at);
    times.chain(pull.commits.iter().copied()).max().unwrap()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn each_change_is_recorded_once_and_shown(
        steps in prop::collection::vec(step(), 20..90),
        rows_per_page in select(&[2, 100][..]),
    ) {
        let rig = Rig::new();
        let mut life = Life { rig, baseline: None, stories: vec![], audited: 0, shown: vec![] };
        life.rig.world.rows_per_page = rows_per_page;
        // Pruning ends the reporting of comments, and has its own tests.
        life.rig.setup.config.rules.prune_after = chrono::TimeDelta::days(1000);
        [Step::Open { by_agent: false }].into_iter().chain(steps).for_each(|step| life.live(step));

        life.rig.world.pulls.iter_mut().for_each(|pull| pull.sight = Sight::Shown);
        prop_assert_eq!(life.check(true), Some(Exit::Complete));
        life.assert_nothing_is_missing();
        life.assert_the_archive_has_each_event_once();
        prop_assert_eq!(life.shown, life.rig.sql("SELECT id FROM deltas WHERE source = 'check'"));
    }
}
