//! The actions against the properties, with the findings in the top left corner.

use indexmap::IndexMap;
use maud::{Markup, html};
use rustc_hash::{FxHashMap, FxHashSet};

use super::parts::{Text, Urgency, Verdict, urgency};
use crate::findings::{Check, Method};
use crate::report::text::fidelity;

pub fn render(checks: &[Check]) -> Markup {
    if checks.is_empty() {
        return html! {};
    }
    let actions = worst_first(checks, |check| &check.action);
    let properties = worst_first(checks, |check| &check.property);
    // Two checks of one action can share a name, and then the cell shows the worse.
    let mut cells: FxHashMap<(&str, &str), &Check> = FxHashMap::default();
    for check in checks {
        let shown = cells
            .entry((&check.action, &check.property))
            .or_insert(check);
        if urgency(check) < urgency(shown) {
            *shown = check;
        }
    }
    let partial = checks.iter().filter(|check| check.partial);
    let partial: FxHashSet<&str> = partial.map(|check| check.action.as_str()).collect();
    let clean = actions.values().all(|worst| !worst.is_finding());
    html! {
        section.group.quiet[clean] {
            h3 { "Actions and properties" }
            p.legend {
                @for verdict in Verdict::ALL {
                    @if checks.iter().any(|check| Verdict::of(check) == verdict) {
                        span { span.mark.(verdict.word()) { (verdict.symbol()) } " " (verdict.word()) }
                    }
                }
                @if checks.iter().any(|check| check.tracking.known.is_some()) {
                    span { "outlined: known to the baseline" }
                }
                span { "blank: unaffected, or not checked for that action" }
            }
            div.matrix tabindex="0" role="region" aria-label="Actions and properties" {
                table {
                    thead { tr {
                        td {}
                        @for (property, worst) in &properties {
                            th.quiet[!worst.is_finding()] scope="col" title=(Text(property)) {
                                span { (Text(property)) }
                            }
                        }
                    } }
                    tbody {
                        @for (action, worst) in &actions {
                            tr.quiet[!worst.is_finding()] {
                                th scope="row" title=(Text(action)) {
                                    (Text(action)) (fidelity::mark(partial.contains(action)))
                                }
                                @for (property, worst) in &properties {
                                    td class=[(!worst.is_finding()).then_some("quiet")] {
                                        @if let Some(check) = cells.get(&(*action, *property)) { (mark(check)) }
                                    }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// Each name with its worst verdict. Equals stay in source order.
fn worst_first(checks: &[Check], name: fn(&Check) -> &String) -> IndexMap<&str, Urgency> {
    let mut names: IndexMap<&str, Urgency> = IndexMap::new();
    for check in checks {
        let worst = names.entry(name(check)).or_insert(urgency(check));
        *worst = urgency(check).min(*worst);
    }
    names.sort_by(|_, a, _, b| a.cmp(b));
    names
}

fn mark(check: &Check) -> Markup {
    let verdict = Verdict::of(check);
    let is_known = check.tracking.known.is_some();
    let how = match (verdict, check.method) {
        _ if is_known => " (known)",
        (Verdict::Proved, Method::Coexecution) => " by coexecution",
        (Verdict::Proved, Method::Induction) => " by induction",
        (Verdict::Proved, Method::Sequential) => " in sequence",
        _ => "",
    };
    let word = verdict.word();
    let partial = fidelity::mark(check.partial);
    let title = Text(format!(
        "{word}{how}{partial}: {}, {}",
        check.action, check.property
    ));
    html! {
        @if verdict.is_finding() {
            a.mark.(word).known[is_known] href={ "#" (check.tracking.id) } title=(title) aria-label=(title) {
                (verdict.symbol())
            }
        } @else if verdict == Verdict::Proved {
            span.mark.proved role="img" title=(title) aria-label=(word) { (verdict.symbol()) }
        } @else {
            span role="img" aria-label=(word) { (verdict.symbol()) }
        }
    }
}
