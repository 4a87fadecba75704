//! The conditions under which the evaluation is where it is, and what follows from them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Machine, Value};
use crate::import::trace::{Term, Trace};

/// How many parts of a condition are looked at to decide it.
const EFFORT: usize = 16;

/// Of a condition with more parts, a deeper look costs more than it finds.
const WIDEST: usize = 32;

/// How many of the latest facts are looked at again when a condition is assumed.
const MOST_REVISITED: usize = 12;

/// Of a choice, only so many are worth learning about.
const MOST_ALTERNATIVES: usize = 8;

#[derive(Clone, Default)]
pub struct Path(Option<Rc<Step>>);

struct Step {
    before: Path,
    length: usize,
    number: u32,
    condition: Term,
    /// Of all the conditions since the innermost loop's body began.
    conjunction: Term,
    facts: Vec<Term>,
}

#[derive(Default)]
pub struct Paths {
    pub current: Path,
    facts: Facts,
}

/// What is known of each condition. Most are younger than the first that was learnt.
#[derive(Default)]
struct Facts {
    first: Option<usize>,
    younger: Vec<Option<bool>>,
    older: FxHashMap<usize, Option<bool>>,
}

impl Facts {
    #[inline]
    fn get(&self, term: Term) -> Option<bool> {
        let holds = match term.index().checked_sub(self.first?) {
            Some(at) => self.younger.get(at),
            None => self.older.get(&term.index()),
        };
        Some((*holds?)? != term.is_negated())
    }

    fn of(&mut self, term: Term) -> &mut Option<bool> {
        match self.first.and_then(|first| term.index().checked_sub(first)) {
            Some(at) => {
                self.younger.resize(self.younger.len().max(at + 1), None);
                &mut self.younger[at]
            }
            None => self.older.entry(term.index()).or_default(),
        }
    }
}

impl Drop for Step {
    // A long path would otherwise be dropped recursively.
    fn drop(&mut self) {
        let mut next = self.before.0.take();
        while let Some(mut step) = next.and_then(Rc::into_inner) {
            next = step.before.0.take();
        }
    }
}

impl Path {
    fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |step| step.length)
    }

    fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    pub fn conjunction(&self) -> Term {
        self.0.as_ref().map_or(Term::TRUE, |step| step.conjunction)
    }

    /// Where two paths part, and the steps of each from there, the last first.
    fn fork(mut ends: [&Self; 2]) -> (&Self, [Vec<&Step>; 2]) {
        let mut steps = [Vec::new(), Vec::new()];
        while !ends[0].is(ends[1]) {
            let longer = usize::from(ends[1].len() > ends[0].len());
            let Some(step) = ends[longer].0.as_deref() else {
                break;
            };
            steps[longer].push(step);
            ends[longer] = &step.before;
        }
        (ends[0], steps)
    }
}

impl Paths {
    pub fn switch(&mut self, path: Path) {
        let (_, [left, entered]) = Path::fork([&self.current, &path]);
        for fact in left.iter().flat_map(|step| &step.facts) {
            *self.facts.of(*fact) = None;
        }
        for fact in entered.iter().flat_map(|step| &step.facts) {
            *self.facts.of(*fact) = Some(!fact.is_negated());
        }
        self.current = path;
    }

    pub fn known(&self, trace: &Trace, term: Term) -> Option<bool> {
        self.fact(term).or_else(|| {
            let plain = term.positive();
            trace.parts(plain)?;
            let path = self.current.0.as_ref().map_or(0, |step| step.number);
            let (memo, pair) = (&trace.decisions, [plain.number(), path]);
            let holds = (memo.get(pair))
                .unwrap_or_else(|| memo.set(pair, self.decide(trace, plain, &mut { EFFORT })));
            Some(holds? != term.is_negated())
        })
    }

    #[inline]
    fn fact(&self, term: Term) -> Option<bool> {
        term.known().or_else(|| self.facts.get(term))
    }

    fn decide(&self, trace: &Trace, term: Term, effort: &mut usize) -> Option<bool> {
        self.fact(term).or_else(|| {
            let parts = trace.parts(term.positive())?;
            if parts.len() > WIDEST && *effort < EFFORT {
                return None;
            }
            if parts.iter().any(|&part| self.fact(part) == Some(false)) {
                return Some(term.is_negated());
            }
            *effort = effort.checked_sub(1)?;
            let mut is_true = true;
            for &part in parts.iter().rev() {
                match self.decide(trace, part, effort) {
                    Some(false) => return Some(term.is_negated()),
                    other => is_true &= other.is_some(),
                }
            }
            is_true.then_some(!term.is_negated())
        })
    }

    /// False if that contradicts what is known.
    fn learn(&mut self, trace: &Trace, term: Term, found: &mut Vec<Term>) -> bool {
        let (mut pending, mut is_possible) = (vec![term], true);
        while let Some(fact) = pending.pop() {
            if let Some(holds) = self.fact(fact) {
                is_possible &= holds;
                continue;
            }
            match trace.parts(fact) {
                Some(parts) => pending.extend(parts),
                None => pending.extend(self.consequence(trace, fact)),
            }
            *self.facts.of(fact) = Some(!fact.is_negated());
            found.push(fact);
        }
        is_possible
    }

    /// Of a disjunction: its one part that can still hold, or false if none can.
    fn consequence(&self, trace: &Trace, fact: Term) -> Option<Term> {
        let denied = trace
            .parts(!fact)
            .filter(|it| it.len() <= 2 * WIDEST)?
            .iter();
        let mut open = denied.filter(|&&it| self.decide(trace, it, &mut 3) != Some(true));
        match (open.next(), open.next()) {
            (None, _) => Some(Term::FALSE),
            (Some(&only), None) => Some(!only),
            _ => None,
        }
    }

    /// False if no run can take the longer path.
    fn extend(
        &mut self,
        trace: &Trace,
        condition: Term,
        conjunction: Term,
        known: &[Term],
    ) -> bool {
        self.facts.first.get_or_insert(trace.term_count());
        let (mut facts, mut is_possible) = (Vec::new(), true);
        for &term in [condition].iter().chain(known) {
            is_possible &= self.learn(trace, term, &mut facts);
        }
        let before = self.current.clone();
        if condition != Term::TRUE {
            // What is new may settle a disjunction that was learnt before it.
            let steps = std::iter::successors(before.0.as_deref(), |it| it.before.0.as_deref());
            let recent = steps.flat_map(|step| &step.facts).take(MOST_REVISITED);
            for fact in facts.clone().into_iter().chain(recent.copied()) {
                if let Some(next) = self.consequence(trace, fact) {
                    is_possible &= self.learn(trace, next, &mut facts);
                }
            }
        }
        self.current = Path(Some(Rc::new(Step {
            length: before.len() + 1,
            number: trace.number_path(),
            before,
            condition,
            conjunction,
            facts,
        })));
        is_possible
    }
}

impl Machine {
    /// Whether a condition holds here, if that is plain.
    pub fn decide(&self, term: Term) -> Option<bool> {
        self.run.paths.known(&self.trace, term)
    }

    /// The condition, without the parts that are known here.
    pub fn simplify(&mut self, term: Term) -> Term {
        self.simplify_within(term, 2)
    }

    fn simplify_within(&mut self, term: Term, depth: usize) -> Term {
        if let Some(known) = self.decide(term) {
            return Term::truth(known);
        }
        let Some(parts) = self
            .trace
            .parts(term.positive())
            .filter(|_| depth > 0)
            .map(<[Term]>::to_vec)
        else {
            return term;
        };
        let simpler: Vec<_> = parts
            .iter()
            .map(|&part| self.simplify_within(part, depth - 1))
            .collect();
        if simpler == parts {
            term
        } else {
            self.trace.all(&simpler).negated_if(term.is_negated())
        }
    }

    /// The condition under which an event happens here.
    pub fn guard(&self) -> Term {
        self.run.paths.current.conjunction()
    }

    /// False if it turns out that it can't hold here.
    pub(super) fn assume(&mut self, condition: Term) -> bool {
        condition == Term::TRUE || {
            let conjunction = self.trace.and(self.guard(), condition);
            self.run
                .paths
                .extend(&self.trace, condition, conjunction, &[])
        }
    }

    /// Notes what is true here anyway.
    pub(super) fn learn(&mut self, facts: &[Term]) {
        if !facts.is_empty() {
            self.run
                .paths
                .extend(&self.trace, Term::TRUE, self.guard(), facts);
        }
    }

    /// Notes that a choice has come out as the alternative with this condition, and so as no other.
    pub(super) fn learn_alternative(&mut self, choice: &Value, when: Term) {
        let all = choice.alternatives().take(MOST_ALTERNATIVES);
        let facts: Vec<_> = all.map(|it| it.0.negated_if(it.0 != when)).collect();
        self.learn(&facts);
    }

    pub(super) fn begin_iteration(&mut self) {
        self.run
            .paths
            .extend(&self.trace, Term::TRUE, Term::TRUE, &[]);
    }

    /// What holds on a path, beyond what does on an earlier part of it.
    pub(super) fn conditions_since(&mut self, start: &Path, path: &Path) -> Term {
        let (_, [_, steps]) = Path::fork([start, path]);
        let conditions: Vec<_> = steps.iter().map(|step| step.condition).collect();
        self.trace.all(&conditions)
    }

    /// Goes on along either path, and returns a condition that tells the first from the second.
    pub(super) fn join_paths(&mut self, first: &Path, second: &Path) -> Term {
        let (fork, steps) = Path::fork([first, second]);
        let conditions = steps.each_ref().map(|steps| {
            Vec::from_iter(
                steps
                    .iter()
                    .rev()
                    .map(|step| step.condition)
                    .filter(|&it| it != Term::TRUE),
            )
        });
        let sides = conditions.each_ref().map(|all| self.trace.all(all));
        let selector = match (conditions[0].first(), conditions[1].first()) {
            (Some(&a), Some(&b)) if a == !b => a,
            _ if sides[0] == Term::TRUE
                || self.trace.size(sides[1]) < self.trace.size(sides[0])
                    && sides[1] != Term::TRUE =>
            {
                !sides[1]
            }
            _ => sides[0],
        };
        let theirs: rustc_hash::FxHashSet<_> =
            steps[1].iter().flat_map(|step| &step.facts).collect();
        let shared: Vec<_> = steps[0]
            .iter()
            .flat_map(|step| &step.facts)
            .filter(|it| theirs.contains(it))
            .copied()
            .collect();
        // What both have in common stays a condition of its own, which can be required.
        let (common, own): (Vec<Term>, Vec<Term>) = conditions[0]
            .iter()
            .partition(|it| conditions[1].contains(it));
        let others: Vec<_> = conditions[1]
            .iter()
            .copied()
            .filter(|it| !common.contains(it))
            .collect();
        let rests = [self.trace.all(&own), self.trace.all(&others)];
        let either = self.trace.either(&rests);
        self.run.paths.switch(fork.clone());
        for condition in common {
            self.assume(condition);
        }
        self.assume(either);
        self.learn(&shared);
        selector
    }
}
