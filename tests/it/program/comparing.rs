//! `scripts/compare-with-gh`, against a `gh` whose answers the test chooses.

use std::fs;

use super::external::installed;
use super::sandbox::{Run, Sandbox};
use super::unix::in_project;

/// You have an open pull request, another that is released, and a review to give.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut github = sandbox.github();
    github.open("octo/app", "Cache templates").run("test", "SUCCESS");
    github.open("octo/app", "Fix a lost wakeup").merge("carol");
    github.open("octo/app", "Rotate the keys").ask_by("dave", "mona").owner = "dave".into();
    github.tag("octo/app", "v1.1");
    drop(github);
    fs::rename(sandbox.path("bin/gh"), sandbox.path("bin/fake-gh")).unwrap();
    sandbox
}

/// Runs the script while `gh` reports this state of the checks, this pull request as asking for
/// your review, and this status of the tag's comparison.
fn compare(sandbox: &Sandbox, checks: &str, asking: u32, comparison: &str) -> Run {
    let gh = format!(
        r#"hit() {{ echo "[{{\"url\": \"https://github.com/octo/app/pull/$1\"}}]"; }}
        case "$*" in
            search*user-review-requested*) hit {asking} ;;
            search*reviewed-by*) echo '[]' ;;
            search*) hit 1 ;;
            'pr checks'*) printf 'test\t{checks}\n' ;;
            'pr view'*) echo '{{"mergeable": "MERGEABLE", "mergeCommit": {{"oid": "abc"}}}}' ;;
            'api repos/octo/app/compare/v1.1...abc'*) echo '{{"status": "{comparison}"}}' ;;
            *) exec fake-gh "$@" ;;
        esac"#
    );
    sandbox.install("gh", &gh);
    let mut python = sandbox.command(installed("python3"));
    sandbox.finish(python.arg(in_project("scripts/compare-with-gh")))
}

#[test]
#[ignore = "needs python3"]
fn the_script_finds_each_disagreement_and_leaves_your_database_alone() {
    let sandbox = sandbox();
    let run = compare(&sandbox, "pass", 3, "behind");
    let tally =
        "prwatch and gh disagree on 0 of 1 open pull requests, 0 of 1 reviews, 0 of 1 releases.\n";
    assert!(run.code == Some(0) && run.stdout == tally, "{run}");

    let run = compare(&sandbox, "fail", 9, "diverged");
    assert_eq!(run.code, Some(1), "{run}");
    for line in [
        "pull/1\n  checks: prwatch says passing, and gh says failing",
        "pull/9\n  review: gh says that you are asked, and prwatch does not list it",
        "pull/3\n  review: only prwatch says that you are asked",
        "pull/2\n  release: prwatch says v1.1, and gh's comparison with abc is diverged",
        "disagree on 1 of 1 open pull requests, 2 of 2 reviews, 1 of 1 releases.",
    ] {
        assert!(run.stdout.contains(line), "{line}: {run}");
    }
    assert!(!sandbox.database().exists());
}
