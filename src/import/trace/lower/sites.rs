//! The conjunctions in an action's steps, each as a flat list.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::loosen::ingredients;
use super::step::Step;
use crate::import::trace::{Op, Term, Trace};

/// The guards come first, in the order of their steps.
#[derive(Default)]
pub struct Sites {
    pub conjuncts: Vec<Vec<Term>>,
    /// The other terms that are conjunctions, each with its position in that list.
    pub named: IndexMap<Term, usize, FxBuildHasher>,
    /// How many sites, operands and other terms mention each term, negated or not.
    pub mentions: FxHashMap<Term, usize>,
    /// The conjunctions that a site has taken the conjuncts of, and so doesn't mention.
    pub flattened: FxHashSet<Term>,
}

impl Sites {
    pub fn of(trace: &Trace, steps: &[Step]) -> Self {
        let (mut sites, mut pending) = (Self::default(), Vec::new());
        for step in steps {
            let mut guard = Vec::from_iter(step.guard.iter().flat_map(|&it| trace.conjuncts(it)));
            sites.note_flattened(trace, &step.guard);
            guard.sort();
            guard.dedup();
            pending.extend(guard.iter().copied().chain(step.operands()));
            sites.conjuncts.push(guard);
        }
        while let Some(term) = pending.pop().map(Term::positive) {
            let count = sites.mentions.entry(term).or_default();
            *count += 1;
            match (*count, trace.op(term)) {
                (1, Op::And) => {
                    let own = trace.conjuncts(term);
                    sites.note_flattened(trace, trace.args(term));
                    pending.extend(&own);
                    sites.named.insert(term, sites.conjuncts.len());
                    sites.conjuncts.push(own);
                }
                (1, _) => pending.extend(ingredients(trace, term)),
                _ => {}
            }
        }
        sites
    }

    fn note_flattened(&mut self, trace: &Trace, parts: &[Term]) {
        let mut pending = parts.to_vec();
        while let Some(part) = pending.pop() {
            let inner = trace.parts(part).filter(|_| self.flattened.insert(part));
            pending.extend(inner.unwrap_or_default());
        }
    }

    /// `None` unless it is a conjunction or the negation of one.
    pub fn inside(&self, term: Term) -> Option<&[Term]> {
        Some(&self.conjuncts[*self.named.get(&term.positive())?])
    }

    /// The conjuncts that are in just the same sites, with those sites. Each list is in order.
    pub fn companions(&self) -> Vec<(Vec<usize>, Vec<Term>)> {
        let mut places: IndexMap<Term, Vec<usize>, FxBuildHasher> = IndexMap::default();
        for (site, conjuncts) in self.conjuncts.iter().enumerate() {
            (conjuncts.iter()).for_each(|&it| places.entry(it).or_default().push(site));
        }
        places.sort_unstable_keys();
        let mut groups: IndexMap<Vec<usize>, Vec<Term>, FxBuildHasher> = IndexMap::default();
        for (conjunct, sites) in places {
            groups.entry(sites).or_default().push(conjunct);
        }
        groups.into_iter().collect()
    }
}
