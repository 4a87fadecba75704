//! Abridges an action until a spec can hold it.

use rustc_hash::FxHashSet;

use super::regroup::Regrouper;
use super::rewrite_events;
use crate::import::trace::{Abridger, Event, Limit, Trace};

/// With no more terms than this, an action is written out as it is.
const SMALL: usize = 150;

#[derive(Clone, Copy)]
enum Measure {
    Regroup,
    Cut(Limit),
    Pick,
}

/// Each, and how many terms an action must still have for it to apply.
const MEASURES: [(usize, Measure); 7] = [
    (SMALL, Measure::Regroup),
    (SMALL, Measure::Cut(Limit::new(12, 3).of_unknowns())),
    (400, Measure::Cut(Limit::new(120, 5))),
    (600, Measure::Cut(Limit::new(40, 4))),
    (800, Measure::Cut(Limit::new(12, 3))),
    (1_200, Measure::Pick),
    (1_200, Measure::Cut(Limit::new(8, 2))),
];

/// Returns whether it was large.
pub fn abridge(trace: &mut Trace) -> bool {
    let is_large = count_terms(trace) > SMALL;
    for (most, measure) in MEASURES.into_iter().filter(|_| is_large) {
        let terms = count_terms(trace);
        tracing::debug!(terms, "abridging");
        if terms <= most {
            break;
        }
        let mut chains = Regrouper::default();
        match measure {
            Measure::Regroup => rewrite_events(trace, &mut |trace, it| chains.regrouped(trace, it)),
            Measure::Pick => rewrite_events(trace, &mut |trace, it| chains.picked(trace, it)),
            Measure::Cut(limit) => cut(trace, limit),
        }
    }
    is_large
}

fn cut(trace: &mut Trace, limit: Limit) {
    let mut abridger = Abridger::new(trace, trace.events(), &[], limit);
    for position in 0..trace.events.len() {
        let Event { guard, kind, .. } = trace.events[position].clone();
        let mut map = |term| abridger.abridged(trace, term);
        let (guard, kind) = (map(guard), kind.mapped(0, &mut map));
        (trace.events[position].guard, trace.events[position].kind) = (guard, kind);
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
