//! What the unit tests share.

use std::rc::Rc;

use proptest::test_runner::{Config, RngSeed};

use crate::model::{Key, NodeId, Repository, Timestamp};

/// The same cases on every run.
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
        is_private: false,
    };
    Key { repository: Rc::new(repository), number }
}
