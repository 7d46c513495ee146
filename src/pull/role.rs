//! Why a pull request concerns you.

use strum::{Display, EnumString, VariantNames};

/// Your part in a pull request. Where you have several, the first decides whose move it is.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantNames,
)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Role {
    /// You opened the pull request, or a coding agent did for you.
    #[default]
    Author,
    Reviewer,
    /// You follow the pull request, or have only looked at it.
    Follower,
}

serde_as_text!(Role);
