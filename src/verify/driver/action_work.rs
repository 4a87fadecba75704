//! What there is to do for one action, and what has come of it.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use crate::explain;
use crate::findings::{
    Check, CheckVerdict, LoopReport, LoopVerdict, SpecReport, Undecided, Warning, WarningKind,
};
use crate::verify::action::{Item, Subject};
use crate::verify::loops::{self, Loops};
use crate::verify::{hints, use_after_delete, vacuity};

/// Each part needs the loops decided, and nothing else.
pub struct ActionWork<'a> {
    subject: Subject<'a>,
    reports_loops: bool,
    unaffected: usize,
    loops: OnceLock<Loops>,
    /// In the order of the report.
    parts: Vec<Part>,
}

enum Part {
    Check(Item, OnceLock<Box<Check>>),
    Lint(Lint, OnceLock<Vec<Warning>>),
}

/// A search for one kind of warning.
#[derive(Clone, Copy)]
pub enum Lint {
    Hints,
    UseAfterDelete,
    Vacuity,
}

impl<'a> ActionWork<'a> {
    pub fn new(subject: Subject<'a>, items: Vec<Item>) -> Self {
        let check = |item| Part::Check(item, OnceLock::new());
        Self {
            subject,
            reports_loops: false,
            unaffected: 0,
            loops: OnceLock::new(),
            parts: items.into_iter().map(check).collect(),
        }
    }

    /// Takes on reporting the loops, and this many unaffected checks.
    pub fn adopt(&mut self, unaffected: usize) {
        self.reports_loops = true;
        self.unaffected = unaffected;
    }

    pub fn add_lint(&mut self, lint: Lint) {
        self.parts.push(Part::Lint(lint, OnceLock::new()));
    }

    pub fn is_empty(&self) -> bool {
        !self.reports_loops && self.parts.is_empty()
    }

    pub fn parts(&self) -> usize {
        self.parts.len()
    }

    pub fn run_part(&self, index: usize) {
        let (subject, loops) = (&self.subject, self.decide_loops());
        match &self.parts[index] {
            Part::Check(item, slot) => {
                let approach = subject.session.options.approach;
                slot.get_or_init(|| Box::new(subject.judge(item, loops, approach).0));
            }
            Part::Lint(lint, slot) => {
                slot.get_or_init(|| lint.run(subject, loops));
            }
        }
    }

    pub fn decide_loops(&self) -> &Loops {
        self.loops.get_or_init(|| loops::decide(&self.subject))
    }

    /// Adds what is known by now. Whatever is not yet decided is unknown.
    pub fn report(&self, report: &mut SpecReport) {
        report.unaffected += self.unaffected;
        let partial = explain::partial_action(self.subject.session.model, self.subject.action);
        report.partial_actions.extend(partial);
        if self.reports_loops {
            report.loops.extend(match self.loops.get() {
                Some(loops) => loops.reports(&self.subject),
                None => self.interrupted_loops(),
            });
        }
        for part in &self.parts {
            match part {
                Part::Check(item, slot) => report.checks.push(match slot.get() {
                    Some(check) => Check::clone(check),
                    None => self.interrupted_check(item),
                }),
                Part::Lint(_, slot) => {
                    for warning in slot.get().into_iter().flatten() {
                        add_warning(&mut report.warnings, warning);
                    }
                }
            }
        }
    }

    fn interrupted_check(&self, item: &Item) -> Check {
        let mut check = self.subject.unaffected_check(item);
        if item.is_affected {
            check.method = self.subject.first_method();
            check.verdict = CheckVerdict::Unknown(Undecided::interrupted());
        }
        check
    }

    fn interrupted_loops(&self) -> Vec<LoopReport> {
        let (model, action) = (self.subject.session.model, self.subject.action);
        let (mut loops, mut seen) = (action.loops(), BTreeSet::new());
        loops.retain(|&(_, spec)| seen.insert(&spec.name));
        let reports = loops.into_iter().map(|(stmt, spec)| LoopReport {
            tracking: Default::default(),
            verdict: LoopVerdict::Unknown(Undecided::interrupted()),
            effects: explain::effects(model, action, spec),
            partial: self.subject.doubt.covers_loops(),
            location: model.sources.origin(stmt.span),
            name: spec.name.clone(),
            action: action.name.clone(),
        });
        reports.collect()
    }
}

impl Lint {
    fn run(self, subject: &Subject, loops: &Loops) -> Vec<Warning> {
        match self {
            Self::Hints => hints::check(subject, loops),
            Self::UseAfterDelete => {
                let mut warnings = Vec::new();
                use_after_delete::check(subject, loops, &mut warnings);
                warnings
            }
            Self::Vacuity => Vec::from_iter(vacuity::check_action(subject, loops)),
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
