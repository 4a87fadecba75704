//! What there is to do for one action, and what has come of it.

use std::cell::LazyCell;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use super::loop_work::LoopWork;
use crate::evidence::Evidence;
use crate::explain;
use crate::findings::{Check, CheckVerdict, Scope, SpecReport, Undecided, Warning, WarningKind};
use crate::model::Property;
use crate::slicing::Outline;
use crate::symbolic::LoopDeletes;
use crate::verify::check::{Earlier, Pass};
use crate::verify::joint_proof::FEW_CONFLICTS;
use crate::verify::joint_search::Sighting;
use crate::verify::lints::Lint;
use crate::verify::memory::Memory;
use crate::verify::slicing::Extent;
use crate::verify::{ActionContext, Approach, Loops};

pub struct ActionWork<'a> {
    context: ActionContext<'a>,
    memory: OnceLock<Option<Memory<'a>>>,
    reports_loops: bool,
    unaffected: usize,
    loops: LoopWork<'a>,
    /// Both in the order of the report.
    checks: Vec<CheckWork>,
    lints: Vec<(Lint, OnceLock<Vec<Warning>>)>,
}

struct CheckWork {
    property: Property,
    earlier: Mutex<Earlier>,
    verdict: OnceLock<Box<Check>>,
}

/// A cheap attempt on all of an action's open checks.
#[derive(Clone, Copy)]
enum Sweep {
    /// One query with no quantifier, which needs no cover. Each case of a check gets so many conflicts.
    Together(u32),
    /// With no cover either.
    Slices(Extent),
    CoveredSlices,
    /// Among stores with up to this many rows of a type.
    Search(u32),
    /// The same, among the runs in which no loop has an iteration.
    SearchPastLoops(u32),
}

const FEW_CHECKS: usize = 4;
/// For fewer, a query for each check costs less than one for all.
const FEW_STATEMENTS: usize = 16;

/// The first proves most checks, and most of the others are false. Slices are lost on those.
/// Covers come last, as they cost much and few checks need them.
const SWEEPS: [Sweep; 8] = [
    Sweep::Together(FEW_CONFLICTS),
    Sweep::Search(1),
    Sweep::SearchPastLoops(2),
    Sweep::Slices(Extent::Small),
    Sweep::Together(10 * FEW_CONFLICTS),
    Sweep::Slices(Extent::Middling),
    Sweep::Search(2),
    Sweep::CoveredSlices,
];

impl CheckWork {
    fn earlier(&self) -> MutexGuard<'_, Earlier> {
        self.earlier.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_open(&self) -> bool {
        self.verdict.get().is_none()
    }

    fn settle(&self, check: Check) {
        let (action, property, method) = (&check.action, &check.property, check.method);
        tracing::info!(action, property, ?method, "decided");
        self.verdict.get_or_init(|| Box::new(check));
    }
}

impl<'a> ActionWork<'a> {
    pub fn new(context: ActionContext<'a>, properties: Vec<Property>, scope: Scope) -> Self {
        let check = |property| CheckWork {
            property,
            earlier: Mutex::default(),
            verdict: OnceLock::new(),
        };
        Self {
            loops: LoopWork::new(&context, scope),
            context,
            memory: OnceLock::new(),
            reports_loops: false,
            unaffected: 0,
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

    pub fn name(&self) -> &str {
        &self.context.action.name
    }

    pub fn checks(&self) -> usize {
        self.checks.len()
    }

    pub fn lints(&self) -> usize {
        self.lints.len()
    }

    pub fn weight_if_long(&self) -> Option<usize> {
        self.context.is_long().then_some(self.context.weight)
    }

    pub fn is_decided(&self, check: usize) -> bool {
        !self.checks[check].is_open()
    }

    pub fn open(&self) -> Vec<usize> {
        Vec::from_iter((0..self.checks()).filter(|&check| !self.is_decided(check)))
    }

    /// Whether [`Self::report_on_loops`] has anything to do that the report needs.
    pub fn has_open_loops(&self) -> bool {
        self.reports_loops && self.loops.is_open()
    }

    fn sweeps(&self) -> &'static [Sweep] {
        let context = &self.context;
        match (context.spec.options.shortcuts, context.is_short()) {
            (true, false) => &SWEEPS,
            (true, true) if context.loops.is_empty() && context.length >= FEW_STATEMENTS => {
                &[Sweep::CoveredSlices, Sweep::Together(FEW_CONFLICTS)]
            }
            _ => &[Sweep::CoveredSlices],
        }
    }

    /// Gives whether there is another. The first takes what the cache has.
    pub fn sweep(&self, rank: usize) -> bool {
        let (context, outline) = (&self.context, LazyCell::new(|| self.context.outline()));
        if rank == 0 {
            self.checks.iter().for_each(|work| self.recall(work));
        }
        let is_due = |work: &&CheckWork| work.is_open() && work.earlier().passes == rank;
        let due = Vec::from_iter(self.checks.iter().filter(is_due));
        let sweep = self.sweeps()[rank];
        // With one row of each type, a loop may as well be unrolled.
        let needs_covers = matches!(sweep, Sweep::CoveredSlices | Sweep::Search(2..));
        if context.is_short() || needs_covers && !due.is_empty() {
            (self.loops).begin(context, self.memory(), &properties(&due), || &*outline);
        }
        match (sweep, self.loops_for_a_cheap_pass()) {
            _ if due.is_empty() || !self.may_pass_cheaply() => {}
            (Sweep::Search(1), _) => self.search(&due, &Loops::new(context), 1),
            (Sweep::SearchPastLoops(size), _) => self.search_past_loops(&due, size),
            (Sweep::Search(size), Some(loops)) => self.search(&due, loops, size),
            (Sweep::Slices(extent), _) => self.slice(&due, &Loops::new(context), &outline, extent),
            (Sweep::CoveredSlices, Some(loops)) => {
                self.slice(&due, loops, &outline, Extent::Middling)
            }
            (Sweep::Together(conflicts), _) => self.prove_together(&due, &outline, conflicts),
            // So many don't wait for covers that are hard to come by.
            _ if context.spec.options.shortcuts && due.len() > FEW_CHECKS => {
                self.prove_together(&due, &outline, FEW_CONFLICTS)
            }
            _ => {}
        }
        rank + 1 < self.sweeps().len() && self.checks.iter().any(CheckWork::is_open)
    }

    fn recall(&self, work: &CheckWork) {
        let Some(memory) = self.memory() else { return };
        match self.context.recall_check(memory, &work.property) {
            Some(check) => work.settle(check),
            None => *work.earlier() = memory.tried(&work.property),
        }
    }

    fn prove_together(&self, due: &[&CheckWork], outline: &Outline, conflicts: u32) {
        let (proofs, _) = (self.context).prove_together(
            outline,
            &properties(due),
            LoopDeletes::Followed,
            conflicts,
        );
        let uncovered = Loops::new(&self.context);
        for (work, proof) in due.iter().zip(proofs) {
            (proof.into_iter()).for_each(|it| self.conclude(work, &uncovered, it));
            self.count_pass(work);
        }
    }

    fn conclude(&self, work: &CheckWork, loops: &Loops, evidence: Evidence) {
        let (context, property) = (&self.context, &work.property);
        work.settle(context.conclude(property, loops, Approach::Auto, evidence, self.memory()));
    }

    fn slice(&self, due: &[&CheckWork], loops: &Loops, outline: &Outline, extent: Extent) {
        for work in due {
            self.run(work, loops, Pass::Sliced(outline, extent));
            self.count_pass(work);
        }
    }

    fn search(&self, due: &[&CheckWork], loops: &Loops, size: u32) {
        let context = &self.context;
        // Where a smaller size was too much, this one is too.
        let mut wanted = due.to_vec();
        wanted.retain(|work| work.earlier().searched + 1 == size);
        for (work, sighting) in
            (wanted.iter()).zip(context.search_jointly(&properties(&wanted), loops, size))
        {
            match sighting {
                Sighting::Violated(run) => self.conclude(work, loops, Evidence::Violation(run)),
                Sighting::Absent => work.earlier().searched = size,
                Sighting::Open => {}
            }
        }
        due.iter().for_each(|work| self.count_pass(work));
    }

    fn search_past_loops(&self, due: &[&CheckWork], size: u32) {
        let uncovered = Loops::new(&self.context);
        let sightings = self.context.search_past_loops(&properties(due), size);
        for (work, sighting) in due.iter().zip(sightings) {
            if let Sighting::Violated(run) = sighting {
                self.conclude(work, &uncovered, Evidence::Violation(run));
            }
            self.count_pass(work);
        }
    }

    /// So that a later run goes on where a budget has ended this one.
    fn count_pass(&self, work: &CheckWork) {
        let mut earlier = work.earlier();
        earlier.passes += 1;
        if let Some(memory) = self.memory().filter(|_| work.is_open() && !self.is_late()) {
            memory.note_tried(&work.property, *earlier);
        }
    }

    /// Puts what has been found into the cache.
    pub fn save(&self) {
        self.memory().into_iter().for_each(Memory::save);
    }

    pub fn try_briefly(&self, check: usize) {
        let work = &self.checks[check];
        // A long action's smallest stores have been searched, and no quick proof takes all of it.
        let is_swept = self.context.is_long() && self.context.spec.options.shortcuts;
        let is_due = work.earlier().passes == self.sweeps().len();
        let Some(loops) = self.loops_for_a_cheap_pass().filter(|_| is_due) else {
            return;
        };
        // Most of what is left falls to induction or a search, sooner than the costly covers do.
        let pass = match self.loops.is_spared() && !loops.is_settled() {
            true => Pass::FirstRound,
            false if is_swept => return,
            false => Pass::Brief,
        };
        self.run(work, loops, pass);
        self.count_pass(work);
    }

    pub fn finish_check(&self, check: usize) {
        let started = Instant::now();
        if let Some(loops) = self.loops.finish(&self.context, self.memory()) {
            if self.loops.is_spared() {
                self.checks[check].earlier().spent += started.elapsed();
            }
            let pass = Pass::Thorough(self.context.spec.options.approach);
            self.run(&self.checks[check], loops, pass);
        }
    }

    pub fn report_on_loops(&self) {
        self.loops.for_a_report(&self.context, self.memory());
    }

    pub fn run_lint(&self, index: usize) {
        let (context, memory, (lint, slot)) = (&self.context, self.memory(), &self.lints[index]);
        let run = || lint.run(context, self.loops.for_a_report(context, memory)?, memory);
        if let Some(warnings) = memory.and_then(|it| lint.recall(context, it)).or_else(run) {
            slot.get_or_init(|| warnings);
        }
    }

    fn memory(&self) -> Option<&Memory<'a>> {
        (self.memory.get_or_init(|| Memory::open(&self.context))).as_ref()
    }

    fn may_pass_cheaply(&self) -> bool {
        self.context.spec.options.approach == Approach::Auto && !self.is_late()
    }

    /// A short action waits for its covers, since they make its proofs and its runs simpler.
    fn loops_for_a_cheap_pass(&self) -> Option<&Loops<'a>> {
        let first = self.loops.first().filter(|_| self.may_pass_cheaply());
        first.filter(|loops| {
            loops.is_settled() || !self.context.is_short() || self.loops.is_spared()
        })
    }

    fn run(&self, work: &CheckWork, loops: &Loops, pass: Pass) {
        if self.is_late() {
            return;
        }
        let (context, started, earlier) = (&self.context, Instant::now(), *work.earlier());
        let (check, _) = context.pass(&work.property, loops, pass, earlier, self.memory());
        work.earlier().spent += started.elapsed();
        if pass.is_last(context.spec) || !matches!(check.verdict, CheckVerdict::Unknown(_)) {
            work.settle(check);
        }
    }

    /// What is left open after the budget has ended was not tried in full.
    fn is_late(&self) -> bool {
        self.context.spec.is_over_budget()
    }

    /// Adds what is known by now. Whatever is not yet decided is unknown, for this reason.
    pub fn report(&self, report: &mut SpecReport, why: &Undecided) {
        let context = &self.context;
        report.unaffected += self.unaffected;
        let partial = explain::partial_action(context.spec.model, context.action);
        report.partial_actions.extend(partial);
        if self.reports_loops {
            report.loops.extend(self.loops.reports(context, why));
        }
        for work in &self.checks {
            report.checks.push(match work.verdict.get() {
                Some(check) => Check::clone(check),
                None => context.left_open(&work.property, why.clone()),
            });
        }
        let warnings = self.lints.iter().filter_map(|(_, slot)| slot.get());
        for warning in warnings.flatten() {
            add_warning(&mut report.warnings, warning);
        }
    }
}

fn properties(checks: &[&CheckWork]) -> Vec<Property> {
    checks.iter().map(|work| work.property.clone()).collect()
}

/// A use after delete in a procedure is reported for the first action that meets it.
fn add_warning(warnings: &mut Vec<Warning>, new: &Warning) {
    let is_same = |old: &Warning| old.kind == new.kind && old.location == new.location;
    if new.kind != WarningKind::UseAfterDelete || !warnings.iter().any(is_same) {
        warnings.push(new.clone());
    }
}
