//! The reviews that you gave on other people's pull requests.

use super::{NodeId, PullRequest, Timestamp};

/// Another's pull request, with every review of yours that is more than a reply.
#[derive(Clone, Debug)]
pub struct ReviewedPull {
    pub pull: PullRequest,
    pub author: String,
    pub reviews: Vec<GivenReview>,
}

#[derive(Clone, Debug)]
pub struct GivenReview {
    pub id: NodeId,
    pub at: Timestamp,
    pub stance: Stance,
}

/// What a review comes to now. SQL and JSON call it `state`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Stance {
    Approved,
    ChangesRequested,
    Commented,
    Dismissed,
}

serde_as_text!(Stance);
