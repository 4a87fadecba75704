//! What there is to do for one action, and what has come of it.

use std::sync::OnceLock;

use crate::explain;
use crate::findings::{Check, SpecReport, Warning, WarningKind};
use crate::model::Property;
use crate::verify::{ActionContext, Loops, hints, use_after_delete, vacuity};

/// Each part needs the loops decided, and nothing else.
pub struct ActionWork<'a> {
    context: ActionContext<'a>,
    reports_loops: bool,
    unaffected: usize,
    loops: OnceLock<Loops<'a>>,
    /// In the order of the report.
    parts: Vec<Part>,
}

enum Part {
    Check(Property, OnceLock<Box<Check>>),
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
    pub fn new(context: ActionContext<'a>, properties: Vec<Property>) -> Self {
        let check = |property| Part::Check(property, OnceLock::new());
        Self {
            context,
            reports_loops: false,
            unaffected: 0,
            loops: OnceLock::new(),
            parts: properties.into_iter().map(check).collect(),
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
        let (context, loops) = (&self.context, self.decide_loops());
        match &self.parts[index] {
            Part::Check(property, slot) => {
                let approach = context.spec.options.approach;
                slot.get_or_init(|| Box::new(context.check(property, loops, approach).0));
            }
            Part::Lint(lint, slot) => {
                slot.get_or_init(|| lint.run(context, loops));
            }
        }
    }

    pub fn decide_loops(&self) -> &Loops<'a> {
        self.loops.get_or_init(|| self.context.decide_loops())
    }

    /// Adds what is known by now. Whatever is not yet decided is unknown.
    pub fn report(&self, report: &mut SpecReport) {
        report.unaffected += self.unaffected;
        let partial = explain::partial_action(self.context.spec.model, self.context.action);
        report.partial_actions.extend(partial);
        if self.reports_loops {
            report.loops.extend(match self.loops.get() {
                Some(loops) => loops.reports(&self.context),
                None => Loops::interrupted(&self.context).reports(&self.context),
            });
        }
        for part in &self.parts {
            match part {
                Part::Check(property, slot) => report.checks.push(match slot.get() {
                    Some(check) => Check::clone(check),
                    None => self.context.interrupted(property),
                }),
                Part::Lint(_, slot) => {
                    for warning in slot.get().into_iter().flatten() {
                        add_warning(&mut report.warnings, warning);
                    }
                }
            }
        }
    }
}

impl Lint {
    fn run(self, context: &ActionContext, loops: &Loops) -> Vec<Warning> {
        match self {
            Self::Hints => hints::check(context, loops),
            Self::UseAfterDelete => {
                let mut warnings = Vec::new();
                use_after_delete::check(context, loops, &mut warnings);
                warnings
            }
            Self::Vacuity => Vec::from_iter(vacuity::check_action(context, loops)),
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
