//! The demo's made-up pull requests.

use Happening::{
    Asked, CheckFailed, CheckPassed, Closed, Commented, Conflicted, Merged, Queued, Reviewed,
};

use crate::pull::Opinion;
use crate::pull::Opinion::{Approval, ChangeRequest, Comment};

pub const YOU: &str = crate::diff::Account::DEMO_ID;

#[derive(Clone, Copy)]
pub enum Happening {
    Asked(&'static str),
    Reviewed(Opinion, &'static str),
    CheckFailed(&'static str),
    CheckPassed(&'static str),
    Conflicted,
    Commented(&'static str),
    Queued,
    Merged(&'static str),
    Closed(&'static str),
}

pub struct Story {
    pub repository: &'static str,
    pub number: u32,
    pub author: &'static str,
    pub title: &'static str,
    pub opened_hours_ago: i64,
    /// What happened, each with how many hours ago.
    pub happenings: Vec<(i64, Happening)>,
}

/// Returns the pull requests that the demo's two checks are about.
pub fn current() -> Vec<Story> {
    let story = |repository, number, title, opened_hours_ago, happenings: &[_]| Story {
        repository,
        number,
        author: YOU,
        title,
        opened_hours_ago,
        happenings: happenings.into(),
    };
    vec![
        story(
            "acme/api",
            412,
            "Fix a lost wakeup in the job queue",
            230,
            &[(70, Reviewed(Approval, "carol")), (49, Merged("carol"))],
        ),
        story(
            "acme/api",
            415,
            "Retry uploads after a reset",
            200,
            &[
                (199, Asked("dave")),
                (190, CheckFailed("e2e")),
                (189, CheckPassed("e2e")),
                (27, Reviewed(ChangeRequest, "dave")),
                (26, CheckFailed("clippy")),
            ],
        ),
        story(
            "acme/web",
            88,
            "Drop the legacy sign-in page",
            190,
            &[(5, Reviewed(Comment, "erin")), (4, Conflicted)],
        ),
        story("acme/web", 91, "Shorten the cache keys", 180, &[(3, Reviewed(Approval, "erin"))]),
        story(
            "acme/web",
            93,
            "Cache templates",
            175,
            &[(170, Reviewed(Approval, "erin")), (1, Queued)],
        ),
        story(
            "ferris/parser",
            57,
            "Report errors with spans",
            385,
            &[(385, Asked("carol")), (385, Asked("ferris/core"))],
        ),
    ]
}

/// Returns the pull requests of others that you review.
pub fn reviews() -> Vec<Story> {
    vec![
        Story {
            repository: "acme/api",
            number: 420,
            author: "dave",
            title: "Rotate the signing keys",
            opened_hours_ago: 4,
            happenings: vec![(3, Asked(YOU))],
        },
        Story {
            repository: "acme/web",
            number: 86,
            author: "erin",
            title: "Load fonts lazily",
            opened_hours_ago: 220,
            happenings: vec![(200, Reviewed(ChangeRequest, YOU)), (20, Commented("erin"))],
        },
        Story {
            repository: "acme/web",
            number: 87,
            author: "carol",
            title: "Tidy the footer",
            opened_hours_ago: 210,
            happenings: vec![(190, Reviewed(Approval, YOU))],
        },
    ]
}

pub const NOTE: &str = "then drop the workaround in acme/api";

/// Returns the pull request that you follow.
pub fn followed() -> Story {
    Story {
        repository: "ferris/runtime",
        number: 712,
        author: "frank",
        title: "Close idle connections",
        opened_hours_ago: 260,
        happenings: vec![(30, Reviewed(Approval, "grace")), (28, Merged("grace"))],
    }
}

/// Returns a repository's releases, newest first, each with how many hours ago it was made.
pub fn releases(repository: &str) -> Vec<(String, i64)> {
    let monthly = (0..13).map(|month| (format!("v2.{}.0", 13 - month), 200 + month * 720));
    match repository {
        "acme/api" => [("v2.13.1".into(), 6)].into_iter().chain(monthly).collect(),
        "ferris/runtime" => monthly.collect(),
        _ => Vec::new(),
    }
}

/// Returns a year of finished pull requests, all from before the first check.
pub fn past() -> Vec<Story> {
    const REPOSITORIES: [(&str, i64); 4] =
        [("acme/api", 5), ("acme/web", 14), ("acme/api", 5), ("ferris/parser", 60)];
    const PEOPLE: [&str; 5] = ["carol", "dave", "carol", "erin", "dave"];
    const TITLES: [&str; 7] = [
        "Add cursors to the orders list",
        "Fix the time zone of exports",
        "Split the settings module",
        "Document the retry policy",
        "Speed up the start-up",
        "Remove a dead flag",
        "Validate uploads earlier",
    ];
    let story = |index: usize| {
        // The remainders only make the pace uneven.
        let jitter = (index * index * 7 % 23) as i64;
        let (repository, pace) = REPOSITORIES[(index + index / 5) % REPOSITORIES.len()];
        let reviewer = PEOPLE[index % PEOPLE.len()];
        let opened = 360 + index as i64 * 95 + jitter * 3;
        let reviewed = opened - 1 - pace * jitter / 12;
        let ending = if index % 9 == 4 {
            [Reviewed(Comment, reviewer), Closed(reviewer)]
        } else {
            [Reviewed(Approval, reviewer), Merged(reviewer)]
        };
        Story {
            repository,
            number: if repository == "acme/api" {
                400 - index as u32
            } else {
                50 - index as u32 * 5 / 9
            },
            author: YOU,
            title: TITLES[index % TITLES.len()],
            opened_hours_ago: opened,
            happenings: vec![
                (opened, Asked(reviewer)),
                (reviewed, ending[0]),
                (reviewed - 2 - jitter, ending[1]),
            ],
        }
    };
    (0..88).map(story).collect()
}

/// Returns a year of other people's pull requests that you reviewed.
pub fn past_reviews() -> Vec<Story> {
    let mut stories = Vec::new();
    for (index, own) in past().into_iter().enumerate() {
        for (turn, author) in ["carol", "dave", "erin"]
            .into_iter()
            .take(index * index % 7 / 2 + index % 2)
            .enumerate()
        {
            let opened = own.opened_hours_ago + 31 * (turn as i64 + 1);
            let opinion = if index % 4 == turn { ChangeRequest } else { Approval };
            let happenings =
                vec![(opened - 3, Reviewed(opinion, YOU)), (opened - 30, Merged(author))];
            let number = 1000 - (index * 3 + turn) as u32;
            stories.push(Story {
                repository: "acme/infra",
                number,
                author,
                opened_hours_ago: opened,
                happenings,
                ..own
            });
        }
    }
    stories
}
