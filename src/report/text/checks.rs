//! A violated or unknown check, in full.

use super::page::{Page, two_columns};
use super::{rows, undecided};
use crate::findings::{Check, CheckVerdict, Counterexample, Location, PropertyKind, Step};

/// More causes than this are counted, not listed.
const CAUSES_SHOWN: usize = 3;

pub fn write(page: &mut Page, check: &Check) {
    let Check {
        action, property, ..
    } = check;
    let (kind, verb) = match check.kind {
        PropertyKind::Invariant => ("invariant", "break"),
        PropertyKind::Ensures => ("ensures", "break"),
        PropertyKind::Constraint => ("constraint", "fail on"),
        PropertyKind::Assert => ("assert", "fail on"),
        PropertyKind::Restrict => ("restrict", "fail on"),
    };
    let mut heading = |text: String| {
        page.gap();
        page.line(0, &text);
        page.line(1, &format!("--> {}", check.location));
    };
    match &check.verdict {
        CheckVerdict::Proved => {}
        CheckVerdict::Unknown(why) => {
            heading(format!(
                "unknown: whether `{action}` can {verb} `{property}`"
            ));
            undecided(page, why);
        }
        CheckVerdict::Violated { counterexample } => {
            heading(format!("violated: `{action}` can {verb} `{property}`"));
            let place = place(&check.property_location, &check.location, "line ");
            page.labelled(1, kind, [format!("{}  ({place})", counterexample.claim)]);
            run(page, counterexample, &check.location);
        }
    }
}

fn run(page: &mut Page, run: &Counterexample, action: &Location) {
    page.list(1, "arguments", &run.arguments);
    rows::store(page, "before", &run.before);
    page.labelled(1, "steps", steps(&run.steps, action));
    let label = if run.commits { "after" } else { "at failure" };
    rows::changes(page, label, &run.before, &run.after, &run.culprits);
    let mut causes: Vec<_> = run.causes.iter().take(CAUSES_SHOWN).cloned().collect();
    if run.causes.len() > CAUSES_SHOWN {
        causes.push(format!("and {} more", run.causes.len() - CAUSES_SHOWN));
    }
    if !run.commits {
        causes.push("the action fails and is rolled back".to_owned());
    }
    page.labelled(1, "so", causes);
}

fn steps(steps: &[Step], action: &Location) -> Vec<String> {
    let places: Vec<_> = steps
        .iter()
        .map(|step| place(&step.location, action, ""))
        .collect();
    let width = places.iter().map(|p| p.chars().count()).max().unwrap_or(0);
    let rows = steps.iter().zip(places).map(|(step, place)| {
        let indent = "  ".repeat(step.depth);
        let effect = match step.effect.as_str() {
            "" => String::new(),
            effect => format!("# {effect}"),
        };
        (format!("{place:>width$} | {indent}{}", step.source), effect)
    });
    two_columns(rows.collect())
}

/// A line number, with its file where that is not the action's.
fn place(location: &Location, action: &Location, prefix: &str) -> String {
    if location.path == action.path {
        format!("{prefix}{}", location.line)
    } else {
        format!("{}:{}", location.path, location.line)
    }
}
