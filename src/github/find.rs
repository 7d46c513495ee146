//! Asking about what the user names: a pull request by its key, and which repositories are public.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::json;

use super::client::Scale;
use super::errors::Hole;
use super::wire::WireSummary;
use super::{Client, Failure, Query};
use crate::pull::{MAX_IDS, NodeId, PullRequest, Role};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Repository {
    pull_request: Option<Found>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    #[serde(flatten)]
    summary: WireSummary,
    viewer_did_author: bool,
}

impl Client<'_> {
    /// Returns the pull request with your role in it, or `None` if there is none such.
    pub fn find(
        &mut self,
        (owner, name): (&str, &str),
        number: u32,
    ) -> Result<Option<(PullRequest, Role)>, Failure> {
        // GitHub refuses a query with a larger number.
        let Ok(number) = i32::try_from(number) else { return Ok(None) };
        let variables = json!({ "owner": owner, "name": name, "number": number });
        let (reply, viewer) =
            self.retrying(&mut Scale::default(), |_, _| (Query::Find, variables.clone()))?;
        let found = match reply.slot::<Repository>("pull") {
            Ok(repository) => repository.value.pull_request,
            Err(Hole::NotFound) => None,
            Err(hole) => return Err(hole.into()),
        };
        let Some(Found { summary, viewer_did_author }) = found else {
            return if reply.mentions_single_sign_on() {
                Err(Failure::SingleSignOn)
            } else {
                Ok(None)
            };
        };
        let role = if viewer_did_author { Role::Author } else { Role::Follower };
        Ok(Some((summary.into_summary(&viewer.host, false).pull, role)))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Visibility {
    is_private: bool,
}

impl Client<'_> {
    /// A repository that is gone or hidden is not public.
    pub fn public_among(&mut self, ids: &[&NodeId]) -> Result<BTreeSet<NodeId>, Failure> {
        let mut public = BTreeSet::new();
        for ids in ids.chunks(MAX_IDS) {
            let request = |_, _| (Query::Visibility, json!({ "ids": ids }));
            let (reply, _) = self.retrying(&mut Scale::default(), request)?;
            for (id, slot) in ids.iter().zip(reply.slots_for::<Visibility>(ids)?) {
                match slot {
                    Ok(found) if !found.value.is_private => _ = public.insert((*id).clone()),
                    Err(hole @ Hole::Unloaded(_)) => return Err(hole.into()),
                    _ => {}
                }
            }
        }
        Ok(public)
    }
}
