//! What `wait` waits for.

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Goal {
    #[default]
    News,
    Checks,
    Ready,
    Merged,
    Released,
}
