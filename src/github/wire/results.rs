//! The `StandIns` fragment.

use serde::Deserialize;

use super::{CommitNode, Nodes, Ref, items};
use crate::pull::{CheckResult, Results, StandIns};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WireStandIns {
    on_branch: Option<Branch>,
    on_base: Option<Ref<Commit>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Branch {
    total_count: u32,
    nodes: Vec<Option<CommitNode<Child>>>,
}

#[derive(Debug, Deserialize)]
struct Child {
    parents: Option<Nodes<Commit>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Commit {
    status_check_rollup: Option<Rollup>,
}

#[derive(Debug, Deserialize)]
struct Rollup {
    contexts: Option<Nodes<Context>>,
}

#[derive(Debug, Deserialize)]
struct Context {
    #[serde(alias = "context")]
    name: String,
    #[serde(alias = "state")]
    conclusion: Option<String>,
}

impl Commit {
    /// A failure counts only on a commit of the pull request's own.
    fn into_results(self, is_own: bool) -> Results {
        let mut results = Results::new();
        for context in items(self.status_check_rollup.and_then(|rollup| rollup.contexts)) {
            let result = match context.conclusion.as_deref() {
                Some("FAILURE" | "ERROR" | "TIMED_OUT") if is_own => CheckResult::Failed,
                _ => CheckResult::Passed,
            };
            results.insert(context.name, result);
        }
        results
    }
}

impl From<WireStandIns> for StandIns {
    fn from(wire: WireStandIns) -> Self {
        let mut stand_ins = Self::default();
        if let Some(Branch { total_count, nodes }) = wire.on_branch
            && let Some(last) = nodes.into_iter().flatten().next()
            && let Some(parent) = items(last.commit.parents).next()
        {
            stand_ins.commit_before = parent.into_results(total_count > 1);
        }
        if let Some(tip) = wire.on_base.and_then(|base| base.target) {
            stand_ins.base_tip = tip.into_results(false);
        }
        stand_ins
    }
}
