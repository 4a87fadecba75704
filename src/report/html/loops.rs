//! Each loop's verdict, with its reason or its witness.

use maud::{Markup, html};

use super::checks::undecided;
use super::graph::{self, Stage};
use super::parts::{Card, code, fact, listed, prose, standing};
use crate::findings::{LoopReport, LoopVerdict, Scope, Witness};
use crate::report::phrases;
use crate::report::text::fidelity;

pub fn render(scope: Scope, loops: &[LoopReport], has_baseline: bool) -> Markup {
    let mut loops: Vec<_> = loops.iter().collect();
    loops.sort_by_key(|each| each.verdict == LoopVerdict::Coexecutable);
    let clean = loops
        .iter()
        .all(|each| each.verdict == LoopVerdict::Coexecutable);
    html! {
        @if !loops.is_empty() {
            section.group.quiet[clean] {
                h3 { "Loops" }
                @for each in loops { (card(scope, each, has_baseline)) }
            }
        }
    }
}

fn card(scope: Scope, each: &LoopReport, has_baseline: bool) -> Markup {
    let (label, tone, reason) = match &each.verdict {
        LoopVerdict::Coexecutable => (
            "coexecutable",
            "proved",
            html! {
                dl { (fact("reason", prose("running the iterations at once gives what any order gives"))) }
            },
        ),
        LoopVerdict::Interfering { witness: found } => {
            ("interfering", "interfering", witness(found))
        }
        LoopVerdict::Unknown(why) => ("unknown", "unknown", undecided(why)),
    };
    let is_finding = scope == Scope::Loops && each.verdict != LoopVerdict::Coexecutable;
    let effects = &each.effects;
    html! { (Card {
        id: &each.tracking.id,
        label,
        tone,
        names: [&each.action, &each.name],
        heading: html! {
            "loop " (code(&each.name)) " in " (code(&each.action)) (fidelity::mark(each.partial)) " "
            @if is_finding { (standing(&each.tracking, has_baseline)) }
        },
        location: &each.location,
        open: is_finding && each.tracking.known.is_none(),
        body: html! {
            dl {
                (listed("creates", &effects.creates))
                (listed("deletes", &effects.deletes))
                (listed("writes", &effects.writes))
                (listed("reads", &effects.reads))
            }
            (reason)
        },
    }) }
}

fn witness(witness: &Witness) -> Markup {
    let turn = |member| format!("{} = {member}", witness.variable);
    let earlier: Vec<_> = witness.earlier.iter().map(turn).collect();
    let mut stages = Vec::new();
    if witness.before != witness.at_loop {
        stages.push(Stage::new("Before the action", &witness.before));
    }
    stages.push(Stage::new("At the loop", &witness.at_loop));
    stages.push(Stage::new("After what runs first", &witness.after_earlier));
    html! {
        dl {
            (listed("arguments", &witness.arguments))
            (listed("variables", &witness.variables))
            (listed("first", &earlier))
            (listed("which leaves", &witness.changed_variables))
            (listed("next", &[turn(&witness.iteration)]))
            (fact("difference", html! {
                @for outcome in phrases::outcomes(&witness.difference) { div { (prose(&outcome)) } }
            }))
        }
        (graph::render(&stages, &[]))
    }
}
