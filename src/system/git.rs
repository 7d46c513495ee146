//! Asking git where the current branch is pushed to.

use super::{complaint, run_tool};
use crate::args::{Destination, PullName, Pushed};
use crate::error::{Error, Result};

const NAME_IT: &str = "Name the pull request instead, as in owner/repo#12.";

/// A branch that merely started from one of these also has it as its upstream.
const TRUNKS: [&str; 4] = ["main", "master", "trunk", "develop"];

/// Turns `.` into the current branch, and leaves any other name as it is.
pub fn locate(name: PullName) -> Result<PullName> {
    if !name.is_current_branch() {
        return Ok(name);
    }
    let commit = git(&["rev-parse", "--verify", "HEAD"]).map_err(|problem| {
        let cause = if problem.contains("not a git repository") {
            "this folder is not a git checkout".into()
        } else {
            format!("this git checkout has no commit that can be read: {problem}")
        };
        Error::BadInput { cause, hint: NAME_IT }
    })?;
    let Ok(reference) = git(&["symbolic-ref", "HEAD"]) else {
        return Ok(PullName::of_commit(commit));
    };
    let local = reference.trim_start_matches("refs/heads/");
    let destinations =
        destinations(&reference, local, &commit).map_err(|problem| Error::System {
            cause: format!("git could not tell where {local} is pushed to: {problem}"),
            hint: NAME_IT,
        })?;
    Ok(PullName::of_branch(local, destinations))
}

/// Returns the commit that a reference or a hash means, if the checkout has it.
pub fn resolve(revision: &str) -> Option<String> {
    let commit = format!("{revision}^{{commit}}");
    git(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]).ok()
}

fn destinations(
    reference: &str,
    local: &str,
    local_commit: &str,
) -> Result<Vec<Destination>, String> {
    let format = "--format=%(push:remotename)%00%(push:remoteref)%00%(upstream:remoteref)\
    %00%(push)%00%(upstream)";
    let tracking = git(&["for-each-ref", format, reference])?;
    let mut fields = tracking.split('\0').map(|field| field.trim_start_matches("refs/heads/"));
    let [push_remote, pushed_as, upstream, push_copy, upstream_copy] =
        std::array::from_fn(|_| fields.next().unwrap_or_default());

    let listing = git(&["remote", "--verbose"])?;
    let mut remotes: Vec<_> = listing.lines().filter_map(remote).collect();
    remotes.sort_by_key(|(name, _)| *name != push_remote);
    remotes.dedup();

    // A branch that was cut from another has that one as its upstream, and is not its pull request.
    let has_own_name =
        remotes.iter().any(|(name, _)| resolve(&format!("refs/remotes/{name}/{local}")).is_some());
    let is_upstreams_copy = push_copy == upstream_copy
        || git(&["merge-base", "--is-ancestor", reference, upstream_copy]).is_ok();
    let mut branches = vec![pushed_as, local];
    if !has_own_name && is_upstreams_copy && !TRUNKS.contains(&upstream) {
        branches.push(upstream);
    }
    branches.retain(|branch| !branch.is_empty());
    branches.dedup();
    let mut destinations = Vec::new();
    for branch in branches {
        for (name, repository) in &remotes {
            let reference = format!("refs/remotes/{name}/{branch}");
            let commit = resolve(&reference).unwrap_or_else(|| local_commit.into());
            destinations.push(Destination {
                repository: repository.clone(),
                branch: branch.into(),
                pushed: Pushed { commit, reference: Some(reference) },
            });
        }
    }
    Ok(destinations)
}

/// Reads a line of `git remote --verbose` as the remote's name and its `owner/repo`.
///
/// The host is left out, since in an SSH address it is often an alias.
fn remote(line: &str) -> Option<(&str, String)> {
    let (name, rest) = line.split_once('\t')?;
    let address = rest.split(" (").next()?.trim_end_matches('/');
    let mut parts = address.strip_suffix(".git").unwrap_or(address).rsplit(['/', ':']);
    let repository = parts.next()?;
    Some((name, format!("{}/{repository}", parts.next()?)))
}

fn git(args: &[&str]) -> Result<String, String> {
    let exited = run_tool("git", args, Vec::new())
        .map_err(|error| format!("git could not be run: {error}"))?;
    if exited.status.success() {
        Ok(String::from_utf8_lossy(&exited.stdout).trim_end().into())
    } else {
        Err(complaint(&exited))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn every_spelling_of_a_remote_gives_its_repository(
            start in "https://(me:token@)?github\\.com/|ssh://git@ghe\\.example\\.com:22/|(git@)?work:",
            name in "[A-Za-z0-9-]{1,8}/[A-Za-z0-9_-]{1,8}(\\.rs)?",
            end in "(\\.git)?/?",
        ) {
            let line = format!("origin\t{start}{name}{end} (fetch) [blob:none]");
            prop_assert_eq!(remote(&line), Some(("origin", name)));
        }
    }
}
