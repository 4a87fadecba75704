//! Makes one unknown of several that only one condition depends on.
//!
//! Whatever those come to, the condition is true where it must be, false where it can't be, and
//! either way in between. One unknown says as much. Conjuncts that are always found together count
//! as one condition.

use rustc_hash::{FxHashMap, FxHashSet};

use super::loosen::{is_unknown, keeping_choices, loosen, rewrite};
use super::sites::Sites;
use super::step::Step;
use crate::import::trace::{Sort, Substitution, Term, Trace};

const ROUNDS: usize = 6;

pub fn eliminate(trace: &mut Trace, steps: &mut Vec<Step>) {
    for _ in 0..ROUNDS {
        let Some(substitution) = replacements(trace, &Sites::of(trace, steps)) else {
            break;
        };
        rewrite(trace, steps, substitution);
    }
    loosen(trace, steps);
}

/// The conditions to try, each as its conjuncts, the youngest first.
fn candidates(trace: &Trace, sites: &Sites) -> Vec<Vec<Term>> {
    let groups = sites.companions().into_iter().map(|(places, mut group)| {
        group.retain(|&it| {
            let is_elsewhere =
                sites.mentions[&it.positive()] > places.len() || sites.flattened.contains(&!it);
            trace.is_closed(it) && !is_elsewhere
        });
        group
    });
    let mut all = Vec::from_iter(groups.filter(|it| it.len() > 1));
    let conjunctions = sites.named.keys().filter(|&&it| trace.is_closed(it));
    all.extend(conjunctions.map(|&it| vec![it]));
    all.sort_by_key(|it| std::cmp::Reverse((it.last().map(|last| last.positive()), it.len())));
    all
}

fn replacements(trace: &mut Trace, sites: &Sites) -> Option<Substitution> {
    let (mut chosen, mut taken) = (Vec::new(), FxHashSet::default());
    let mut unchanged = Substitution::default();
    for group in candidates(trace, sites) {
        if group.iter().any(|it| taken.contains(&it.positive())) {
            continue;
        }
        let mut cone = Cone::of(sites, &group, &mut unchanged);
        let unknowns = cone.inner.iter().filter(|&&it| is_unknown(trace, it));
        if unknowns.count() < 2 {
            continue;
        }
        let [must, may] = cone.bounds_of_all(trace, &group);
        // With both, it might grow.
        if must == Term::FALSE || may == Term::TRUE {
            taken.extend(cone.inner);
            chosen.push(group);
        }
    }
    chosen.first()?;
    // The oldest first, so that what a replacement is made of has been replaced already.
    let mut substitution = Substitution::default();
    for group in chosen.into_iter().rev() {
        let [must, may] = Cone::of(sites, &group, &mut substitution).bounds_of_all(trace, &group);
        let depth = group.iter().map(|&it| trace.depth_of(it)).max();
        let choice = trace.unknown_within(Sort::Bool, depth.unwrap_or(0));
        let happens = trace.and(may, choice);
        let mut value = trace.or(must, happens);
        for conjunct in group {
            substitution.set(conjunct, std::mem::replace(&mut value, Term::TRUE));
        }
    }
    Some(substitution)
}

/// The parts of a condition that nothing else mentions.
struct Cone<'s> {
    sites: &'s Sites,
    /// For the parts that stay.
    substitution: &'s mut Substitution,
    inner: FxHashSet<Term>,
    bounds: FxHashMap<Term, [Term; 2]>,
}

impl<'s> Cone<'s> {
    fn of(sites: &'s Sites, group: &[Term], substitution: &'s mut Substitution) -> Self {
        let mut pending = Vec::from_iter(group.iter().map(|it| it.positive()));
        let (mut inner, mut found) = (FxHashSet::default(), FxHashMap::default());
        while let Some(term) = pending.pop() {
            inner.insert(term);
            for part in sites.inside(term).unwrap_or_default() {
                let count = found.entry(part.positive()).or_insert(0);
                *count += 1;
                pending.extend(
                    (*count == sites.mentions[&part.positive()]).then_some(part.positive()),
                );
            }
        }
        Self {
            sites,
            substitution,
            inner,
            bounds: FxHashMap::default(),
        }
    }

    /// Where it holds whatever the inner unknowns are, and outside which it never does.
    fn bounds(&mut self, trace: &mut Trace, term: Term) -> [Term; 2] {
        let plain = term.positive();
        let is_inner = self.inner.contains(&plain);
        let [must, may] = match (self.bounds.get(&plain), self.sites.inside(plain)) {
            (Some(&known), _) => known,
            (None, Some(parts)) if is_inner => {
                let own = self.bounds_of_all(trace, parts);
                self.bounds.insert(plain, own);
                own
            }
            _ if is_inner && is_unknown(trace, plain) => [Term::FALSE, Term::TRUE],
            _ => [self.substitution.apply(trace, plain, &mut keeping_choices); 2],
        };
        if term.is_negated() {
            [!may, !must]
        } else {
            [must, may]
        }
    }

    fn bounds_of_all(&mut self, trace: &mut Trace, parts: &[Term]) -> [Term; 2] {
        let each = Vec::from_iter(parts.iter().map(|&it| self.bounds(trace, it)));
        [0, 1].map(|side| trace.all(&Vec::from_iter(each.iter().map(|it| it[side]))))
    }
}
