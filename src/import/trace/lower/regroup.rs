//! Shortens a long chain of `ite`s among a few values, to one test for each value, or to none.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::import::trace::{Op, Read, Sort, Term, Trace};

/// Each value that an `ite` may come to, and when it does.
type Cases = Rc<[(Term, Term)]>;

/// With more values, a chain stays as it is.
const MOST_CASES: usize = 64;
/// So does one with no more tests than this.
const SHORT: usize = 3;
/// A pick among more rows is from their whole tables, as a spec limits how deep a union nests.
const MOST_LEAVES: usize = 24;

#[derive(Default)]
pub struct Regrouper {
    cases: FxHashMap<Term, Cases>,
    /// What each pick is among, so that a chain which goes on from it picks among the same.
    leaves: FxHashMap<Term, Vec<Term>>,
}

impl Regrouper {
    pub fn regrouped(&mut self, trace: &mut Trace, term: Term) -> Term {
        if trace.op(term) != Op::Ite || trace.branches(term) <= SHORT {
            return term;
        }
        let cases = self.cases(trace, term);
        if cases.len() > trace.branches(term) || cases.len() == 1 && cases[0].0 == term {
            return term;
        }
        let mut rest = cases.iter().rev();
        let last = rest.next().map_or(Term::EMPTY, |it| it.0);
        let chain = rest.fold(last, |later, &(value, when)| trace.ite(when, value, later));
        self.cases.insert(chain, cases);
        chain
    }

    /// For a long chain among single rows: any of them, or none.
    pub fn picked(&mut self, trace: &mut Trace, term: Term) -> Term {
        let goes_on = |side: &Term| self.leaves.contains_key(side);
        let is_long = trace.op(term) == Op::Ite
            && !trace.entities_of(term).is_empty()
            && trace.is_single(term)
            && trace.is_closed(term)
            && (trace.branches(term) > SHORT || trace.args(term).iter().any(goes_on));
        if !is_long {
            return term;
        }
        let leaves = self.leaves_of(trace, term);
        let (moment, depth) = (trace.moment(trace.summary(term).born), trace.depth_of(term));
        let all = if leaves.len() > MOST_LEAVES {
            let entities = trace.entities_of(term).to_vec();
            let whole = |it| trace.read(Read::All(it), moment, &[]);
            let tables = Vec::from_iter(entities.into_iter().map(whole));
            trace.union(&tables)
        } else {
            trace.union(&leaves)
        };
        let seed = trace.unknown_within(Sort::Data, depth);
        let one = trace.read(Read::Pick, moment, &[all, seed]);
        let is_there = trace.unknown_within(Sort::Bool, depth);
        let picked = trace.ite(is_there, one, Term::EMPTY);
        if picked != Term::EMPTY {
            self.leaves.insert(picked, leaves);
        }
        picked
    }

    fn leaves_of(&self, trace: &Trace, term: Term) -> Vec<Term> {
        let (mut pending, mut seen, mut leaves) = (vec![term], FxHashSet::default(), Vec::new());
        while let Some(next) = pending.pop() {
            match (self.leaves.get(&next), trace.op(next)) {
                _ if !seen.insert(next) => {}
                (Some(own), _) => leaves.extend(own),
                (None, Op::Ite) => pending.extend(&trace.args(next)[1..]),
                (None, _) => leaves.push(next),
            }
        }
        leaves.sort();
        leaves.dedup();
        leaves
    }

    fn cases(&mut self, trace: &mut Trace, term: Term) -> Cases {
        let whole = Cases::from([(term, Term::TRUE)]);
        let (Op::Ite, &[condition, then, otherwise]) = (trace.op(term), trace.args(term)) else {
            return whole;
        };
        if let Some(known) = self.cases.get(&term) {
            return known.clone();
        }
        let sides = [then, otherwise].map(|side| self.cases(trace, side));
        let mut values = Vec::from_iter(sides.iter().flat_map(|side| side.iter().map(|it| it.0)));
        // The empty set comes last, where it needs no test.
        values.sort_by(|a, b| b.cmp(a));
        values.dedup();
        if values.len() > MOST_CASES {
            self.cases.insert(term, whole.clone());
            return whole;
        }
        let each = values.into_iter().filter_map(|value| {
            let [a, b] = sides.each_ref().map(|side| {
                let own = side.iter().find(|it| it.0 == value);
                own.map_or(Term::FALSE, |it| it.1)
            });
            Some((value, trace.ite(condition, a, b))).filter(|it| it.1 != Term::FALSE)
        });
        let cases = Cases::from_iter(each);
        self.cases.insert(term, cases.clone());
        cases
    }
}
