//! Runs on given stores, and replays of saved counterexamples.

use std::collections::BTreeSet;

use super::checks::{CAUSES_SHOWN, place, steps};
use super::page::Page;
use super::rows;
use crate::findings::{
    Agreement, Broken, Execution, PropertyKind, Row, RowDelta, RunReport, Trial, TrialVerdict,
};
use crate::report::phrases;

pub fn render(report: &RunReport) -> String {
    let mut page = Page::default();
    for trial in &report.runs {
        page.gap();
        page.line(0, &format!("{}: {}", label(trial.verdict), headline(trial)));
        if let Some(run) = &trial.execution {
            execution(&mut page, run);
            if let Some(agreement) = &trial.coexecution {
                coexecution(&mut page, agreement, &run.before);
            }
        }
        for note in &trial.notes {
            page.prose(1, "note", note);
        }
    }
    if report.runs.len() > 1 {
        let mut counts = indexmap::IndexMap::<_, usize>::new();
        for trial in &report.runs {
            *counts.entry(label(trial.verdict)).or_default() += 1;
        }
        let counts: Vec<_> = counts
            .iter()
            .map(|(what, n)| format!("{n} {what}"))
            .collect();
        page.gap();
        page.line(
            0,
            &format!("{} replayed: {}", report.runs.len(), counts.join(", ")),
        );
    }
    page.finish()
}

fn label(verdict: TrialVerdict) -> &'static str {
    match verdict {
        TrialVerdict::Ok => "ok",
        TrialVerdict::Breaks => "broken",
        TrialVerdict::StillBreaks => "still broken",
        TrialVerdict::NoLongerBreaks => "no longer broken",
        TrialVerdict::InvalidStart => "no longer a valid start",
        TrialVerdict::Misfit => "not replayable",
        TrialVerdict::GaveUp => "undecided",
    }
}

fn headline(trial: &Trial) -> String {
    let action = &trial.action;
    let property = trial.property.as_ref().map(|name| format!("`{name}`"));
    let saved = property.as_deref().unwrap_or("a property");
    let broken = trial.execution.iter().flat_map(|run| &run.broken);
    let broken = broken.filter(|each| !each.intended);
    let broken: Vec<_> = broken.map(|each| format!("`{}`", each.property)).collect();
    let broken = broken.join(", ");
    match trial.verdict {
        TrialVerdict::Ok => format!("this run of `{action}` breaks nothing"),
        TrialVerdict::Breaks if property.is_some() => {
            format!("`{action}` no longer breaks {saved} from this start, but breaks {broken}")
        }
        TrialVerdict::Breaks => format!("this run of `{action}` breaks {broken}"),
        TrialVerdict::StillBreaks => format!("`{action}` breaks {saved} from this start"),
        TrialVerdict::NoLongerBreaks => {
            format!("no run of `{action}` from this start breaks {saved}")
        }
        TrialVerdict::InvalidStart => {
            format!("the spec rules out the store from which `{action}` broke {saved}")
        }
        TrialVerdict::Misfit => {
            format!("the start from which `{action}` broke {saved} doesn't fit the spec")
        }
        TrialVerdict::GaveUp => {
            format!("gave up on `{action}`; try a smaller store or a longer `--timeout`")
        }
    }
}

fn execution(page: &mut Page, run: &Execution) {
    page.line(1, &format!("--> {}", run.location));
    page.list(1, "arguments", &run.arguments);
    page.labelled(1, "steps", steps(&run.steps, &run.location));
    let unintended = run.broken.iter().filter(|each| !each.intended);
    let culprits: Vec<_> = unintended.flat_map(|each| each.culprits.clone()).collect();
    delta(page, "delta", &run.before, &run.after, &culprits);
    page.prose(
        1,
        "outcome",
        phrases::outcome(run.outcome, run.keeps_earlier_writes),
    );
    for each in &run.broken {
        broken(page, each, run);
    }
    if let Some(count @ 1..) = run.choices {
        let how = match run.seed {
            Some(seed) => format!("made at random with seed {seed}"),
            None => "taking the first option; `--seed N` takes others".to_owned(),
        };
        page.prose(1, "choices", &format!("{count}, {how}"));
    }
}

/// Only the rows that differ or are to blame, since a given store may be large.
fn delta(page: &mut Page, label: &str, before: &[Row], after: &[Row], culprits: &[String]) {
    let RowDelta {
        created,
        deleted,
        changed,
    } = RowDelta::between(before, after);
    let shown: BTreeSet<_> = (created
        .iter()
        .chain(&deleted)
        .chain(&changed)
        .chain(culprits))
    .collect();
    if shown.is_empty() {
        return page.prose(1, label, "no change");
    }
    let only = |rows: &[Row]| -> Vec<Row> {
        rows.iter()
            .filter(|row| shown.contains(&row.id))
            .cloned()
            .collect()
    };
    rows::changes(page, label, &only(before), &only(after), culprits);
}

fn broken(page: &mut Page, broken: &Broken, run: &Execution) {
    let label = match (broken.intended, broken.kind) {
        (true, _) => "may fail on",
        (false, PropertyKind::Invariant | PropertyKind::Ensures) => "breaks",
        (false, _) => "fails on",
    };
    let place = place(&broken.location, &run.location, "line ");
    page.prose(
        1,
        label,
        &format!("`{}`, {place}: {}", broken.property, broken.claim),
    );
    page.labelled(1, "", broken.causes.iter().take(CAUSES_SHOWN).cloned());
    if let more @ 1.. = broken.causes.len().saturating_sub(CAUSES_SHOWN) {
        page.prose(1, "", &format!("and {more} more"));
    }
}

fn coexecution(page: &mut Page, agreement: &Agreement, before: &[Row]) {
    let mut say = |text: &str| page.prose(1, "coexecution", text);
    match agreement {
        Agreement::Agrees { stores: 0 } => say("agrees with sequence: neither commits"),
        Agreement::Agrees { stores: 1 } => say("agrees with sequence: both commit the same store"),
        Agreement::Agrees { stores } => {
            say(&format!(
                "agrees with sequence: both commit the same {stores} stores"
            ));
        }
        Agreement::GaveUp => say("gave up comparing it with every order; try a smaller store"),
        Agreement::Differs {
            only_in_sequence,
            only_by_coexecution,
        } => {
            say("differs from sequence; each delta below is committed only in that way");
            for (label, store) in [
                ("in sequence", only_in_sequence),
                ("coexecuted", only_by_coexecution),
            ] {
                if let Some(store) = store {
                    delta(page, label, before, store, &[]);
                }
            }
        }
    }
}
