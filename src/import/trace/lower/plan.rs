//! Finds where a run can just stop.
//!
//! An event's guard lists every exception and early return that didn't happen before it. Where
//! one of those means that nothing more is committed or reported, a `require` says the same, and
//! no later guard need mention it. That is what keeps a loop coexecutable.

use super::propagate::Propagator;
use super::step::{Step, StepKind};
use crate::import::trace::{EventKind, Op, Site, Sort, Tally, Term, Trace};

/// After a commit, this many conditions make an `if`, which lets the action stay atomic.
const MOST_IN_AN_IF: usize = 3;

/// Of so many conditions, each is tried again in the light of all the others.
const MOST_RETRIED: usize = 12;

pub struct Plan {
    pub steps: Vec<Step>,
    pub is_atomic: bool,
}

struct Planner<'t> {
    trace: &'t mut Trace,
    logic: Propagator,
    site: Site,
    steps: Vec<Step>,
    transactions: usize,
    loops: usize,
    has_committed: bool,
    is_atomic: bool,
}

pub fn plan(trace: &mut Trace, site: Site) -> Plan {
    let mut planner = Planner {
        trace,
        logic: Propagator::default(),
        site,
        steps: Vec::new(),
        transactions: 0,
        loops: 0,
        has_committed: false,
        is_atomic: true,
    };
    let end = planner.trace.len();
    planner.block(0, end, Term::FALSE);
    Plan {
        steps: planner.steps,
        is_atomic: planner.is_atomic,
    }
}

impl Planner<'_> {
    /// Plans the events of one loop's body, or the action's. `goes_on` is whether anything matters after them.
    fn block(&mut self, from: u32, to: u32, goes_on: Term) {
        let later = self.later(from, to, goes_on);
        let mut begun = Vec::new();
        let mut position = from;
        while position < to {
            let event = self.trace.events[position as usize].clone();
            let [here, after] = [0, 1].map(|step| later[(position + step - from) as usize]);
            self.site = event.site.unwrap_or(self.site);
            match event.kind {
                EventKind::Begin => {
                    begun.push(self.steps.len());
                    self.transactions += 1;
                    self.add(Vec::new(), position, StepKind::Begin);
                }
                EventKind::End { commits, .. } => self.end(
                    begun.pop().unwrap_or(0),
                    position,
                    [event.guard, commits],
                    here,
                ),
                EventKind::Loop { domain, name, end } => {
                    let end = end.unwrap_or(position);
                    if let Some(guard) = self
                        .guard(event.guard, position, here)
                        .filter(|_| domain != Term::EMPTY)
                    {
                        let kind = StepKind::Loop { domain, name };
                        self.each(
                            guard,
                            kind,
                            [position, end],
                            later[(end + 1 - from) as usize],
                        );
                    }
                    position = end;
                }
                kind => {
                    if let Some(guard) = self.guard(event.guard, position, here) {
                        self.event(guard, position, kind, after);
                    }
                }
            }
            position += 1;
        }
    }

    /// For each position, whether from there on anything is committed or reported.
    fn later(&mut self, from: u32, to: u32, goes_on: Term) -> Vec<Term> {
        let mut later = vec![goes_on; (to - from + 1) as usize];
        let (mut position, mut transactions) = (to, self.transactions);
        while position > from {
            let last = position - 1;
            let event = &self.trace.events[last as usize];
            let (first, matters) = match event.kind {
                EventKind::End { start, commits } => {
                    transactions += 1;
                    let commits = self.trace.and(event.guard, commits);
                    (
                        last,
                        if transactions == 1 && self.writes(start, last) {
                            commits
                        } else {
                            Term::FALSE
                        },
                    )
                }
                EventKind::Begin => {
                    transactions -= 1;
                    (last, Term::FALSE)
                }
                EventKind::LoopEnd { start, .. } => {
                    let matters = (start..last).any(|it| self.matters(it, transactions));
                    (
                        start,
                        if matters {
                            self.trace.events[start as usize].guard
                        } else {
                            Term::FALSE
                        },
                    )
                }
                _ => (
                    last,
                    if self.matters(last, transactions) {
                        event.guard
                    } else {
                        Term::FALSE
                    },
                ),
            };
            let after = later[(position - from) as usize];
            let here = if matters == Term::FALSE {
                after
            } else {
                !self.trace.node(Op::And, Sort::Bool, &[!matters, !after])
            };
            self.logic.register(self.trace, here);
            later[(first - from) as usize] = here;
            position = first;
        }
        later
    }

    fn writes(&self, from: u32, to: u32) -> bool {
        let events = &self.trace.events[from as usize..to as usize];
        events
            .iter()
            .any(|event| event.guard != Term::FALSE && event.kind.is_write())
    }

    /// A write in a transaction counts only with its commit.
    fn matters(&self, position: u32, transactions: usize) -> bool {
        match &self.trace.events[position as usize].kind {
            EventKind::Reject(_) => true,
            &EventKind::Delete {
                rows,
                is_expected: false,
            } if !self.trace.restricts(rows).is_empty() => true,
            kind => transactions == 0 && kind.is_write(),
        }
    }

    fn add(&mut self, guard: Vec<Term>, position: u32, kind: StepKind) {
        self.steps.push(Step {
            guard,
            position,
            site: self.site,
            kind,
            facts: Vec::new(),
        });
    }

    /// From now on these don't all hold, as the last step ends the runs in which they do.
    fn rule_out(&mut self, terms: &[Term]) {
        let mark = self.logic.mark();
        self.logic.forbid(self.trace, terms);
        let found = self.logic.found_since(mark);
        if let Some(step) = self.steps.last_mut() {
            step.facts.extend(found);
        }
    }

    /// What is left of a guard once all that can be is required. `None` if it never holds.
    fn guard(&mut self, guard: Term, position: u32, later: Term) -> Option<Vec<Term>> {
        let (mut open, trace) = (Vec::new(), &*self.trace);
        let mark = self.logic.mark();
        let mut is_possible = true;
        for literal in trace.conjuncts(guard) {
            if is_possible && !self.logic.implies(trace, literal) {
                open.push(literal);
                is_possible = self.logic.assume(trace, literal);
            }
        }
        self.logic.undo(mark);
        if !is_possible {
            return None;
        }
        if self.has_committed
            && self.is_atomic
            && self.transactions + self.loops == 0
            && open.len() <= MOST_IN_AN_IF
        {
            return Some(open);
        }
        let (mut kept, mut mark) = (Vec::new(), self.logic.mark());
        for literal in open {
            // What is kept stays assumed from one literal to the next, as most can't be required.
            if self.logic.excludes(self.trace, &[!literal, later]) {
                self.logic.undo(mark);
                if !self.require(&kept, literal, position, later) {
                    kept.push(literal);
                }
                mark = self.logic.mark();
                for &known in &kept {
                    self.logic.assume(self.trace, known);
                }
            } else {
                self.logic.assume(self.trace, literal);
                kept.push(literal);
            }
        }
        self.logic.undo(mark);
        if kept.len() > MOST_RETRIED {
            return Some(kept);
        }
        // The conditions of the branches that it lies in aren't always the oldest.
        for at in (0..kept.len().saturating_sub(1)).rev() {
            let literal = kept.remove(at);
            if !self.require(&kept, literal, position, later) {
                kept.insert(at, literal);
            }
        }
        Some(kept)
    }

    fn require(&mut self, context: &[Term], condition: Term, position: u32, later: Term) -> bool {
        let stops = [context, &[!condition]].concat();
        if self.logic.excludes(self.trace, &stops) {
            return true;
        }
        if !self
            .logic
            .excludes(self.trace, &[&stops[..], &[later]].concat())
        {
            return false;
        }
        self.stop_unless(context.to_vec(), position, condition);
        self.rule_out(&stops);
        true
    }

    fn stop_unless(&mut self, context: Vec<Term>, position: u32, condition: Term) {
        let is_void = !self.has_committed;
        self.is_atomic &= is_void;
        self.add(context, position, StepKind::Require { condition, is_void });
    }

    fn event(&mut self, guard: Vec<Term>, position: u32, kind: EventKind, after: Term) {
        let is_write = kind.is_write();
        match kind {
            EventKind::Reject(name) => {
                let goes_on = !self
                    .logic
                    .excludes(self.trace, &[&guard[..], &[after]].concat());
                self.is_atomic &= !self.has_committed;
                self.add(guard.clone(), position, StepKind::Raise { name, goes_on });
                if !goes_on {
                    self.rule_out(&guard);
                }
            }
            EventKind::Delete { rows, is_expected } => {
                let next = self.trace.moment(position + 1);
                let blocked = self.trace.node(Op::Blocked, Sort::Bool, &[next]);
                let can_fail = !self.trace.restricts(rows).is_empty();
                let is_final = !is_expected
                    && self
                        .logic
                        .excludes(self.trace, &[&guard[..], &[blocked, after]].concat());
                self.is_atomic &= !(can_fail && !is_expected && self.has_committed);
                if can_fail && !is_final {
                    self.add(guard, position, StepKind::TryDelete { rows, is_expected });
                } else {
                    self.add(guard, position, StepKind::Do(kind));
                    self.rule_out(&[blocked]);
                }
            }
            kind => self.add(guard, position, StepKind::Do(kind)),
        }
        self.has_committed |= is_write && self.transactions == 0;
    }

    fn each(&mut self, guard: Vec<Term>, kind: StepKind, [start, end]: [u32; 2], after: Term) {
        let EventKind::LoopEnd { exits, tallies, .. } =
            self.trace.events[end as usize].kind.clone()
        else {
            return;
        };
        let (site, next) = (self.site, self.trace.moment(end + 1));
        let (mut stops, mut leaves, mut untaken) = (Vec::new(), Vec::new(), Vec::new());
        for exit in exits {
            let number = tallies
                .iter()
                .position(|it| it.when == exit && it.rows.is_none());
            let taken = number.map_or(Term::TRUE, |it| {
                self.trace.node(Op::Tally(it as u32), Sort::Bool, &[next])
            });
            if self
                .logic
                .excludes(self.trace, &[&guard[..], &[taken, after]].concat())
            {
                stops.push(exit);
                untaken.extend(number.map(|_| taken));
            } else {
                leaves.push(exit);
            }
        }
        self.add(guard.clone(), start, kind);
        self.has_committed |= self.transactions == 0 && self.writes(start, end);
        let goes_on = !self.trace.either(&stops);
        let leaves = self.trace.either(&leaves);
        let mark = self.logic.mark();
        for literal in guard {
            self.logic.assume(self.trace, literal);
        }
        self.loops += 1;
        self.block(start + 1, end, goes_on);
        let left = self.guard(goes_on, end, goes_on);
        let left = left.map_or(Term::FALSE, |left| self.trace.all(&left));
        if left != Term::TRUE {
            self.stop_unless(Vec::new(), end, left);
        }
        self.site = site;
        for (number, tally) in tallies.into_iter().enumerate() {
            if let Some(guard) = self.guard(tally.when, end, Term::TRUE) {
                self.add(
                    guard,
                    end,
                    StepKind::Tally(
                        number,
                        Tally {
                            when: Term::TRUE,
                            ..tally
                        },
                    ),
                );
            }
        }
        if let Some(guard) = self.guard(leaves, end, Term::TRUE) {
            self.add(guard, end, StepKind::Leave);
        }
        self.loops -= 1;
        self.logic.undo(mark);
        self.add(Vec::new(), end, StepKind::LoopEnd);
        for taken in untaken {
            self.rule_out(&[taken]);
        }
    }

    fn end(&mut self, begin: usize, position: u32, [began, commits]: [Term; 2], later: Term) {
        let is_write = |step: &&Step| match &step.kind {
            StepKind::Do(kind) => kind.is_write(),
            kind => matches!(kind, StepKind::TryDelete { .. }),
        };
        let has_writes = self.steps[begin..].iter().any(|step| is_write(&step));
        if has_writes {
            let commits = self.trace.and(began, commits);
            let left = self.guard(commits, position, later);
            let left = left.map_or(Term::FALSE, |left| self.trace.all(&left));
            // The guard of a loop stands for those of the writes inside it.
            let (mut depth, mut needs_undoing) = (0, false);
            for step in &self.steps[begin..] {
                let is_loop = matches!(step.kind, StepKind::Loop { .. });
                if depth == 0 && (is_loop || is_write(&step)) {
                    let mark = self.logic.mark();
                    needs_undoing |= step
                        .guard
                        .iter()
                        .all(|&it| self.logic.assume(self.trace, it))
                        && !self.logic.implies(self.trace, left);
                    self.logic.undo(mark);
                }
                depth += i32::from(is_loop) - i32::from(matches!(step.kind, StepKind::LoopEnd));
            }
            if needs_undoing {
                self.add(vec![!left], position, StepKind::Rollback);
            }
        }
        self.add(Vec::new(), position, StepKind::End);
        self.transactions -= 1;
        self.has_committed |= has_writes && self.transactions == 0;
    }
}
