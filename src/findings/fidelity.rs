//! Where a spec says that it differs from the code that it stands for.

use serde::Serialize;

use super::Location;

/// An action that leaves out code that may write. Its verdicts are about the rest alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PartialAction {
    /// It survives moved lines.
    pub id: String,
    pub action: String,
    #[serde(flatten)]
    pub location: Location,
    pub unread: Vec<Caveat>,
}

/// A piece of code that a spec leaves out or approximates.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Caveat {
    /// In the spec's own words.
    pub what: String,
    #[serde(flatten)]
    pub location: Location,
}
