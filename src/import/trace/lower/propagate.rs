//! Unit propagation over conditions: quick, and never wrong when it finds a contradiction.

use rustc_hash::FxHashMap;

use crate::import::trace::{Term, Trace};

/// How many disjunctions are looked into, to see whether one condition follows.
const EFFORT: usize = 12;

/// After so many looks at a clause nothing more is deduced, so that no action takes long to plan.
const MOST_LOOKS: usize = 10_000_000;

/// Twice a variable's number, plus one if it is negated.
type Literal = usize;

#[derive(Default)]
pub struct Propagator {
    numbers: FxHashMap<Term, usize>,
    terms: Vec<Term>,
    /// For each literal.
    holds: Vec<bool>,
    /// For each literal, the clauses to look at when it becomes false.
    watchers: Vec<Vec<usize>>,
    /// Each is watched by its first two literals.
    clauses: Vec<Vec<Literal>>,
    /// The clauses that `forbid` added, and that an undo takes back.
    learnt: Vec<usize>,
    trail: Vec<Literal>,
    looks: usize,
}

#[derive(Clone, Copy)]
pub struct Mark {
    trail: usize,
    learnt: usize,
}

impl Propagator {
    /// Call it for all conditions before anything is assumed.
    pub fn register(&mut self, trace: &Trace, term: Term) {
        self.literal(trace, term);
    }

    fn literal(&mut self, trace: &Trace, term: Term) -> Literal {
        let plain = term.positive();
        let number = self.numbers.get(&plain).copied().unwrap_or_else(|| {
            let parts = trace.parts(plain).unwrap_or_default().iter();
            let parts: Vec<_> = parts.map(|&part| self.literal(trace, part)).collect();
            let number = self.terms.len();
            self.numbers.insert(plain, number);
            self.terms.push(plain);
            self.holds.extend([plain == Term::TRUE, false]);
            self.watchers.extend([Vec::new(), Vec::new()]);
            for &part in &parts {
                self.add(vec![number * 2 + 1, part]);
            }
            if !parts.is_empty() {
                self.add(
                    parts
                        .iter()
                        .map(|part| part ^ 1)
                        .chain([number * 2])
                        .collect(),
                );
            }
            number
        });
        number * 2 + usize::from(term.is_negated())
    }

    fn add(&mut self, mut clause: Vec<Literal>) {
        // Guards share their oldest conditions, so the newest are the least often assumed.
        clause.reverse();
        clause.sort_by_key(|&it| self.holds[it ^ 1]);
        for &literal in clause.iter().take(2) {
            self.watchers[literal].push(self.clauses.len());
        }
        self.clauses.push(clause);
    }

    pub fn value(&self, term: Term) -> Option<bool> {
        let literal = self.numbers.get(&term.positive())? * 2 + usize::from(term.is_negated());
        (self.holds[literal] || self.holds[literal ^ 1]).then_some(self.holds[literal])
    }

    pub fn mark(&self) -> Mark {
        Mark {
            trail: self.trail.len(),
            learnt: self.learnt.len(),
        }
    }

    pub fn undo(&mut self, mark: Mark) {
        for literal in self.trail.drain(mark.trail..) {
            self.holds[literal] = false;
        }
        for clause in self.learnt.drain(mark.learnt..) {
            self.clauses[clause].clear();
        }
    }

    /// What has come to hold since.
    pub fn found_since(&self, mark: Mark) -> Vec<Term> {
        let found = self.trail[mark.trail..].iter();
        found
            .map(|&literal| self.terms[literal / 2].negated_if(literal & 1 == 1))
            .collect()
    }

    /// False if that is a contradiction.
    pub fn assume(&mut self, trace: &Trace, term: Term) -> bool {
        let (first, mut next) = (self.literal(trace, term), self.trail.len());
        if !self.set(first) {
            return false;
        }
        while let Some(&literal) = self.trail.get(next).filter(|_| self.looks < MOST_LOOKS) {
            next += 1;
            if !self.deny(literal ^ 1) {
                return false;
            }
        }
        true
    }

    /// Follows up the clauses that watch a literal which has become false.
    fn deny(&mut self, literal: Literal) -> bool {
        let mut at = 0;
        while let Some(&number) = self.watchers[literal].get(at) {
            self.looks += 1;
            let (clause, holds) = (&mut self.clauses[number], &self.holds);
            if clause.len() < 2 {
                self.watchers[literal].swap_remove(at);
                continue;
            }
            if clause[0] == literal {
                clause.swap(0, 1);
            }
            let other = clause[0];
            if holds[other] {
                at += 1;
            } else if let Some(open) = (2..clause.len()).find(|&it| !holds[clause[it] ^ 1]) {
                clause.swap(1, open);
                self.watchers[literal].swap_remove(at);
                self.watchers[clause[1]].push(number);
            } else if !self.set(other) {
                return false;
            }
        }
        true
    }

    fn set(&mut self, literal: Literal) -> bool {
        if !self.holds[literal] && !self.holds[literal ^ 1] {
            self.holds[literal] = true;
            self.trail.push(literal);
        }
        self.holds[literal]
    }

    /// From now on these don't all hold.
    pub fn forbid(&mut self, trace: &Trace, terms: &[Term]) {
        let open: Vec<_> = terms
            .iter()
            .filter(|&&it| self.value(it) != Some(true))
            .collect();
        if let [&only] = open[..] {
            self.assume(trace, !only);
            return;
        }
        let clause = open
            .iter()
            .map(|&&term| self.literal(trace, !term))
            .collect();
        self.learnt.push(self.clauses.len());
        self.add(clause);
    }

    /// Whether these surely can't all hold.
    pub fn excludes(&mut self, trace: &Trace, terms: &[Term]) -> bool {
        let mark = self.mark();
        let is_excluded = !terms.iter().all(|&term| self.assume(trace, term));
        self.undo(mark);
        is_excluded
    }

    /// Whether it surely holds.
    pub fn implies(&mut self, trace: &Trace, term: Term) -> bool {
        self.implies_within(trace, term, &mut { EFFORT })
    }

    fn implies_within(&mut self, trace: &Trace, term: Term, effort: &mut usize) -> bool {
        if let Some(known) = self.value(term) {
            return known;
        }
        if let Some(parts) = trace.parts(term) {
            return parts
                .iter()
                .all(|&part| self.implies_within(trace, part, effort));
        }
        let Some(denied) = trace.parts(!term).filter(|_| *effort > 0) else {
            return false;
        };
        *effort -= 1;
        let mark = self.mark();
        let (simple, nested): (Vec<Term>, Vec<Term>) =
            denied.iter().partition(|&&it| trace.parts(!it).is_none());
        let holds = !simple.iter().all(|&it| self.assume(trace, it))
            || nested
                .iter()
                .any(|&it| self.implies_within(trace, !it, effort))
            || !self.assume(trace, !term);
        self.undo(mark);
        holds
    }
}
