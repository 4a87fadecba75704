//! What ties a finding to the same finding in another run.

use std::hash::Hasher;

use serde::Serialize;

use super::Location;

/// A check's or a loop's identity, and whether a baseline accepts its verdict.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tracking {
    /// Made from names alone, so it survives moved lines and a changed verdict.
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known: Option<Known>,
    /// Whether the action has another property of this name, so that only its kind tells it apart.
    #[serde(skip)]
    pub(crate) has_namesake: bool,
    /// Whether the baseline has it as unknown, so that it may have been violated all along.
    #[serde(skip)]
    pub(crate) was_unknown: bool,
}

/// A baseline's acceptance of a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Known {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// How a run stands to the baseline that it was held against.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BaselineReport {
    pub path: String,
    pub stale: Vec<StaleEntry>,
}

/// An entry of a baseline whose finding is gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StaleEntry {
    /// Relative to the baseline's folder.
    pub spec: String,
    pub action: String,
    #[serde(flatten)]
    pub topic: Topic,
    /// Where the entry is.
    #[serde(flatten)]
    pub location: Location,
}

/// The part of an action that a finding is about, by name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Topic {
    Property(String),
    Loop(String),
    /// Code that a scan did not read. It belongs to no one action.
    Unread(String),
}

impl Topic {
    /// Its key in a baseline, and its name.
    pub(crate) fn parts(&self) -> (&'static str, &str) {
        match self {
            Self::Property(name) => ("property", name),
            Self::Loop(name) => ("loop", name),
            Self::Unread(name) => ("unread", name),
        }
    }
}

/// Ids outlive releases, so neither the hash nor what goes into it may change.
pub(crate) fn stable_id(parts: &[&str]) -> String {
    let mut hasher = fnv::FnvHasher::default();
    for part in parts {
        hasher.write(part.as_bytes());
        // No UTF-8 text has this byte.
        hasher.write(&[0xff]);
    }
    format!("{:016x}", hasher.finish())
}
