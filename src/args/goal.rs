//! What `wait` waits for.

use strum::{Display, EnumString, VariantNames};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Goal {
    #[default]
    News,
    Checks,
    Ready,
    Merged,
    Released,
}
