//! The report for people: each spec's verdicts in brief, then each finding in full, then totals.

pub mod baseline;
pub mod checks;
pub mod fidelity;
pub mod loops;
mod overview;
pub mod page;
pub mod rows;
pub mod runs;

use page::{Page, Tone};

use crate::findings::{FailedStep, Report, Scope, Undecided, Warning};
use crate::report::phrases::{self, USE_AFTER_DELETE_ADVICE};

pub fn render(report: &Report) -> String {
    styled(report, false)
}

pub fn styled(report: &Report, has_color: bool) -> String {
    let mut page = Page::new(has_color);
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
                for each in spec.loops.iter().filter(|l| l.tracking.known.is_none()) {
                    loops::write(&mut page, each);
                }
                for partial in &spec.partial_actions {
                    page.gap();
                    page.line(0, &fidelity::title(partial));
                    fidelity::unread(&mut page, 1, partial);
                }
            }
        }
        baseline::known(&mut page, spec);
        for warning in &spec.warnings {
            self::warning(&mut page, warning);
        }
    }
    baseline::stale(&mut page, report);
    page.gap();
    page.line(0, &totals(report));
    page.finish()
}

pub fn warning(page: &mut Page, warning: &Warning) {
    page.gap();
    page.accent(Tone::Doubt);
    page.line(0, &format!("warning: {}", warning.message));
    page.line(1, &format!("--> {}", warning.location));
    warning_run(page, warning);
}

/// What stands under a warning's heading.
pub fn warning_detail(warning: &Warning) -> String {
    let mut page = Page::default();
    warning_run(&mut page, warning);
    page.finish()
}

fn warning_run(page: &mut Page, warning: &Warning) {
    if let Some(run) = &warning.counterexample {
        checks::trace(page, run, &warning.location);
        rows::changes(page, "by then", &run.before, &run.after, &[]);
        page.prose(1, "so", &run.causes.join("; "));
        fidelity::approximations(page, &run.approximations);
        page.prose(1, "advice", USE_AFTER_DELETE_ADVICE);
    }
}

pub fn undecided(page: &mut Page, why: &Undecided) {
    page.prose(1, "reason", &why.reason);
    if let Some(size) = why.searched_size {
        page.prose(1, "searched", &phrases::searched(size));
    }
    if let Some(step) = &why.failed_step {
        failed_step(page, step);
    }
    if let Some(advice) = &why.advice {
        page.prose(1, "advice", advice);
    }
}

fn failed_step(page: &mut Page, step: &FailedStep) {
    page.prose(1, "fails on", &phrases::failed_step(&step.name));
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

pub fn totals(report: &Report) -> String {
    let total = report.summary();
    let mut parts = Vec::new();
    if report.scope == Scope::Check {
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
    for (count, noun) in [
        (total.partial_actions, "partial action"),
        (total.warnings, "warning"),
        (total.errors, "error"),
    ] {
        if count > 0 {
            parts.push(counted(count, noun));
        }
    }
    if let Some(baseline) = &report.baseline {
        let known = total.known_failures + total.known_unknowns;
        let all = match report.scope {
            Scope::Check => total.violated + total.unknown,
            Scope::Loops => total.interfering_loops + total.unknown_loops,
        };
        let (new, stale) = (all.saturating_sub(known), baseline.stale.len());
        parts.push(format!("baseline: {new} new, {known} known, {stale} stale"));
    }
    parts.join("; ")
}

/// For example "3 checks: 2 proved, 1 violated".
pub fn tally(noun: &str, counts: &[(usize, &str)]) -> String {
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
