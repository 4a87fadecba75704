//! What a run says about each entry that a baseline might have.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{Coverage, Entry, Key, Namesake};
use crate::findings::{
    Check, CheckVerdict, LoopReport, LoopVerdict, PropertyKind, Report, Scope, Topic, Tracking,
    Undecided,
};
use crate::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Passes,
    Fails,
    Unknown,
    Interrupted,
}

pub struct Observed<'a> {
    /// Each with its id.
    pub statuses: BTreeMap<Key, (Status, String)>,
    folder: PathBuf,
    /// Each with its actions that are `on_demand`.
    specs: BTreeMap<String, BTreeSet<String>>,
    scope: Scope,
    has_errors: bool,
    coverage: &'a Coverage,
}

impl<'a> Observed<'a> {
    pub fn new(report: &Report, coverage: &'a Coverage, baseline: &Path) -> Self {
        let mut folder = paths::resolved(baseline);
        folder.pop();
        let (mut statuses, mut specs) = (BTreeMap::new(), BTreeMap::new());
        for spec in &report.specs {
            let name = paths::relative(Path::new(&spec.path), &folder);
            let checks = (spec.checks.iter()).map(|each| (of_check(&name, each), &each.tracking));
            let loops = (spec.loops.iter()).map(|each| (of_loop(&name, each), &each.tracking));
            let unread =
                (spec.unread.iter()).map(|(code, tracking)| (of_unread(&name, code), tracking));
            for ((key, status), tracking) in checks.chain(loops).chain(unread) {
                if is_in(report.scope, &key) {
                    statuses.insert(key, (status, tracking.id.clone()));
                }
            }
            specs.insert(name, spec.on_demand.clone());
        }
        Self {
            statuses,
            folder,
            specs,
            scope: report.scope,
            has_errors: !report.errors.is_empty(),
            coverage,
        }
    }

    /// The entries, under the keys that this run has for them. One that doesn't say which of two
    /// namesakes it means is the assert's.
    pub fn current(&self, entries: &BTreeMap<Key, Entry>) -> BTreeMap<Key, Entry> {
        let current = |(key, entry): (&Key, &Entry)| {
            let [of_rule, of_assert] = [Namesake::Rule, Namesake::Assert].map(|namesake| Key {
                namesake: Some(namesake),
                ..key.clone()
            });
            let is_ambiguous = key.namesake.is_none()
                && (self.statuses.contains_key(&of_rule) || self.statuses.contains_key(&of_assert))
                && !entries.contains_key(&of_assert);
            let key = if is_ambiguous { of_assert } else { key.clone() };
            (key, entry.clone())
        };
        entries.iter().map(current).collect()
    }

    /// Whether the run shows that there is no such finding, as opposed to not having looked.
    ///
    /// An interrupted run still lists what it didn't reach, so nothing is missing for that reason.
    pub fn is_gone(&self, key: &Key) -> bool {
        if let Some((status, _)) = self.statuses.get(key) {
            return *status == Status::Passes;
        }
        let options = &self.coverage.options;
        let spec = self.specs.get(&key.spec);
        let on_demand = spec.is_some_and(|names| names.contains(&key.action));
        let is_selected = options.selects_action_named(&key.action, on_demand)
            && match &key.topic {
                Topic::Property(name) => options.selects_property(name),
                Topic::Loop(_) => true,
                Topic::Unread(_) => options.properties.is_empty(),
            };
        let is_deleted = || matches!(self.folder.join(&key.spec).try_exists(), Ok(false));
        is_in(self.scope, key)
            && is_selected
            && !self.coverage.is_partial
            && (spec.is_some() || !self.has_errors && is_deleted())
    }

    /// What is outside the run's scope has no key.
    pub fn mark(&self, report: &mut Report, mark: impl Fn(Option<&Key>, Status, &mut Tracking)) {
        let mark = |(key, status), tracking: &mut Tracking| {
            mark(is_in(self.scope, &key).then_some(&key), status, tracking);
        };
        for spec in &mut report.specs {
            let name = paths::relative(Path::new(&spec.path), &self.folder);
            for check in &mut spec.checks {
                mark(of_check(&name, check), &mut check.tracking);
            }
            for each in &mut spec.loops {
                mark(of_loop(&name, each), &mut each.tracking);
            }
            for (code, tracking) in &mut spec.unread {
                mark(of_unread(&name, code), tracking);
            }
        }
    }
}

/// A loop's verdict is a finding only for `loops`.
fn is_in(scope: Scope, key: &Key) -> bool {
    matches!(key.topic, Topic::Loop(_)) == (scope == Scope::Loops)
}

fn of_check(spec: &str, check: &Check) -> (Key, Status) {
    let status = match &check.verdict {
        CheckVerdict::Proved => Status::Passes,
        CheckVerdict::Violated { .. } => Status::Fails,
        CheckVerdict::Unknown(why) => undecided(why),
    };
    let topic = Topic::Property(check.property.clone());
    let namesake = check.tracking.has_namesake.then_some(match check.kind {
        PropertyKind::Assert => Namesake::Assert,
        _ => Namesake::Rule,
    });
    let key = Key {
        namesake,
        ..key(spec, &check.action, topic)
    };
    (key, status)
}

fn of_loop(spec: &str, each: &LoopReport) -> (Key, Status) {
    let status = match &each.verdict {
        LoopVerdict::Coexecutable => Status::Passes,
        LoopVerdict::Interfering { .. } => Status::Fails,
        LoopVerdict::Unknown(why) => undecided(why),
    };
    let topic = Topic::Loop(each.name.clone());
    (key(spec, &each.action, topic), status)
}

fn of_unread(spec: &str, code: &str) -> (Key, Status) {
    (key(spec, "", Topic::Unread(code.to_owned())), Status::Fails)
}

fn key(spec: &str, action: &str, topic: Topic) -> Key {
    Key {
        spec: spec.to_owned(),
        action: action.to_owned(),
        topic,
        namesake: None,
    }
}

fn undecided(why: &Undecided) -> Status {
    match why.is_interrupted {
        true => Status::Interrupted,
        false => Status::Unknown,
    }
}
