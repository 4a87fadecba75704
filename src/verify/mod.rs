//! Decides a model's loops and properties.

mod action;
mod cost;
mod decode;
mod emit;
mod hints;
mod induction;
mod ladder;
mod loops;
mod options;
mod query;
mod reasons;
mod route;
mod rules;
mod use_after_delete;
mod vacuity;

use std::panic::resume_unwind;
use std::thread;

pub use options::{Approach, Options};

use crate::findings::SpecReport;
use crate::model::Model;
use crate::source::{Diagnostic, Diagnostics, FileId};
use action::Subject;
use emit::Emitter;
use rules::RuleIndex;

/// Formulas are built and expanded recursively, as deep as an action is long.
const STACK_BYTES: usize = 256 << 20;

/// What all the work on one spec shares.
struct Session<'a> {
    model: &'a Model,
    options: &'a Options,
    rules: RuleIndex,
    emitter: Emitter,
}

impl<'a> Session<'a> {
    fn new(model: &'a Model, options: &'a Options) -> Self {
        Self {
            model,
            options,
            rules: RuleIndex::new(model),
            emitter: Emitter::new(options.emit_smt.clone()),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Loops,
    Everything,
}

/// Decides the loops and the properties of the selected actions.
pub fn check(model: &Model, options: &Options) -> Result<SpecReport, Diagnostics> {
    on_deep_stack(model, || run(model, options, Scope::Everything))
}

/// Decides the loops of the selected actions.
pub fn loops(model: &Model, options: &Options) -> Result<SpecReport, Diagnostics> {
    on_deep_stack(model, || run(model, options, Scope::Loops))
}

fn run(model: &Model, options: &Options, scope: Scope) -> Result<SpecReport, Diagnostics> {
    let session = Session::new(model, options);
    let mut report = SpecReport {
        path: model.sources.path(FileId(0)).display().to_string(),
        actions: model.actions.len(),
        ..SpecReport::default()
    };
    report.warnings.extend(vacuity::check_rules(&session)?);
    for (_, action) in model.actions.iter() {
        if !options.selects_action(&action.name) {
            continue;
        }
        let subject = Subject::new(&session, action);
        let agenda = subject.agenda();
        if scope == Scope::Everything && agenda.is_empty() && !options.properties.is_empty() {
            continue;
        }
        let loops = loops::decide(&subject);
        report.loops.extend(loops.reports(&subject));
        if scope == Scope::Everything {
            report.unaffected += agenda.unaffected;
            let checks = agenda
                .items
                .iter()
                .map(|item| subject.judge(item, &loops, options.approach).0);
            report.checks.extend(checks);
            report.warnings.extend(hints::check(&subject, &loops));
            use_after_delete::check(&subject, &loops, &mut report.warnings);
            report
                .warnings
                .extend(vacuity::check_action(&subject, &loops));
        }
    }
    session.emitter.finish()?;
    Ok(report)
}

fn on_deep_stack<T: Send>(
    model: &Model,
    work: impl FnOnce() -> Result<T, Diagnostics> + Send,
) -> Result<T, Diagnostics> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        match builder.spawn_scoped(scope, work) {
            Ok(worker) => worker.join().unwrap_or_else(|cause| resume_unwind(cause)),
            Err(error) => Err(Diagnostic::in_file(
                model.sources.path(FileId(0)),
                format!("cannot start a thread: {error}"),
            )
            .into()),
        }
    })
}
