//! Conditions, simplified as they are built.

use super::{Op, Sort, Term, Trace};

/// A longer conjunction stays nested, so that a path shares its beginning with those before it.
const WIDEST: usize = 8;

impl Trace {
    /// The parts of a condition that is a conjunction.
    #[inline]
    pub fn parts(&self, term: Term) -> Option<&[Term]> {
        (!term.is_negated() && matches!(self.op(term), Op::And)).then(|| self.args(term))
    }

    /// All that a conjunction is made of, the oldest first.
    pub fn conjuncts(&self, term: Term) -> Vec<Term> {
        let mut seen = rustc_hash::FxHashSet::default();
        let (mut found, mut pending) = (Vec::new(), vec![term]);
        while let Some(next) = pending.pop() {
            match self.parts(next) {
                _ if next == Term::TRUE || !seen.insert(next) => {}
                Some(parts) => pending.extend(parts),
                None => found.push(next),
            }
        }
        found.sort();
        found
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.all(&[a, b])
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        !self.all(&[!a, !b])
    }

    pub fn either(&mut self, terms: &[Term]) -> Term {
        let negated: Vec<_> = terms.iter().map(|&term| !term).collect();
        !self.all(&negated)
    }

    pub fn all(&mut self, terms: &[Term]) -> Term {
        if terms.contains(&Term::FALSE) {
            return Term::FALSE;
        }
        let mut given = terms.iter().copied().filter(|&term| term != Term::TRUE);
        let Some(first) = given.next() else {
            return Term::TRUE;
        };
        if given.clone().all(|term| term == first) {
            return first;
        }
        let &[a, b] = terms else {
            return self.conjunction(terms);
        };
        let pair = [a.min(b), a.max(b)].map(Term::number);
        self.conjunctions.get(pair).unwrap_or_else(|| {
            let both = self.conjunction(terms);
            self.conjunctions.set(pair, both)
        })
    }

    fn conjunction(&mut self, terms: &[Term]) -> Term {
        let mut parts = Vec::with_capacity(2 * WIDEST);
        for &term in terms.iter().filter(|&&term| term != Term::TRUE) {
            match self.parts(term) {
                Some(inner) if inner.len() < WIDEST => parts.extend(inner),
                _ => parts.push(term),
            }
        }
        parts.sort();
        parts.dedup();
        if parts.windows(2).any(|pair| pair[0] == !pair[1]) {
            return Term::FALSE;
        }
        match self.simpler(&parts) {
            Some(parts) => self.all(&parts),
            None if parts.len() == 1 => parts[0],
            None => self
                .without_idle_atoms(&parts)
                .unwrap_or_else(|| self.node(Op::And, Sort::Bool, &parts)),
        }
    }

    /// One step of absorption or resolution among the parts of a conjunction.
    fn simpler(&mut self, parts: &[Term]) -> Option<Vec<Term>> {
        let has = |term: Term| parts.binary_search(&term).is_ok();
        for (at, &part) in parts.iter().enumerate() {
            let Some(denied) = self.parts(!part) else {
                continue;
            };
            let with = |term| [&parts[..at], &[term], &parts[at + 1..]].concat();
            if denied.iter().any(|&it| has(!it)) {
                return Some(with(Term::TRUE));
            }
            if denied.iter().any(|&it| has(it)) {
                let rest: Vec<_> = denied.iter().copied().filter(|&it| !has(it)).collect();
                return Some(with(!self.all(&rest)));
            }
            for &other in parts[at + 1..].iter().take(WIDEST) {
                let Some(theirs) = self.parts(!other).filter(|it| it.len() == denied.len()) else {
                    continue;
                };
                let mut own = denied.iter().filter(|it| !theirs.contains(it));
                if let (Some(&pivot), None) = (own.next(), own.next())
                    && theirs.contains(&!pivot)
                {
                    let shared: Vec<_> = denied.iter().copied().filter(|&it| it != pivot).collect();
                    let mut parts = with(!self.all(&shared));
                    parts.retain(|&it| it != other);
                    return Some(parts);
                }
            }
        }
        None
    }

    /// For conditions, sets, moments and data alike.
    pub fn ite(&mut self, condition: Term, mut then: Term, mut otherwise: Term) -> Term {
        if condition.is_negated() {
            return self.ite(!condition, otherwise, then);
        }
        if condition == Term::TRUE || then == otherwise {
            return then;
        }
        if self.sort(then) == Sort::Bool {
            if then == Term::TRUE || otherwise == Term::TRUE {
                let other = if then == Term::TRUE {
                    [condition, otherwise]
                } else {
                    [!condition, then]
                };
                return self.either(&other);
            }
            let sides = [self.and(condition, then), self.and(!condition, otherwise)];
            return self.either(&sides);
        }
        for (side, taken) in [(&mut then, 1), (&mut otherwise, 2)] {
            if self.op(*side) == Op::Ite && self.args(*side)[0] == condition {
                *side = self.args(*side)[taken];
            }
        }
        if then == otherwise {
            return then;
        }
        if let op @ (Op::Key | Op::Stored) = self.op(then)
            && self.op(otherwise) == op
        {
            let either = self.ite(condition, self.args(then)[0], self.args(otherwise)[0]);
            return self.node(op, Sort::Data, &[either]);
        }
        let is_single = self.is_single(then) && self.is_single(otherwise);
        let sort = self.joint_sort(&[then, otherwise], is_single);
        self.node(Op::Ite, sort, &[condition, then, otherwise])
    }

    pub fn iff(&mut self, a: Term, b: Term) -> Term {
        match a == b {
            true => Term::TRUE,
            false => self.ite(a, b, !b),
        }
    }

    pub(super) fn joint_sort(&mut self, sets: &[Term], is_single: bool) -> Sort {
        let mut sorts = sets.iter().map(|&set| self.sort(set));
        match sorts.find(|&sort| sort != Sort::Nothing) {
            Some(Sort::Rows { .. }) => {
                let all: Vec<_> = sets
                    .iter()
                    .flat_map(|&set| self.entities_of(set))
                    .copied()
                    .collect();
                self.rows_sort(&all, is_single)
            }
            other => other.unwrap_or(Sort::Nothing),
        }
    }

    /// Builds something of each side of an `ite`, where `term` is one.
    pub(super) fn across(
        &mut self,
        term: Term,
        mut build: impl FnMut(&mut Self, Term) -> Term,
    ) -> Option<Term> {
        let (Op::Ite, &[condition, then, otherwise]) = (self.op(term), self.args(term)) else {
            return None;
        };
        let sides = [build(self, then), build(self, otherwise)];
        Some(self.ite(condition, sides[0], sides[1]))
    }
}
