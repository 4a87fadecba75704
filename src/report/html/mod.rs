//! The report as one web page that needs no other file.
//!
//! Everything is built as [`Markup`], which escapes each string that it is given. Only the
//! page's own style and script go in unescaped.

mod checks;
mod graph;
mod layout;
mod loops;
mod matrix;
pub mod parts;
#[cfg(test)]
mod tests;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use crate::findings::{BaselineReport, Report, Scope, SpecReport};
use crate::report::text::baseline::stale_title;
use crate::source::Diagnostic;
use parts::{Text, prose, urgency};

const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("filter.js");

pub fn render(report: &Report) -> String {
    let title = match report.scope {
        Scope::Check => "coexec check",
        Scope::Loops => "coexec loops",
    };
    // Specs with something to fix come first.
    let mut specs: Vec<_> = report.specs.iter().collect();
    specs.sort_by_cached_key(|spec| {
        let worst = spec.checks.iter().map(urgency).min();
        let worst = worst.filter(|worst| worst.is_finding());
        (worst.is_none(), worst)
    });
    let content = html! {
        header { h1 { (title) } (summary(report)) }
        (controls())
        main {
            (errors(&report.errors))
            (stale(report.baseline.as_ref()))
            @for each in specs { (spec(report.scope, each, report.baseline.is_some())) }
        }
    };
    page(title, &content)
}

pub fn page(title: &str, content: &Markup) -> String {
    let policy = format!(
        "default-src 'none'; base-uri 'none'; form-action 'none'; style-src {}; script-src {}",
        permit(STYLE),
        permit(SCRIPT)
    );
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body { (content) script { (PreEscaped(SCRIPT)) } }
        }
    };
    page.into_string() + "\n"
}

/// The policy's entry for just this inline text.
fn permit(text: &str) -> String {
    // A browser hashes the text after it has normalised the line ends.
    let hash = Sha256::digest(text.replace("\r\n", "\n"));
    format!("'sha256-{}'", BASE64_STANDARD.encode(hash))
}

fn summary(report: &Report) -> Markup {
    let total = report.summary();
    let mut counts = Vec::new();
    if report.scope == Scope::Check {
        counts.extend([
            (total.violated, "violated", "violated"),
            (total.unknown, "unknown", "unknown"),
            (total.proved, "proved", "proved"),
            (total.unaffected, "unaffected", "unaffected"),
        ]);
    }
    let others = [
        (total.coexecutable_loops, "coexecutable loop", "proved"),
        (total.interfering_loops, "interfering loop", "interfering"),
        (total.unknown_loops, "unknown loop", "unknown"),
        (total.partial_actions, "partial action", "unknown"),
        (total.warnings, "warning", "unknown"),
        (total.errors, "error", "violated"),
    ];
    let known = total.known_failures + total.known_unknowns;
    let findings = match report.scope {
        Scope::Check => total.violated + total.unknown,
        Scope::Loops => total.interfering_loops + total.unknown_loops,
    };
    html! {
        ul.summary aria-label="Totals" {
            @for (count, label, class) in counts {
                li class=[(count > 0).then_some(class)] { b { (count) } " " (label) }
            }
            @for (count, noun, class) in others.into_iter().filter(|(count, ..)| *count > 0) {
                li class=(class) { b { (count) } " " (noun) @if count > 1 { "s" } }
            }
        }
        @if let Some(baseline) = &report.baseline {
            p {
                "Baseline " (parts::code(&baseline.path)) ": "
                b { (findings.saturating_sub(known)) " new" } ", " (known) " known, "
                (baseline.stale.len()) " stale."
            }
        }
    }
}

pub fn controls() -> Markup {
    html! {
        div.controls role="search" {
            // The script reveals it. The checkbox needs only the style sheet.
            label #search hidden {
                "Filter " input #filter type="search" placeholder="action, property or loop";
            }
            label { input #findings-only type="checkbox"; " Findings only" }
            output #matches for="filter" {}
        }
    }
}

pub fn errors(errors: &[Diagnostic]) -> Markup {
    html! {
        @if !errors.is_empty() {
            section {
                h2 { "Errors" }
                @for error in errors {
                    pre.card.violated tabindex="0" {
                        @for line in error.render(false).lines() { (Text(line)) "\n" }
                    }
                }
            }
        }
    }
}

pub fn stale(baseline: Option<&BaselineReport>) -> Markup {
    html! {
        @for entry in baseline.iter().flat_map(|baseline| &baseline.stale) {
            p.card.unknown {
                (prose(&stale_title(entry))) " " span.place { (Text(&entry.location)) }
            }
        }
    }
}

fn spec(scope: Scope, spec: &SpecReport, has_baseline: bool) -> Markup {
    html! {
        section.spec {
            h2 { (Text(&spec.path)) }
            @if spec.checks.is_empty() && spec.loops.is_empty() {
                p.muted {
                    @if spec.actions == 0 { "It has no actions, so there is nothing to check." }
                    @else if scope == Scope::Loops { "There are no loops to decide." }
                    @else { "No selected action can affect a selected property." }
                }
            }
            (matrix::render(&spec.checks))
            (checks::findings(&spec.checks, has_baseline))
            (checks::warnings(&spec.warnings))
            (checks::partial_actions(&spec.partial_actions))
            (checks::inductions(&spec.checks))
            (loops::render(scope, &spec.loops, has_baseline))
        }
    }
}
