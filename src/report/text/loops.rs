//! A loop in full: what an iteration touches, and how iterations interfere.

use super::page::{Page, Tone};
use super::{fidelity, rows, undecided};
use crate::findings::{Effects, LoopReport, LoopVerdict, Witness};
use crate::report::phrases;

pub fn write(page: &mut Page, each: &LoopReport) {
    page.gap();
    page.accent(verdict(each).1);
    page.line(0, &title(each));
    page.line(1, &format!("--> {}", each.location));
    body(page, each);
}

pub fn title(each: &LoopReport) -> String {
    let (verdict, _) = verdict(each);
    format!(
        "{verdict}: loop `{}` in `{}`{}",
        each.name,
        each.action,
        fidelity::mark(each.partial)
    )
}

/// What stands under the heading.
pub fn detail(each: &LoopReport) -> String {
    let mut page = Page::default();
    body(&mut page, each);
    page.finish()
}

fn verdict(each: &LoopReport) -> (&'static str, Tone) {
    match each.verdict {
        LoopVerdict::Coexecutable => ("coexecutable", Tone::Good),
        LoopVerdict::Interfering { .. } => ("interfering", Tone::Bad),
        LoopVerdict::Unknown(_) => ("unknown", Tone::Doubt),
    }
}

fn body(page: &mut Page, each: &LoopReport) {
    effects(page, &each.effects);
    match &each.verdict {
        LoopVerdict::Coexecutable => {}
        LoopVerdict::Interfering { witness: found } => witness(page, found),
        LoopVerdict::Unknown(why) => undecided(page, why),
    }
}

fn effects(page: &mut Page, effects: &Effects) {
    page.list(1, "creates", &effects.creates);
    page.list(1, "deletes", &effects.deletes);
    page.list(1, "writes", &effects.writes);
    page.list(1, "reads", &effects.reads);
}

fn witness(page: &mut Page, witness: &Witness) {
    let variable = &witness.variable;
    page.list(1, "arguments", &witness.arguments);
    if witness.before != witness.at_loop {
        rows::store(page, "before", &witness.before);
    }
    rows::changes(page, "at the loop", &witness.before, &witness.at_loop, &[]);
    page.list(1, "variables", &witness.variables);

    let earlier = witness.earlier.iter().map(|m| format!("{variable} = {m}"));
    let earlier = earlier.collect::<Vec<_>>().join(", then ");
    page.labelled(1, "first", [format!("{earlier} runs, and leaves")]);
    if witness.at_loop != witness.after_earlier || witness.changed_variables.is_empty() {
        rows::changes(page, "", &witness.at_loop, &witness.after_earlier, &[]);
    }
    page.list(1, "", &witness.changed_variables);
    page.labelled(
        1,
        "next",
        [format!("{variable} = {} runs", witness.iteration)],
    );

    page.labelled(1, "difference", phrases::outcomes(&witness.difference));
}
