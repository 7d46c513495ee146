//! The `GivenReviews` query.

use serde::Deserialize;

use super::events::LineComments;
use super::{PageInfo, WireActor, WireSummary, actor_or_ghost};
use crate::pull::{GivenReview, Host, NodeId, ReviewedPull, Stance, Timestamp};

#[derive(Deserialize)]
pub struct WireReviewed {
    #[serde(flatten)]
    summary: WireSummary,
    author: Option<WireActor>,
    given: Reviews,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reviews {
    page_info: PageInfo,
    nodes: Vec<Option<Review>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Review {
    id: NodeId,
    state: Stance,
    submitted_at: Option<Timestamp>,
    body: String,
    comments: LineComments,
}

impl Review {
    fn unless_reply(self) -> Option<GivenReview> {
        let says_nothing = self.state == Stance::Commented && self.body.trim().is_empty();
        if says_nothing && self.comments.are_all_replies() {
            return None;
        }
        Some(GivenReview { id: self.id, at: self.submitted_at?, stance: self.state })
    }
}

impl WireReviewed {
    /// Also returns where your reviews of the pull request go on, if they do.
    pub fn into_pull(self, host: &Host) -> (ReviewedPull, Option<String>) {
        let Reviews { page_info, nodes } = self.given;
        let pull = ReviewedPull {
            pull: self.summary.into_summary(host, false).pull,
            author: actor_or_ghost(self.author).name(),
            reviews: nodes.into_iter().flatten().filter_map(Review::unless_reply).collect(),
        };
        (pull, page_info.next())
    }
}
