//! Takes out of `require`s the unknowns that nothing else depends on.
//!
//! Filters and validations stop many runs before any write, for reasons that the spec doesn't
//! follow. To let those runs go on loses none, and adds few that differ in what they write.

use rustc_hash::{FxHashMap, FxHashSet};

use super::loosen::{ingredients, is_unknown};
use super::step::{Step, StepKind};
use crate::import::trace::{Term, Trace};

pub fn weaken(trace: &mut Trace, steps: &mut [Step]) {
    let (mut pending, mut needed) = (Vec::new(), FxHashSet::default());
    for step in steps.iter() {
        if !matches!(step.kind, StepKind::Require { is_void: true, .. }) {
            pending.extend(step.guard.iter().copied().chain(step.operands()));
        }
    }
    while let Some(term) = pending.pop() {
        if needed.insert(term.positive()) {
            pending.extend(ingredients(trace, term));
        }
    }
    let mut weakening = Weakening {
        needed,
        done: FxHashMap::default(),
    };
    for step in steps {
        if let StepKind::Require {
            condition,
            is_void: true,
        } = &mut step.kind
        {
            *condition = weakening.weaker(trace, *condition);
            for literal in &mut step.guard {
                *literal = !weakening.weaker(trace, !*literal);
            }
        }
    }
}

struct Weakening {
    /// All that the other steps are made of.
    needed: FxHashSet<Term>,
    done: FxHashMap<Term, Term>,
}

impl Weakening {
    /// It holds wherever some choice of the other unknowns makes the condition hold.
    fn weaker(&mut self, trace: &mut Trace, condition: Term) -> Term {
        let plain = condition.positive();
        if self.needed.contains(&plain) {
            return condition;
        }
        if is_unknown(trace, plain) {
            return Term::TRUE;
        }
        let Some(parts) = trace.parts(plain).map(<[Term]>::to_vec) else {
            return condition;
        };
        if let Some(&known) = self.done.get(&condition) {
            return known;
        }
        let parts = parts.iter().map(|it| it.negated_if(condition.is_negated()));
        let parts = Vec::from_iter(parts.map(|it| self.weaker(trace, it)));
        let weaker = match condition.is_negated() {
            true => trace.either(&parts),
            false => trace.all(&parts),
        };
        self.done.insert(condition, weaker);
        weaker
    }
}
