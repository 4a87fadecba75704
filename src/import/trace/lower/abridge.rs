//! Abridges an action until a spec can hold it.

use rustc_hash::FxHashSet;

use super::loosen::ingredients;
use super::propagate::Propagator;
use super::regroup::Regrouper;
use super::rewrite_events;
use crate::import::trace::{Abridger, Event, EventKind, Limit, Op, Read, Sort, Term, Trace};

/// With no more terms than this, an action is written out as it is.
const SMALL: usize = 150;

#[derive(Clone, Copy)]
enum Measure {
    Regroup,
    StateRows,
    Cut(Limit),
    Pick,
}

/// Each, and how many terms an action must still have for it to apply.
const MEASURES: [(usize, Measure); 8] = [
    (SMALL, Measure::Regroup),
    (SMALL, Measure::StateRows),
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
            Measure::StateRows => state_rows(trace),
            Measure::Cut(limit) => cut(trace, limit),
        }
    }
    is_large
}

/// A filter's `find` may show only deep in a guard, where a cut would lose it. An insert would then
/// seem to store a NULL key, so its guard says outright which of the rows that it names are there.
fn state_rows(trace: &mut Trace) {
    for position in 0..trace.events.len() {
        let Event { guard, kind, .. } = trace.events[position].clone();
        if matches!(kind, EventKind::Insert { .. }) {
            trace.events[position].guard = stating_rows(trace, guard, operands(&kind));
        }
    }
}

/// The same condition, with a conjunct for each of the sets that it shows to have a member.
pub(super) fn stating_rows(trace: &mut Trace, guard: Term, sets: Vec<Term>) -> Term {
    let named = reachable(trace, sets, |it| trace.sort(it) != Sort::Bool);
    let is_about_them = |it: &Term| {
        trace.op(*it) == Op::Read(Read::Some)
            && trace.args(*it).iter().any(|rows| named.contains(rows))
    };
    let tests = reachable(trace, vec![guard], |it| trace.parts(it).is_some());
    let mut tests = Vec::from_iter(tests.into_iter().filter(is_about_them));
    if !tests.is_empty() {
        let mut logic = Propagator::default();
        logic.assume(trace, guard);
        tests.retain(|&it| logic.excludes(trace, &[!it]));
    }
    tests.push(guard);
    trace.all(&tests)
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
    let events = trace.events().iter();
    let roots = events.flat_map(|it| operands(&it.kind).into_iter().chain([it.guard]));
    reachable(trace, roots.collect(), |_| true).len()
}

fn operands(kind: &EventKind) -> Vec<Term> {
    let mut all = Vec::new();
    kind.mapped(0, &mut |term| {
        all.push(term);
        term
    });
    all
}

/// These terms and their ingredients, all without negation. It looks only into those that `opens`.
pub(super) fn reachable(
    trace: &Trace,
    mut pending: Vec<Term>,
    opens: impl Fn(Term) -> bool,
) -> FxHashSet<Term> {
    let mut seen = FxHashSet::default();
    while let Some(term) = pending.pop().map(Term::positive) {
        if seen.insert(term) && opens(term) {
            pending.extend(ingredients(trace, term));
        }
    }
    seen
}
