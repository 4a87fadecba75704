//! Keeps the conditions of long code to a size that can be worked with.
//!
//! A condition that is large and deeply nested has its large parts replaced by an unknown,
//! which allows every run that it did. What a write depends on directly is kept, and counts as small wherever else it is used, so
//! that later code still knows which writes have happened.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Event, EventKind, Op, Sort, Term, Trace};

/// A conjunct of this size says something plain, such as that a value is there.
const SMALL: u32 = 8;
/// A condition is mostly unknown if no more than one part in so many is about the store.
const FACTS_ARE_FEW: u32 = 5;

#[derive(Clone, Copy)]
pub struct Limit {
    size: u32,
    height: u32,
    spares_facts: bool,
}

impl Limit {
    pub const fn new(size: u32, height: u32) -> Self {
        Self {
            size,
            height,
            spares_facts: false,
        }
    }

    /// Only for conditions that are mostly made of unknowns already.
    pub const fn of_unknowns(self) -> Self {
        Self {
            spares_facts: true,
            ..self
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Weight {
    size: u32,
    height: u32,
    /// How often it asks about the store.
    facts: u32,
    is_cut: bool,
}

pub struct Abridger {
    limit: Limit,
    guards: FxHashSet<Term>,
    weights: FxHashMap<Term, Weight>,
    done: FxHashMap<Term, Term>,
}

impl Abridger {
    /// The conjuncts of `kept` count as guards too.
    pub fn new(trace: &Trace, events: &[Event], kept: &[Term], limit: Limit) -> Self {
        let (mut pending, mut guards) = (kept.to_vec(), FxHashSet::default());
        for event in events {
            match event.kind {
                EventKind::End { commits, .. } => pending.push(commits),
                EventKind::Loop { .. } | EventKind::Reject(_) => pending.push(event.guard),
                ref kind => pending.extend(kind.is_write().then_some(event.guard)),
            }
        }
        while let Some(term) = pending.pop() {
            if guards.insert(term) {
                pending.extend(trace.parts(term).unwrap_or_default());
            }
        }
        Self {
            limit,
            guards,
            weights: FxHashMap::default(),
            done: FxHashMap::default(),
        }
    }

    /// The term, in which each condition that is cut keeps only its small conjuncts and an unknown.
    pub fn abridged(&mut self, trace: &mut Trace, term: Term) -> Term {
        let plain = term.positive();
        if trace.size(plain) <= self.limit.size as usize {
            return term;
        }
        let result = self.done.get(&plain).copied().unwrap_or_else(|| {
            let mut args = trace.args(plain).to_vec();
            if self.weight(trace, plain).is_cut {
                args = trace.conjuncts(plain);
                args.retain(|&it| self.is_small(trace, it));
                args.push(match trace.has_holes(plain) {
                    true => trace.hole(Sort::Bool),
                    false => trace.unknown_within(Sort::Bool, trace.depth_of(plain)),
                });
            }
            args.iter_mut()
                .for_each(|arg| *arg = self.abridged(trace, *arg));
            let result = match trace.op(plain) {
                Op::And => trace.all(&args),
                op => trace.node(op, trace.sort(plain), &args),
            };
            self.done.insert(plain, result);
            result
        });
        result.negated_if(term.is_negated())
    }

    fn is_small(&mut self, trace: &Trace, conjunct: Term) -> bool {
        let weight = self.weight(trace, conjunct.positive());
        self.guards.contains(&conjunct) || !weight.is_cut && weight.size <= SMALL
    }

    fn weight(&mut self, trace: &Trace, term: Term) -> Weight {
        let is_fact = matches!(trace.op(term), Op::Read(_) | Op::Same | Op::Filled);
        let small = Weight {
            size: 1,
            facts: is_fact.into(),
            ..Weight::default()
        };
        let Some(parts) = trace.parts(term).filter(|_| !self.guards.contains(&term)) else {
            return small;
        };
        if let Some(&known) = self.weights.get(&term) {
            return known;
        }
        let mut weight = small;
        for &part in parts {
            let own = match self.guards.contains(&!part.positive()) {
                true => small,
                false => self.weight(trace, part.positive()),
            };
            weight.facts = weight.facts.saturating_add(own.facts);
            weight.size = weight.size.saturating_add(own.size);
            weight.height = weight
                .height
                .max(own.height + u32::from(trace.parts(part).is_none()));
        }
        let is_heavy = weight.size > self.limit.size
            && weight.height >= self.limit.height
            && (!self.limit.spares_facts
                || weight.facts.saturating_mul(FACTS_ARE_FEW) <= weight.size);
        if is_heavy && trace.is_closed(term) {
            weight = Weight {
                is_cut: true,
                size: SMALL + 1,
                height: 1,
                facts: 0,
            };
        }
        self.weights.insert(term, weight);
        weight
    }
}
