//! Keeps the conditions of a long action to a size that a spec can hold.
//!
//! Where they are too many, each that is both large and deeply nested becomes an unknown, which
//! allows every run that it did. Those that tell which writes have happened go last.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::import::trace::{EventKind, Op, Sort, Substitution, Term, Trace};

/// An action with no more terms than this is left as it is.
const MOST_TERMS: usize = 600;

/// Each is tried if the one before has left too many.
const LIMITS: [Limit; 4] = [
    Limit {
        size: 120,
        height: 5,
        spares_guards: true,
    },
    Limit {
        size: 40,
        height: 4,
        spares_guards: true,
    },
    Limit {
        size: 16,
        height: 3,
        spares_guards: true,
    },
    Limit {
        size: 200,
        height: 8,
        spares_guards: false,
    },
];

#[derive(Clone, Copy)]
struct Limit {
    size: u32,
    height: u32,
    spares_guards: bool,
}

#[derive(Clone, Copy, Default)]
struct Weight {
    size: u32,
    height: u32,
    /// Whether some write depends on a part of it directly.
    has_guard: bool,
}

pub fn abridge(trace: &mut Trace) {
    for (round, limit) in LIMITS.into_iter().enumerate() {
        let terms = reachable(trace);
        tracing::debug!(terms = terms.len(), "abridging");
        if terms.len() <= MOST_TERMS * if limit.spares_guards { round + 1 } else { 10 } {
            return;
        }
        let mut cuts = Substitution::default();
        for term in heavy(trace, &terms, limit) {
            let unknown = trace.unknown_within(Sort::Bool, trace.depth_of(term));
            cuts.set(term, unknown);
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

fn heavy(trace: &Trace, terms: &[Term], limit: Limit) -> Vec<Term> {
    let (mut pending, mut guards) = (Vec::new(), FxHashSet::default());
    for event in trace.events() {
        pending.extend(
            (event.kind.is_write() || matches!(event.kind, EventKind::Loop { .. }))
                .then_some(event.guard),
        );
        pending.extend(if let EventKind::End { commits, .. } = event.kind {
            Some(commits)
        } else {
            None
        });
    }
    while let Some(term) = pending.pop() {
        if guards.insert(term) {
            pending.extend(trace.parts(term).unwrap_or_default());
        }
    }
    let (mut weights, mut cut) = (FxHashMap::<Term, Weight>::default(), Vec::new());
    for &term in terms {
        let mut weight = Weight {
            size: 1,
            ..Weight::default()
        };
        for &part in trace.parts(term).unwrap_or_default() {
            let own = weights.get(&part.positive()).copied().unwrap_or_default();
            weight.size = weight.size.saturating_add(own.size);
            weight.height = weight
                .height
                .max(own.height + u32::from(trace.parts(part).is_none()));
            weight.has_guard |= own.has_guard
                || own.size > 1 && (guards.contains(&part) || guards.contains(&!part));
        }
        let is_spared = guards.contains(&term) || limit.spares_guards && weight.has_guard;
        if trace.op(term) == Op::And
            && trace.is_closed(term)
            && weight.size > limit.size
            && weight.height >= limit.height
            && !is_spared
        {
            cut.push(term);
            weight = Weight {
                size: 1,
                ..Weight::default()
            };
        }
        weights.insert(term, weight);
    }
    cut
}
