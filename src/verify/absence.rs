//! Finds the types that the rules leave empty. Without them a hard query can fall apart.

use std::collections::BTreeSet;

use super::query::{Inquiry, Proof};
use super::strategy::STRATEGIES;
use crate::encode::Plan;
use crate::logic::Logic;
use crate::model::{EntityId, Relation};

/// Such a proof is short if there is one.
const EFFORT: u64 = 20_000;
const MOST_TYPES: usize = 8;

pub fn empty_types(inquiry: &Inquiry) -> BTreeSet<EntityId> {
    let (logic, plan) = (Logic::default(), Plan::default());
    let encoder = inquiry.encoder(&logic, &plan, None);
    let rules = inquiry.assumed.iter().map(|&rule| encoder.assumption(rule));
    let Ok(rules) = rules.collect::<Result<Vec<_>, _>>() else {
        return BTreeSet::new();
    };
    let mentioned = encoder.mentioned().into_iter();
    let types = mentioned.filter_map(|relation| match relation {
        Relation::Live(entity) => Some(entity),
        _ => None,
    });
    let is_empty = |&entity: &EntityId| {
        let assertions = [rules.as_slice(), &[encoder.is_inhabited(entity)]].concat();
        let proof = inquiry.refute(&encoder, &assertions, &STRATEGIES[..1], EFFORT);
        matches!(proof, Proof::Proved)
    };
    types.take(MOST_TYPES).filter(is_empty).collect()
}
