//! Digests of what a verdict depends on. No line, and no order of a spec's keys, goes into one.

use std::collections::BTreeSet;
use std::fmt;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::model::{Action, Failure, Model, Property, RuleId, Table};
use crate::solver;

/// Of this build's source, since two builds of one version may prove different things.
const BUILD: &str = env!("COEXEC_SOURCE_DIGEST");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fingerprint(u128);

impl Fingerprint {
    pub fn of(content: &impl Hash) -> Self {
        let mut bytes = Bytes::default();
        content.hash(&mut bytes);
        let digest = Sha256::digest(&bytes.0);
        Self((digest.iter()).fold(0, |sum, &byte| sum << 8 | u128::from(byte)))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// Gathers what a value feeds to a hasher.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}

/// Each rule of a model, by what it says.
pub struct RulePrints {
    each: Table<RuleId, Fingerprint>,
    present: FxHashMap<Fingerprint, RuleId>,
    all: Fingerprint,
}

impl RulePrints {
    pub fn new(model: &Model) -> Self {
        let idle = Action::idle(Default::default());
        let mut each = Table::<RuleId, _>::default();
        for (_, rule) in model.rules.iter() {
            each.push(Fingerprint::of(&model.code_of(&idle, &rule.claim.formula)));
        }
        let sorted = BTreeSet::from_iter(each.iter().map(|(_, &print)| print));
        Self {
            all: Fingerprint::of(&sorted),
            present: each.iter().map(|(id, &print)| (print, id)).collect(),
            each,
        }
    }

    pub fn of(&self, rule: RuleId) -> Fingerprint {
        self.each[rule]
    }

    pub fn has(&self, print: &Fingerprint) -> bool {
        self.present.contains_key(print)
    }

    pub fn among(&self, prints: &[Fingerprint]) -> BTreeSet<RuleId> {
        prints
            .iter()
            .filter_map(|print| self.present.get(print))
            .copied()
            .collect()
    }

    pub fn all(&self) -> Fingerprint {
        self.all
    }
}

/// One action, with the declarations of all that it touches.
pub struct ActionPrints<'a> {
    model: &'a Model,
    action: &'a Action,
    rules: &'a RulePrints,
    own: Fingerprint,
}

impl<'a> ActionPrints<'a> {
    /// `enforced` are the constraints that can roll it back.
    pub fn new(
        model: &'a Model,
        action: &'a Action,
        enforced: &[RuleId],
        rules: &'a RulePrints,
    ) -> Self {
        // These change no run, but they steer an induction, and its invariants are shown in them.
        let variables = Vec::from_iter(action.variables.iter().map(|(_, each)| &each.name));
        let loops = Vec::from_iter(action.loops().into_iter().map(|(_, each)| {
            let hints = each
                .hints
                .iter()
                .map(|it| model.code_of(action, &it.formula));
            (&each.name, Vec::from_iter(hints))
        }));
        let code = model.code(action, enforced);
        Self {
            model,
            action,
            rules,
            own: Fingerprint::of(&(BUILD, solver::version(), code, variables, loops)),
        }
    }

    pub fn action(&self) -> &'a Action {
        self.action
    }

    pub fn rules(&self) -> &'a RulePrints {
        self.rules
    }

    pub fn own(&self) -> Fingerprint {
        self.own
    }

    pub fn of(&self, property: &Property) -> Fingerprint {
        let (model, action) = (self.model, self.action);
        let claim = match property {
            Property::Invariant(id) | Property::Avoids(Failure::Constraint(id)) => {
                Some(self.rules.of(*id))
            }
            Property::Ensures(index) => {
                let code = model.code_of(action, &action.ensures[*index].formula);
                Some(Fingerprint::of(&(
                    code,
                    action.lasting_ensures.contains(index),
                )))
            }
            // The action's own code has what these are about.
            Property::Avoids(Failure::Assert(_) | Failure::Restrict(_)) => None,
        };
        let kind = (
            std::mem::discriminant(property),
            property.failure().map(std::mem::discriminant),
        );
        Fingerprint::of(&(self.own, kind, model.property_name(action, property), claim))
    }
}
