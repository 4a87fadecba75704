//! Violations, unknowns and warnings, each in full.

use indexmap::IndexSet;
use maud::{Markup, html};

use super::graph::{self, Stage};
use super::parts::{Card, Text, Verdict, code, fact, listed, prose, standing, urgency};
use crate::findings::{
    Caveat, Check, CheckVerdict, Counterexample, FailedStep, PartialAction, Undecided, Warning,
};
use crate::report::phrases;
use crate::report::text::fidelity;

pub fn findings(checks: &[Check], has_baseline: bool) -> Markup {
    let mut found: Vec<_> = checks.iter().collect();
    found.retain(|check| Verdict::of(check).is_finding());
    found.sort_by_key(|check| urgency(check));
    html! {
        @if !found.is_empty() {
            section.group {
                h3 { "Findings" }
                @for check in found { (finding(check, has_baseline)) }
            }
        }
    }
}

fn finding(check: &Check, has_baseline: bool) -> Markup {
    let (action, property) = (code(&check.action), code(&check.property));
    let (heading, body) = match &check.verdict {
        CheckVerdict::Proved => return html! {},
        CheckVerdict::Unknown(why) => (
            html! { "whether " (action) " keeps " (property) },
            undecided(why),
        ),
        CheckVerdict::Violated { counterexample } => {
            let verb = phrases::verb(check.kind);
            (
                html! { (action) " can " (verb) " " (property) },
                violation(check, counterexample),
            )
        }
    };
    let word = Verdict::of(check).word();
    html! { (Card {
        id: &check.tracking.id,
        label: word,
        tone: word,
        names: [&check.action, &check.property],
        heading: html! { (heading) (fidelity::mark(check.partial)) " " (standing(&check.tracking, has_baseline)) },
        location: &check.location,
        open: check.tracking.known.is_none(),
        body,
    }) }
}

fn violation(check: &Check, found: &Counterexample) -> Markup {
    let claim = html! { (code(&found.claim)) " " span.place { (Text(&check.property_location)) } };
    html! {
        dl {
            (fact("property", claim))
            (trace(found))
            @if let Some(aftermath) = phrases::aftermath(found) {
                (fact(if found.commits { "outcome" } else { "advice" }, prose(aftermath)))
            }
        }
        (stores(found, if found.commits { "After" } else { "At the failure" }))
    }
}

fn trace(run: &Counterexample) -> Markup {
    let has_headings = run.steps.iter().any(|step| step.location.in_spec.is_some());
    html! {
        @if !run.routes.is_empty() { (listed("reached by", &run.routes)) }
        @if run.unreached { (fact("not reached", prose(phrases::UNREACHED))) }
        (listed("arguments", &run.arguments))
        (fact("steps", html! {
            table.steps {
                @for (index, step) in run.steps.iter().enumerate() {
                    @let last = index.checked_sub(1).map(|last| &run.steps[last].location.path);
                    @if has_headings && last != Some(&step.location.path) {
                        tr { td colspan="3" { "in " (Text(&step.location.path)) } }
                    }
                    tr {
                        th scope="row" title=(Text(&step.location)) { (step.location.line) }
                        td { code { ("  ".repeat(step.depth)) (Text(&step.source)) } }
                        td { (prose(&step.effect)) }
                    }
                }
            }
            @if let Some(rest) = phrases::omitted_steps(run) { div { (prose(&rest)) } }
        }))
        (fact("so", html! { @for cause in &run.causes { div { (prose(cause)) } } }))
        @if !run.approximations.is_empty() {
            (fact("approximate", html! { (fidelity::APPROXIMATE) (caveats(&run.approximations)) }))
        }
    }
}

fn caveats(caveats: &[Caveat]) -> Markup {
    html! { @for line in fidelity::lines(caveats) { div { (prose(&line)) } } }
}

pub fn partial_actions(actions: &[PartialAction]) -> Markup {
    html! {
        @if !actions.is_empty() {
            section.group {
                h3 { "Partial models" }
                @for partial in actions {
                    (Card {
                        id: &partial.id,
                        label: "partial model",
                        tone: "unknown",
                        names: [&partial.action, "partial model"],
                        heading: code(&partial.action),
                        location: &partial.location,
                        open: false,
                        body: html! { dl { (fact("not read", caveats(&partial.unread))) } },
                    })
                }
            }
        }
    }
}

fn stores(run: &Counterexample, end: &str) -> Markup {
    let stages = [
        Stage::new("Before", &run.before),
        Stage::new(end, &run.after),
    ];
    graph::render(&stages, &run.culprits)
}

pub fn undecided(why: &Undecided) -> Markup {
    html! {
        dl {
            (fact("reason", prose(&why.reason)))
            @if let Some(size) = why.searched_size {
                (fact("searched", prose(&phrases::searched(size))))
            }
            @if let Some(advice) = &why.advice { (fact("advice", prose(advice))) }
        }
        @if let Some(step) = &why.failed_step { (failed_step(step)) }
    }
}

fn failed_step(step: &FailedStep) -> Markup {
    let stages = [
        Stage::new("Before the step", &step.before),
        Stage::new("After the step", &step.after),
    ];
    html! {
        dl {
            (fact("fails on", prose(&phrases::failed_step(&step.name))))
            (listed("variables", &step.variables))
            (listed("visited", &step.visited))
            (listed("next", &[format!("{} = {}", step.variable, step.iteration)]))
        }
        (graph::render(&stages, &[]))
    }
}

pub fn warnings(warnings: &[Warning]) -> Markup {
    html! {
        @if !warnings.is_empty() {
            section.group {
                h3 { "Warnings" }
                @for warning in warnings {
                    (Card {
                        id: &warning.id,
                        label: "warning",
                        tone: "unknown",
                        names: [warning.action.as_deref().unwrap_or_default(), &warning.message],
                        heading: prose(&warning.message),
                        location: &warning.location,
                        open: true,
                        body: html! {
                            @if let Some(run) = &warning.counterexample {
                                dl { (trace(run)) (fact("advice", prose(phrases::USE_AFTER_DELETE_ADVICE))) }
                                (stores(run, "By then"))
                            }
                        },
                    })
                }
            }
        }
    }
}

/// What the proofs by induction rest on.
pub fn inductions(checks: &[Check]) -> Markup {
    let used = checks.iter().flat_map(|check| {
        let invariants = check.loop_invariants.iter();
        invariants.map(|found| (&check.action, &found.name, &found.formula))
    });
    let distinct: IndexSet<_> = used.collect();
    html! {
        @if !distinct.is_empty() {
            section.group.quiet {
                h3 { "Loop invariants that the proofs use" }
                ul {
                    @for (action, name, formula) in distinct {
                        li data-names=(Text(format!("{action} {name}"))) {
                            "loop " (code(name)) " in " (code(action)) ": " (code(formula))
                        }
                    }
                }
            }
        }
    }
}
