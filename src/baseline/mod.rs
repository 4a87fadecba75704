//! The findings that a team has accepted, so that only new ones fail a run.

mod file;
mod observe;
mod parse;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::findings::{BaselineReport, Known, Location, Report, StaleEntry, Topic};
use crate::source::Diagnostics;
use crate::verify::{Options, Shard};
use observe::{Observed, Status};

/// A list of accepted findings, and the file that it belongs in.
#[derive(Clone, Debug)]
pub struct Baseline {
    path: PathBuf,
    entries: BTreeMap<Key, Entry>,
}

/// How much of its specs a run set out to examine.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    options: Options,
    is_partial: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// Relative to the baseline's folder.
    spec: String,
    action: String,
    topic: Topic,
    /// Which is meant, where a rule and a call's assert have the same name.
    namesake: Option<Namesake>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Namesake {
    Rule,
    Assert,
}

impl Namesake {
    /// As an entry's `kind` spells it.
    fn word(self) -> &'static str {
        match self {
            Self::Rule => "rule",
            Self::Assert => "assert",
        }
    }
}

#[derive(Clone, Debug, Default)]
struct Entry {
    /// Otherwise it is violated or interfering, which covers an unknown too.
    is_unknown: bool,
    id: Option<String>,
    reason: Option<String>,
    location: Location,
}

impl Coverage {
    /// That of a run with these filters, on this shard.
    pub fn new(options: Options, shard: Shard) -> Self {
        let is_partial = shard != Shard::default();
        Self {
            options,
            is_partial,
        }
    }
}

impl Baseline {
    /// One with no entries, for a file that is yet to be written.
    pub fn empty(path: impl AsRef<Path>) -> Self {
        Self {
            path: path.as_ref().to_owned(),
            entries: BTreeMap::new(),
        }
    }

    /// Reads a baseline file.
    ///
    /// # Errors
    /// It can't be read, is malformed, or has a newer version.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        let path = path.as_ref().to_owned();
        file::read(&path).map(|entries| Self { path, entries })
    }

    /// The text of the file.
    pub fn to_yaml(&self) -> String {
        file::render(&self.entries)
    }

    /// Marks the report's known findings, and lists the stale entries in it.
    pub fn apply(&self, report: &mut Report, coverage: &Coverage) {
        let observed = Observed::new(report, coverage, &self.path);
        let entries = observed.current(&self.entries);
        let stale = entries.iter().filter(|(key, _)| observed.is_gone(key));
        let stale = stale.map(|(key, entry)| StaleEntry {
            spec: key.spec.clone(),
            action: key.action.clone(),
            topic: key.topic.clone(),
            location: entry.location.clone(),
        });
        report.baseline = Some(BaselineReport {
            path: self.path.display().to_string(),
            stale: stale.collect(),
        });
        observed.mark(report, |key, status, tracking| {
            let entry = key.and_then(|key| entries.get(key));
            let accepted = entry.filter(|entry| match status {
                Status::Passes => false,
                Status::Fails => !entry.is_unknown,
                Status::Unknown | Status::Interrupted => true,
            });
            tracking.was_unknown = entry.is_some_and(|it| it.is_unknown);
            tracking.known = accepted.map(|entry| Known {
                reason: entry.reason.clone(),
            });
        });
    }

    /// Adds the report's findings and drops the stale entries. Reasons stay, and so does each
    /// entry that the run didn't examine.
    pub fn accept(&mut self, report: &Report, coverage: &Coverage) {
        let observed = Observed::new(report, coverage, &self.path);
        self.entries = observed.current(&self.entries);
        self.entries.retain(|key, _| !observed.is_gone(key));
        for (key, (status, id)) in observed.statuses {
            if matches!(status, Status::Fails | Status::Unknown) {
                let entry = self.entries.entry(key).or_insert(Entry {
                    is_unknown: true,
                    ..Entry::default()
                });
                // A violation that timed out this time is not shown to be gone.
                entry.is_unknown &= status == Status::Unknown;
                entry.id = Some(id);
            }
        }
    }
}
