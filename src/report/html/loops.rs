//! Each loop's verdict, with its reason or its witness.

use maud::{Markup, html};

use super::checks::undecided;
use super::graph::{self, Stage};
use super::parts::{Card, code, fact, listed, prose, standing};
use crate::findings::{LoopReport, LoopVerdict, Scope, Witness};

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
            "loop " (code(&each.name)) " in " (code(&each.action)) " "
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
    let (holds, fails) = match witness.difference.holds_in_sequence {
        true => ("one after another", "all at once"),
        false => ("all at once", "one after another"),
    };
    html! {
        dl {
            (listed("arguments", &witness.arguments))
            (listed("variables", &witness.variables))
            (listed("first", &earlier))
            (listed("which leaves", &witness.changed_variables))
            (listed("next", &[turn(&witness.iteration)]))
            (fact("difference", html! {
                div { "if they run " (holds) ", " (prose(&witness.difference.fact)) }
                div { "if they run " (fails) ", that is not so" }
            }))
        }
        (graph::render(&stages, &[]))
    }
}
