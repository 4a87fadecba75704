//! What earlier runs have found out about one action, and what this one adds.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::check::Earlier;
use super::{ActionContext, Options};
use crate::cache::{ActionPrints, Fingerprint, Folder, SavedStart};
use crate::evidence::Receipt;
use crate::findings::{Method, Undecided};
use crate::model::Property;

pub struct Memory<'a> {
    pub prints: ActionPrints<'a>,
    /// Of all that a search in vain depends on, beyond the action.
    pub limits: Fingerprint,
    folder: Folder<'a>,
    known: Record,
    added: Mutex<Record>,
}

/// One entry of the cache.
#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    pub checks: BTreeMap<Fingerprint, (SavedMethod, SavedCheck)>,
    /// For the checks that were left open, by the limits and the property.
    tried: BTreeMap<Fingerprint, Earlier>,
    pub loops: Option<SavedLoops>,
    /// By the limits and the kind of warning.
    pub lints: BTreeMap<Fingerprint, Vec<SavedWarning>>,
}

#[derive(Serialize, Deserialize)]
pub enum SavedCheck {
    /// With each loop invariant, and its loop's name.
    Proved(Receipt, Vec<(String, String)>),
    /// With the options that the run took.
    Violated(SavedStart, Vec<usize>),
    Unknown(SavedUnknown),
}

#[derive(Serialize, Deserialize)]
pub struct SavedLoops {
    pub covers: Receipt,
    pub is_final: bool,
    /// In source order.
    pub verdicts: Vec<SavedLoop>,
}

#[derive(Serialize, Deserialize)]
pub enum SavedLoop {
    Coexecutable,
    Interfering(SavedStart, Vec<usize>),
    Unknown(SavedUnknown),
}

#[derive(Serialize, Deserialize)]
pub enum SavedWarning {
    NeverCommits,
    PossiblyVacuous,
    /// With the statement's place among all the action's.
    UseAfterDelete(usize, SavedStart),
}

#[derive(Serialize, Deserialize)]
pub struct SavedUnknown {
    limits: Fingerprint,
    reason: String,
    advice: Option<String>,
    searched_size: Option<usize>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct SavedMethod(#[serde(with = "Methods")] pub Method);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Method")]
enum Methods {
    Unaffected,
    NoLoops,
    Coexecution,
    Unrolling,
    Induction,
    Sequential,
}

impl<'a> Memory<'a> {
    /// `None` where the options ask for no cache.
    pub fn open(context: &ActionContext<'a>) -> Option<Self> {
        let ActionContext {
            spec,
            action,
            enforced,
            ..
        } = context;
        let (folder, rules) = spec.cache()?;
        let prints = ActionPrints::new(spec.model, action, enforced, rules);
        let Options {
            timeout,
            seed,
            work,
            ..
        } = spec.options;
        Some(Self {
            limits: Fingerprint::of(&(rules.all(), timeout, seed, work)),
            known: folder.read(prints.own()).unwrap_or_default(),
            added: Mutex::default(),
            prints,
            folder,
        })
    }

    pub fn known(&self) -> &Record {
        &self.known
    }

    pub fn added(&self) -> MutexGuard<'_, Record> {
        self.added.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes what has been added on top of the entry as it now is, since another run may share it.
    pub fn save(&self) {
        let mut added = self.added();
        if added.checks.is_empty()
            && added.tried.is_empty()
            && added.loops.is_none()
            && added.lints.is_empty()
        {
            return;
        }
        let key = self.prints.own();
        let mut record: Record = self.folder.read(key).unwrap_or_default();
        record.checks.append(&mut added.checks);
        record.tried.append(&mut added.tried);
        record.lints.append(&mut added.lints);
        record.loops = added.loops.take().or(record.loops);
        self.folder.write(key, &record);
    }

    /// What earlier runs have tried in vain on a check, under the same limits.
    pub fn tried(&self, property: &Property) -> Earlier {
        (self.known.tried.get(&self.attempt(property)).copied()).unwrap_or_default()
    }

    pub fn note_tried(&self, property: &Property, earlier: Earlier) {
        self.added().tried.insert(self.attempt(property), earlier);
    }

    fn attempt(&self, property: &Property) -> Fingerprint {
        Fingerprint::of(&(self.limits, self.prints.of(property)))
    }

    pub fn saved_unknown(&self, why: &Undecided) -> SavedUnknown {
        SavedUnknown {
            limits: self.limits,
            reason: why.reason.clone(),
            advice: why.advice.clone(),
            searched_size: why.searched_size,
        }
    }

    /// `None` if it was tried under other limits, or other rules.
    pub fn unknown(&self, saved: &SavedUnknown) -> Option<Undecided> {
        let reason = format!("{} (from the cache; not tried again)", saved.reason);
        (saved.limits == self.limits).then(|| Undecided {
            advice: saved.advice.clone(),
            searched_size: saved.searched_size,
            ..Undecided::new(reason, "")
        })
    }
}
