//! A name that may have wildcards.

use globset::GlobSet;

/// Longer than any host, owner and repository together.
pub const MAX_PATTERN_BYTES: usize = 500;

#[derive(Clone, Debug)]
pub enum Glob {
    Literal(String),
    Compiled(GlobSet),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("it is not a valid glob: {0}")]
pub struct BadGlob(String);

/// Returns whether the text has a wildcard, and so must be compiled.
pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

impl Glob {
    pub fn new(text: &str) -> Result<Self, BadGlob> {
        if !is_glob(text) {
            return Ok(Self::Literal(text.into()));
        }
        let set = globset::Glob::new(text).and_then(|glob| GlobSet::new([glob]));
        set.map(Self::Compiled).map_err(|error| BadGlob(error.kind().to_string()))
    }

    pub fn matches(&self, text: &str) -> bool {
        match self {
            Self::Literal(literal) => literal == text,
            Self::Compiled(glob) => glob.is_match(text),
        }
    }
}
