//! Abridges an action until a spec can hold it.

use rustc_hash::FxHashSet;

use crate::import::trace::{Abridger, Event, Limit, Trace};

/// Each limit, and how many terms an action must have for it to apply.
const LIMITS: [(usize, Limit); 3] = [
    (600, Limit::new(120, 5)),
    (1_000, Limit::new(40, 4)),
    (1_400, Limit::new(12, 3)),
];

pub fn abridge(trace: &mut Trace) {
    for (most, limit) in LIMITS {
        let terms = count_terms(trace);
        tracing::debug!(terms, "abridging");
        if terms <= most {
            return;
        }
        let mut abridger = Abridger::new(trace, trace.events(), &[], limit);
        for position in 0..trace.events.len() {
            let Event { guard, kind, .. } = trace.events[position].clone();
            let mut map = |term| abridger.abridged(trace, term);
            let (guard, kind) = (map(guard), kind.mapped(0, &mut map));
            (trace.events[position].guard, trace.events[position].kind) = (guard, kind);
        }
    }
}

fn count_terms(trace: &Trace) -> usize {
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
    seen.len()
}
