//! Takes out of `require`s the unknowns that nothing else depends on.
//!
//! Filters and validations stop many runs before any write, for reasons that the spec doesn't
//! follow. To let those runs go on loses none, and adds few that differ in what they write.

use rustc_hash::{FxHashMap, FxHashSet};

use super::abridge::reachable;
use super::loosen::is_unknown;
use super::step::{Step, StepKind};
use crate::import::trace::{Term, Trace};

pub fn weaken(trace: &mut Trace, steps: &mut [Step]) {
    let (mut stops, mut others) = (Vec::new(), Vec::new());
    for step in steps {
        if !matches!(step.kind, StepKind::Require { is_void: true, .. }) {
            others.extend(step.guard.iter().copied().chain(step.operands()));
        } else if let StepKind::Require { condition, .. } = &mut step.kind {
            stops.push((condition, &mut step.guard));
        }
    }
    let mut weakening = Weakening {
        needed: reachable(trace, others, |_| true),
        done: FxHashMap::default(),
    };
    // A query that stays keeps its unknowns, so what is required of those must stay too.
    let mut left = Vec::new();
    for (condition, guard) in &stops {
        let ways_on = guard.iter().map(|&it| !it).chain([**condition]);
        left.extend(ways_on.map(|it| weakening.weaker(trace, it)));
    }
    let left = reachable(trace, left, |_| true).into_iter();
    (weakening.needed).extend(left.filter(|&it| is_unknown(trace, it)));
    weakening.done.clear();
    for (condition, guard) in stops {
        *condition = weakening.weaker(trace, *condition);
        for literal in guard {
            *literal = !weakening.weaker(trace, !*literal);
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
