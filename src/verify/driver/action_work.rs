//! What there is to do for one action, and what has come of it.

use std::cell::LazyCell;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use crate::explain;
use crate::findings::{Check, CheckVerdict, SpecReport, Undecided, Warning, WarningKind};
use crate::model::Property;
use crate::verify::check::Pass;
use crate::verify::lints::Lint;
use crate::verify::memory::Memory;
use crate::verify::{ActionContext, Approach, Loops};

pub struct ActionWork<'a> {
    context: ActionContext<'a>,
    memory: OnceLock<Option<Memory<'a>>>,
    reports_loops: bool,
    unaffected: usize,
    /// What the cheap attempts make of the loops.
    first_loops: OnceLock<Loops<'a>>,
    /// Only where those leave one open.
    last_loops: OnceLock<Option<Loops<'a>>>,
    /// Both in the order of the report.
    checks: Vec<CheckWork>,
    lints: Vec<(Lint, OnceLock<Vec<Warning>>)>,
}

struct CheckWork {
    property: Property,
    /// On the passes so far.
    spent: Mutex<Duration>,
    verdict: OnceLock<Box<Check>>,
}

impl<'a> ActionWork<'a> {
    pub fn new(context: ActionContext<'a>, properties: Vec<Property>) -> Self {
        let check = |property| CheckWork {
            property,
            spent: Mutex::default(),
            verdict: OnceLock::new(),
        };
        Self {
            context,
            memory: OnceLock::new(),
            reports_loops: false,
            unaffected: 0,
            first_loops: OnceLock::new(),
            last_loops: OnceLock::new(),
            checks: properties.into_iter().map(check).collect(),
            lints: Vec::new(),
        }
    }

    /// Takes on reporting the loops, and this many unaffected checks.
    pub fn adopt(&mut self, unaffected: usize) {
        self.reports_loops = true;
        self.unaffected = unaffected;
    }

    pub fn add_lint(&mut self, lint: Lint) {
        self.lints.push((lint, OnceLock::new()));
    }

    pub fn is_empty(&self) -> bool {
        !self.reports_loops && self.checks.is_empty() && self.lints.is_empty()
    }

    pub fn checks(&self) -> usize {
        self.checks.len()
    }

    pub fn lints(&self) -> usize {
        self.lints.len()
    }

    pub fn length_if_long(&self) -> Option<usize> {
        self.context.is_long().then_some(self.context.length)
    }

    pub fn is_decided(&self, check: usize) -> bool {
        self.checks[check].verdict.get().is_some()
    }

    /// Whether [`Self::finish_loops`] has anything to do that the report needs.
    pub fn has_open_loops(&self) -> bool {
        self.reports_loops && self.known_loops().is_none()
    }

    /// What the cache has, then the cheap attempts on the loops, and those on slices for each check.
    pub fn begin(&self) {
        let (context, memory) = (&self.context, self.memory());
        let outline = LazyCell::new(|| context.outline());
        let loops = self.first_loops.get_or_init(|| {
            (memory.and_then(|it| context.recall_loops(it))).unwrap_or_else(|| {
                let loops = context.try_loops(&outline);
                if loops.is_settled() {
                    self.remember(&loops);
                }
                loops
            })
        });
        for work in &self.checks {
            match memory.and_then(|it| context.recall_check(it, &work.property)) {
                Some(check) => drop(work.verdict.set(Box::new(check))),
                None if self.is_worth_a_cheap_pass() => {
                    self.run(work, loops, Pass::Sliced(&outline))
                }
                None => {}
            }
        }
    }

    /// Puts what has been found into the cache.
    pub fn save(&self) {
        self.memory().into_iter().for_each(Memory::save);
    }

    pub fn try_briefly(&self, check: usize) {
        if let Some(loops) = self
            .first_loops
            .get()
            .filter(|_| self.is_worth_a_cheap_pass())
        {
            self.run(&self.checks[check], loops, Pass::Brief);
        }
    }

    pub fn finish_check(&self, check: usize) {
        if let Some(loops) = self.finish_loops() {
            let pass = Pass::Thorough(self.context.spec.options.approach);
            self.run(&self.checks[check], loops, pass);
        }
    }

    /// `None` if the budget ends first.
    pub fn finish_loops(&self) -> Option<&Loops<'a>> {
        let first = self.first_loops.get()?;
        if first.is_settled() {
            return Some(first);
        }
        let finish = || {
            let loops = Some(self.context.finish_loops(first)).filter(|_| !self.is_late())?;
            self.remember(&loops);
            Some(loops)
        };
        self.last_loops.get_or_init(finish).as_ref()
    }

    pub fn run_lint(&self, index: usize) {
        let (context, (lint, slot)) = (&self.context, &self.lints[index]);
        let run = || lint.run(context, self.finish_loops()?, self.memory());
        if let Some(warnings) = self
            .memory()
            .and_then(|it| lint.recall(context, it))
            .or_else(run)
        {
            slot.get_or_init(|| warnings);
        }
    }

    fn memory(&self) -> Option<&Memory<'a>> {
        (self.memory.get_or_init(|| Memory::open(&self.context))).as_ref()
    }

    fn remember(&self, loops: &Loops) {
        self.memory()
            .and_then(|memory| self.context.remember_loops(memory, loops));
    }

    /// A short action waits for its covers, since they make its proofs and its runs simpler.
    fn is_worth_a_cheap_pass(&self) -> bool {
        let options = self.context.spec.options;
        let is_settled = self.first_loops.get().is_some_and(Loops::is_settled);
        options.approach == Approach::Auto && (is_settled || self.context.is_long())
    }

    fn run(&self, work: &CheckWork, loops: &Loops, pass: Pass) {
        if self.is_late() {
            return;
        }
        let mut spent = work.spent.lock().unwrap_or_else(PoisonError::into_inner);
        let started = Instant::now();
        let (check, _) = self
            .context
            .pass(&work.property, loops, pass, *spent, self.memory());
        *spent += started.elapsed();
        if pass.is_last(self.context.spec) || !matches!(check.verdict, CheckVerdict::Unknown(_)) {
            work.verdict.get_or_init(|| Box::new(check));
        }
    }

    /// What is left open after the budget has ended was not tried in full.
    fn is_late(&self) -> bool {
        self.context.spec.is_over_budget()
    }

    fn known_loops(&self) -> Option<&Loops<'a>> {
        let first = self.first_loops.get().filter(|loops| loops.is_settled());
        first.or_else(|| self.last_loops.get()?.as_ref())
    }

    /// Adds what is known by now. Whatever is not yet decided is unknown, for this reason.
    pub fn report(&self, report: &mut SpecReport, why: &Undecided) {
        let context = &self.context;
        report.unaffected += self.unaffected;
        let partial = explain::partial_action(context.spec.model, context.action);
        report.partial_actions.extend(partial);
        if self.reports_loops {
            report.loops.extend(match self.known_loops() {
                Some(loops) => loops.reports(context),
                None => Loops::left_open(context, self.first_loops.get(), why).reports(context),
            });
        }
        for work in &self.checks {
            report.checks.push(match work.verdict.get() {
                Some(check) => Check::clone(check),
                None => context.left_open(&work.property, why.clone()),
            });
        }
        for warning in self
            .lints
            .iter()
            .filter_map(|(_, slot)| slot.get())
            .flatten()
        {
            add_warning(&mut report.warnings, warning);
        }
    }
}

/// A use after delete in a procedure is reported for the first action that meets it.
fn add_warning(warnings: &mut Vec<Warning>, new: &Warning) {
    let is_same = |old: &Warning| old.kind == new.kind && old.location == new.location;
    if new.kind != WarningKind::UseAfterDelete || !warnings.iter().any(is_same) {
        warnings.push(new.clone());
    }
}
