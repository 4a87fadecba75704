//! Makes one condition of the conjuncts that many conjunctions have in common, so that it gets a
//! name and is written once.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::sites::Sites;
use super::step::Step;
use crate::import::trace::{Op, Sort, Term, Trace};

/// With fewer conjuncts in all, nested `if`s read better.
const MANY: usize = 200;

/// A guard of so many stays as it is.
const SHORT: usize = 3;

/// A name is worth its line if it saves so many conjuncts.
const LEAST_SAVING: usize = 4;

/// Each site is compared with so many of those before it.
const MOST_COMPARED: usize = 48;

pub fn factor(trace: &mut Trace, steps: &mut [Step]) {
    let sites = Sites::of(trace, steps);
    if sites.conjuncts.iter().map(Vec::len).sum::<usize>() < MANY {
        return;
    }
    let mut factoring = Factoring {
        lists: sites.conjuncts.clone(),
        bundles: FxHashMap::default(),
        built: FxHashMap::default(),
        sites,
    };
    factoring.extract(trace, steps.len());
    for (index, step) in steps.iter_mut().enumerate() {
        let own = match factoring.lists[index] == factoring.sites.conjuncts[index] {
            true => step.guard.clone(),
            false => factoring.lists[index].clone(),
        };
        let mut map = |term| factoring.build(trace, term);
        step.guard = own.into_iter().map(&mut map).collect();
        step.kind = step.kind.mapped(&mut map);
    }
}

struct Factoring {
    sites: Sites,
    /// The conjuncts of each site, and then of each bundle. Each list is in order.
    lists: Vec<Vec<Term>>,
    /// The position of the list that each stands for.
    bundles: FxHashMap<Term, usize>,
    built: FxHashMap<Term, Term>,
}

fn shared(a: &[Term], b: &[Term]) -> Vec<Term> {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    Vec::from_iter(
        short
            .iter()
            .copied()
            .filter(|it| long.binary_search(it).is_ok()),
    )
}

impl Factoring {
    /// The first lists are so many guards.
    fn extract(&mut self, trace: &mut Trace, guards: usize) {
        let is_long = |at: usize| at >= guards || self.lists[at].len() > SHORT;
        let mut open = Vec::from_iter((0..self.lists.len()).filter(|&at| is_long(at)));
        open.sort_by_key(|&at| self.lists[at].last().copied());
        let mut next = 0;
        while let Some(&site) = open.get(next) {
            let Some(common) = self.best_bundle(trace, site, &open, next) else {
                next += 1;
                continue;
            };
            let bundle = trace.node(Op::And, Sort::Bool, &common);
            for &at in &open {
                let list = &mut self.lists[at];
                if common.iter().all(|it| list.binary_search(it).is_ok()) {
                    list.retain(|it| common.binary_search(it).is_err());
                    list.push(bundle);
                    list.sort();
                }
            }
            if !self.bundles.contains_key(&bundle) {
                self.bundles.insert(bundle, self.lists.len());
                open.insert(next, self.lists.len());
                self.lists.push(common);
            }
        }
    }

    /// Of what a site has in common with each of those near it, what saves most.
    fn best_bundle(
        &self,
        trace: &Trace,
        site: usize,
        open: &[usize],
        position: usize,
    ) -> Option<Vec<Term>> {
        let mut own = self.lists[site].clone();
        own.retain(|&it| trace.is_closed(it));
        let near =
            &open[position.saturating_sub(MOST_COMPARED)..open.len().min(position + MOST_COMPARED)];
        let others = near.iter().filter(|&&at| at != site);
        let mut all = Vec::from_iter(others.map(|&at| shared(&own, &self.lists[at])));
        all.retain(|it| it.len() > 1);
        all.sort();
        let saving = |common: &Vec<Term>| {
            let has_it =
                |other: &&Vec<Term>| common.iter().all(|it| other.binary_search(it).is_ok());
            (
                all.iter().filter(has_it).count() * (common.len() - 1),
                Reverse(common.len()),
            )
        };
        let distinct = all.chunk_by(|a, b| a == b).map(|it| &it[0]);
        let best = distinct.max_by_key(|it| saving(it))?;
        (saving(best).0 >= LEAST_SAVING).then(|| best.clone())
    }

    /// A term, with the bundles in its conjunctions.
    fn build(&mut self, trace: &mut Trace, term: Term) -> Term {
        let plain = term.positive();
        let built = self.built.get(&plain).copied().unwrap_or_else(|| {
            let list = self.bundles.get(&plain).or(self.sites.named.get(&plain));
            let mut args = match list {
                Some(&at) => self.lists[at].clone(),
                None if super::loosen::ingredients(trace, plain).is_empty() => return plain,
                None => trace.args(plain).to_vec(),
            };
            for arg in &mut args {
                if !matches!(trace.sort(*arg), Sort::Moment | Sort::Data) {
                    *arg = self.build(trace, *arg);
                }
            }
            let built = match (trace.op(plain), &args[..]) {
                (Op::And, &[only]) => only,
                (op, _) => trace.node(op, trace.sort(plain), &args),
            };
            self.built.insert(plain, built);
            built
        });
        built.negated_if(term.is_negated())
    }
}
