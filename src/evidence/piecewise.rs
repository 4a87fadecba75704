//! A property proved one statement at a time.
//!
//! A rule holds at the start, and most statements can only help it. If each of the others keeps it
//! too, alone or as part of a transaction, it holds wherever a run can end: a transaction that is
//! left early gives back a store in which it held.

use std::collections::BTreeSet;
use std::ptr;

use super::{Proof, Rules};
use crate::encode::Goal;
use crate::model::{Action, Property, StmtId};
use crate::slicing::Outline;

pub struct Piecewise<'a> {
    action: &'a Action,
    property: Property,
    assumed: Rules,
}

impl<'a> Piecewise<'a> {
    /// `None` unless the proofs leave no statement that could break the property.
    pub fn new(outline: &Outline<'a>, property: &Property, proofs: &[Proof]) -> Option<Self> {
        let action = outline.action;
        let (mut keeping, mut passing) = (BTreeSet::<StmtId>::new(), BTreeSet::new());
        let statements = proofs.iter().map(Proof::statement);
        for proved in statements.filter(|each| ptr::eq(each.action, action)) {
            match &proved.goal {
                Goal::Spoils(id, rule) if Some(*rule) == property.rule() => keeping.insert(*id),
                Goal::FailsAt(id, failure) if Some(failure) == property.failure() => {
                    passing.insert(*id)
                }
                _ => false,
            };
        }
        let is_covered = |units: &[StmtId]| units.iter().any(|id| keeping.contains(id));
        let keeps = outline.threats(property).all(|units| is_covered(&units));
        // A commit raises a constraint only if it is false, which it can be only inside a unit.
        let passes = outline.raisers(property).all(|raiser| {
            passing.contains(&raiser.id) || raiser.commits.is_some_and(|units| !is_covered(&units))
        });
        let is_provable = !action.recurses && !matches!(property, Property::Ensures(_));
        (is_provable && keeps && passes).then(|| Self {
            action,
            property: property.clone(),
            assumed: proofs.iter().flat_map(Proof::assumed).copied().collect(),
        })
    }

    pub(super) fn assumed(&self) -> &Rules {
        &self.assumed
    }

    pub(super) fn about(&self) -> (&'a Action, &Property) {
        (self.action, &self.property)
    }
}
