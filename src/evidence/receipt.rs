//! Proofs that outlast a run. A receipt names what was proved and the rules that were assumed, and
//! is good for any model that has the same.

use std::collections::BTreeSet;
use std::ptr;

use serde::{Deserialize, Serialize};

use super::{Cover, Evidence, ProofPlan, Rules};
use crate::cache::{ActionPrints, Fingerprint};
use crate::model::{Action, Property, StmtId};

#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    claim: Fingerprint,
    assumed: Vec<Fingerprint>,
}

/// An earlier run proved it.
pub struct Recalled<'a> {
    action: &'a Action,
    property: Property,
}

impl Receipt {
    /// `None` unless the evidence is a proof of this property.
    pub fn of_check(prints: &ActionPrints, property: &Property, proof: &Evidence) -> Option<Self> {
        let assumed = match proof {
            Evidence::Proof(proof) => proof.assumed(),
            Evidence::Piecewise(proof) => proof.assumed(),
            Evidence::Instantiated(proof) => proof.assumed(),
            _ => return None,
        };
        (proof.proves(prints.action(), property))
            .then(|| Self::new(prints, prints.of(property), assumed))
    }

    /// For all the loops that the plan coexecutes.
    pub fn of_covers(prints: &ActionPrints, plan: &ProofPlan) -> Option<Self> {
        let claim = covers(prints, |id| plan.coexecutes(id));
        ptr::eq(plan.action(), prints.action()).then(|| Self::new(prints, claim, plan.assumed()))
    }

    pub fn check<'a>(
        &self,
        prints: &ActionPrints<'a>,
        property: &Property,
    ) -> Option<Recalled<'a>> {
        self.is_for(prints, prints.of(property)).then(|| Recalled {
            action: prints.action(),
            property: property.clone(),
        })
    }

    pub fn cover<'a>(
        &self,
        prints: &ActionPrints<'a>,
        loops: BTreeSet<StmtId>,
    ) -> Option<Cover<'a>> {
        let assumed = prints.rules().among(&self.assumed);
        (self.is_for(prints, covers(prints, |id| loops.contains(&id))))
            .then(|| Cover::granted(prints.action(), loops, assumed))
    }

    fn new(prints: &ActionPrints, claim: Fingerprint, assumed: &Rules) -> Self {
        let assumed = assumed.iter().map(|&id| prints.rules().of(id)).collect();
        Self { claim, assumed }
    }

    fn is_for(&self, prints: &ActionPrints, claim: Fingerprint) -> bool {
        self.claim == claim && self.assumed.iter().all(|rule| prints.rules().has(rule))
    }
}

fn covers(prints: &ActionPrints, coexecutes: impl Fn(StmtId) -> bool) -> Fingerprint {
    let loops = prints.action().loops().into_iter();
    Fingerprint::of(&(
        prints.own(),
        Vec::from_iter(loops.map(|(stmt, _)| coexecutes(stmt.id))),
    ))
}

impl<'a> Recalled<'a> {
    pub(super) fn about(&self) -> (&'a Action, &Property) {
        (self.action, &self.property)
    }
}
