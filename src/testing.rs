//! What the unit tests share.

use std::rc::Rc;

use proptest::test_runner::{Config, RngSeed};

use crate::pull::{Key, NodeId, PullRequest, Repository, State, Timestamp};

/// Returns a config that tries the same cases on every run.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

pub fn key(host: &str, name: &str, number: u32) -> Key {
    let repository = Repository {
        id: NodeId(name.into()),
        host: host.parse().unwrap(),
        name: name.into(),
        url: format!("https://{host}/{name}"),
    };
    Key { repository: Rc::new(repository), number }
}

/// Returns a pull request on github.com that has just been opened.
pub fn pull(repository: &str, number: u32) -> PullRequest {
    let at = time("2026-01-01T00:00:00Z");
    PullRequest {
        id: NodeId(format!("{repository}#{number}")),
        key: key("github.com", repository, number),
        title: String::new(),
        state: State::Open,
        is_draft: false,
        opened_at: at,
        updated_at: at,
        finished_at: None,
    }
}
