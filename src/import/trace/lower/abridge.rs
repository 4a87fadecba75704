//! Abridges an action until a spec can hold it.

use rustc_hash::FxHashSet;

use crate::import::trace::{Abridger, Limit, Sort, Substitution, Term, Trace};

/// Each limit, and how many terms an action must have for it to apply.
const LIMITS: [(usize, Limit); 3] = [
    (
        600,
        Limit {
            size: 120,
            height: 5,
        },
    ),
    (
        1_000,
        Limit {
            size: 40,
            height: 4,
        },
    ),
    (
        1_400,
        Limit {
            size: 12,
            height: 3,
        },
    ),
];

pub fn abridge(trace: &mut Trace) {
    for (most, limit) in LIMITS {
        let terms = reachable(trace);
        tracing::debug!(terms = terms.len(), "abridging");
        if terms.len() <= most {
            return;
        }
        let (mut abridger, mut cuts) = (
            Abridger::new(trace, trace.events(), &[], limit),
            Substitution::default(),
        );
        for term in terms {
            if abridger.cuts(trace, term) {
                cuts.set(term, trace.unknown_within(Sort::Bool, trace.depth_of(term)));
            }
        }
        super::rewrite_events(trace, cuts);
    }
}

/// The oldest first, so that each comes after its parts.
fn reachable(trace: &Trace) -> Vec<Term> {
    let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
    for event in trace.events() {
        pending.push(event.guard);
        event.kind.mapped(0, &mut |term| {
            pending.push(term);
            term
        });
    }
    while let Some(term) = pending.pop() {
        if seen.insert(term.positive()) {
            pending.extend(super::loosen::ingredients(trace, term));
        }
    }
    let mut terms: Vec<_> = seen.into_iter().collect();
    terms.sort();
    terms
}
