//! The report for people: each spec's verdicts in brief, then each finding in full, then totals.

mod checks;
mod loops;
mod overview;
pub mod page;
mod rows;
pub mod runs;

use page::Page;

use crate::findings::{FailedStep, Report, Scope, SpecReport, Summary, Undecided};

const USE_AFTER_DELETE_ADVICE: &str = "the spec skips a deleted row, but real code still holds \
    it and may crash; if yours is safe, add `allow: use_after_delete` to this statement";

pub fn render(report: &Report) -> String {
    let mut page = Page::default();
    for spec in &report.specs {
        if spec.actions == 0 && spec.checks.is_empty() && spec.loops.is_empty() {
            page.gap();
            page.line(0, &spec.path);
            page.line(1, "has no actions, so there is nothing to check");
        }
        match report.scope {
            Scope::Check => {
                overview::write(&mut page, spec);
                checks::write(&mut page, &spec.checks);
            }
            Scope::Loops => {
                for each in &spec.loops {
                    loops::write(&mut page, each);
                }
            }
        }
        warnings(&mut page, spec);
    }
    page.gap();
    page.line(0, &totals(report.scope, &report.summary()));
    page.finish()
}

fn warnings(page: &mut Page, spec: &SpecReport) {
    for warning in &spec.warnings {
        page.gap();
        page.line(0, &format!("warning: {}", warning.message));
        page.line(1, &format!("--> {}", warning.location));
        if let Some(run) = &warning.counterexample {
            checks::trace(page, run, &warning.location);
            rows::changes(page, "by then", &run.before, &run.after, &[]);
            page.prose(1, "so", &run.causes.join("; "));
            page.prose(1, "advice", USE_AFTER_DELETE_ADVICE);
        }
    }
}

fn undecided(page: &mut Page, why: &Undecided) {
    page.prose(1, "reason", &why.reason);
    if let Some(size) = why.searched_size {
        let rows = counted(size, "row");
        page.prose(
            1,
            "searched",
            &format!("no counterexample starts with up to {rows} of each type"),
        );
    }
    if let Some(step) = &why.failed_step {
        failed_step(page, step);
    }
    if let Some(advice) = &why.advice {
        page.prose(1, "advice", advice);
    }
}

fn failed_step(page: &mut Page, step: &FailedStep) {
    let caveat = format!(
        "this step of `{}`, from a store that is possibly unreachable",
        step.name
    );
    page.prose(1, "fails on", &caveat);
    rows::store(page, "before", &step.before);
    page.list(1, "variables", &step.variables);
    page.list(1, "visited", &step.visited);
    page.labelled(
        1,
        "next",
        [format!("{} = {} runs", step.variable, step.iteration)],
    );
    rows::changes(page, "after", &step.before, &step.after, &[]);
}

fn totals(scope: Scope, total: &Summary) -> String {
    let mut parts = Vec::new();
    if scope == Scope::Check {
        parts.push(tally(
            "check",
            &[
                (total.proved, "proved"),
                (total.unaffected, "unaffected"),
                (total.violated, "violated"),
                (total.unknown, "unknown"),
            ],
        ));
    }
    parts.push(tally(
        "loop",
        &[
            (total.coexecutable_loops, "coexecutable"),
            (total.interfering_loops, "interfering"),
            (total.unknown_loops, "unknown"),
        ],
    ));
    for (count, noun) in [(total.warnings, "warning"), (total.errors, "error")] {
        if count > 0 {
            parts.push(counted(count, noun));
        }
    }
    parts.join("; ")
}

/// For example "3 checks: 2 proved, 1 violated".
fn tally(noun: &str, counts: &[(usize, &str)]) -> String {
    let present = counts.iter().filter(|(count, _)| *count > 0);
    let parts: Vec<_> = present.map(|(n, label)| format!("{n} {label}")).collect();
    match counts.iter().map(|(count, _)| count).sum() {
        0 => format!("no {noun}s"),
        sum => format!("{}: {}", counted(sum, noun), parts.join(", ")),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
