use super::*;
use crate::pull::{Host, NodeId, Repository, State, Timestamp};

fn is_revert(title: &str, description: &str, days_later: i64) -> bool {
    let (id, at) = (NodeId(String::new()), Timestamp::EPOCH);
    let (name, url) = ("Octo/app".into(), String::new());
    let repository = Repository { id: id.clone(), host: Host::github(), name, url };
    let pull = PullRequest {
        id,
        key: Key { repository: repository.into(), number: 12 },
        title: "Cache templates".into(),
        state: State::Merged,
        is_draft: false,
        opened_at: at,
        updated_at: at,
        finished_at: Some(at),
    };
    let merged_at = at + TimeDelta::days(days_later);
    let merge = Revert { number: 99, merged_at, merged_by: None, committed_at: None };
    among(&[Citation { title: title.into(), description: description.into(), merge }], &pull)
        .is_some()
}

#[test]
fn these_are_reverts() {
    for (title, description) in [
        ("Revert \"Cache templates\"", "Reverts octo/app#12"),
        (
            "Fix the start-up",
            "It got slow.\r\n\r\nThis reverts https://github.com/octo/app/pull/12.",
        ),
        ("Undo two", "Revert #11\nREVERT: [#12](https://example.com), which broke #3"),
        ("Back out", "This reverts commit 4f2a9c1 (PR#12)."),
        ("fix(css): revert #12", "This reverts commit 4f2a9c1."),
        ("[3.12] Revert \"cache templates (#12)\"", ""),
        ("revert: cache templates", "See #12"),
        ("Revert \"Cache templates\"", "Reverts octo/former-name#12"),
    ] {
        assert!(is_revert(title, description, 30), "{title}");
        assert!(!is_revert(title, description, 31) && !is_revert(title, description, -1));
    }
}

#[test]
fn these_only_look_like_reverts() {
    for (title, description) in [
        ("Undo another", "Reverts #900, which clashes with #12"),
        ("Undo a dependency", "Reverts other/app#12"),
        ("A follow-up", "Better than to revert #12\n> Reverts #12"),
        ("Revert \"Revert \"Cache templates\"\"", "See #12"),
        ("Revert #1200", "See #12"),
        ("Revert \"Fix a regression from #12\"", "Reverts octo/app#902"),
        ("Do not revert #12", ""),
        ("Revertible migrations, after #12", "Reverting #12 was no option"),
    ] {
        assert!(!is_revert(title, description, 1), "{title}");
    }
}
