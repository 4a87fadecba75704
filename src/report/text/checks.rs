//! A violated or unknown check, in full.

use indexmap::IndexMap;

use super::page::{Page, Tone, two_columns};
use super::{counted, fidelity, rows, undecided};
use crate::findings::{
    Check, CheckVerdict, Counterexample, Location, PropertyKind, Step, Undecided,
};
use crate::report::phrases;

/// More causes than this are counted, not listed.
pub(super) const CAUSES_SHOWN: usize = 3;

pub fn write(page: &mut Page, checks: &[Check]) {
    for of_action in checks.chunk_by(|a, b| a.action == b.action) {
        // One interfering loop leaves many properties open, and is explained once.
        let mut open: IndexMap<_, Vec<_>> = IndexMap::new();
        for check in of_action.iter().filter(|c| c.tracking.known.is_none()) {
            match &check.verdict {
                CheckVerdict::Proved => {}
                CheckVerdict::Violated { counterexample } => {
                    heading(page, check, &title(check));
                    violated(page, check, counterexample);
                }
                // The overview names these, and there is no more to say.
                CheckVerdict::Unknown(why) if why.is_interrupted => {}
                CheckVerdict::Unknown(why) => {
                    // A failed step is about one property alone.
                    let own = why.failed_step.as_ref().map(|_| &check.property);
                    open.entry((&why.reason, &why.advice, own))
                        .or_default()
                        .push((check, why));
                }
            }
        }
        for alike in open.values() {
            unknown(page, alike);
        }
    }
    cut_short(page, checks);
}

/// Once for all the checks that the budget left no time for. An interruption has a notice of its own.
fn cut_short(page: &mut Page, checks: &[Check]) {
    let open = checks.iter().filter_map(|check| match &check.verdict {
        CheckVerdict::Unknown(why) if why.is_interrupted => {
            Some((&why.reason, why.advice.as_ref()?))
        }
        _ => None,
    });
    if let Some((reason, advice)) = open.clone().next() {
        page.gap();
        page.line(0, &format!("unknown: {}", counted(open.count(), "check")));
        page.labelled(1, "reason", [reason.clone()]);
        page.labelled(1, "advice", [advice.clone()]);
    }
}

/// The heading of a check that is not proved.
pub fn title(check: &Check) -> String {
    let (action, property) = (&check.action, &check.property);
    let (verb, mark) = (phrases::verb(check.kind), fidelity::mark(check.partial));
    match check.verdict {
        CheckVerdict::Violated { .. } => {
            format!("violated: `{action}` can {verb} `{property}`{mark}")
        }
        _ => format!("unknown: whether `{action}` keeps `{property}`{mark}"),
    }
}

/// What stands under that heading.
pub fn detail(check: &Check) -> String {
    let mut page = Page::default();
    match &check.verdict {
        CheckVerdict::Proved => {}
        CheckVerdict::Violated { counterexample } => violated(&mut page, check, counterexample),
        CheckVerdict::Unknown(why) => undecided(&mut page, why),
    }
    page.finish()
}

fn heading(page: &mut Page, check: &Check, text: &str) {
    page.gap();
    page.accent(match check.verdict {
        CheckVerdict::Violated { .. } => Tone::Bad,
        _ => Tone::Doubt,
    });
    page.line(0, text);
    page.line(1, &format!("--> {}", place_to_look(check)));
}

/// In an application's code, the line that is to blame. In a spec, the action.
fn place_to_look(check: &Check) -> &Location {
    let blamed = match &check.verdict {
        CheckVerdict::Violated { counterexample } => counterexample.blamed_step(check),
        _ => None,
    };
    let place = blamed.map(|step| &step.location);
    place
        .filter(|it| it.in_spec.is_some())
        .unwrap_or(&check.location)
}

fn unknown(page: &mut Page, alike: &[(&Check, &Undecided)]) {
    let Some((check, least_searched)) = alike.iter().min_by_key(|(_, why)| why.searched_size)
    else {
        return;
    };
    let action = &check.action;
    if let [_] = alike {
        heading(page, check, &title(check));
    } else {
        heading(
            page,
            check,
            &format!(
                "unknown: whether `{action}` keeps {} properties{}",
                alike.len(),
                fidelity::mark(check.partial)
            ),
        );
        let names: Vec<_> = alike.iter().map(|(check, _)| &check.property).collect();
        page.list(1, "properties", &names);
    }
    undecided(page, least_searched);
}

fn noun(kind: PropertyKind) -> &'static str {
    match kind {
        PropertyKind::Invariant => "invariant",
        PropertyKind::Ensures => "ensures",
        PropertyKind::Constraint => "constraint",
        PropertyKind::Assert => "assert",
        PropertyKind::Restrict => "restrict",
    }
}

fn violated(page: &mut Page, check: &Check, counterexample: &Counterexample) {
    let kind = noun(check.kind);
    let place = place(&check.property_location, &check.location, "line ");
    page.prose(1, kind, &format!("{place}: {}", counterexample.claim));
    run(page, counterexample, &check.location);
}

/// How a run starts, and what it does.
pub fn trace(page: &mut Page, run: &Counterexample, action: &Location) {
    page.labelled(1, "reached by", run.routes.iter().cloned());
    if run.unreached {
        page.prose(1, "not reached", phrases::UNREACHED);
    }
    page.list(1, "arguments", &run.arguments);
    rows::store(page, "before", &run.before);
    let mut lines = steps(&run.steps, action);
    lines.extend(phrases::omitted_steps(run));
    page.labelled(1, "steps", lines);
}

pub fn run(page: &mut Page, run: &Counterexample, action: &Location) {
    trace(page, run, action);
    let label = if run.commits { "after" } else { "at failure" };
    rows::changes(page, label, &run.before, &run.after, &run.culprits);
    let mut causes: Vec<_> = run.causes.iter().take(CAUSES_SHOWN).cloned().collect();
    if run.causes.len() > CAUSES_SHOWN {
        causes.push(format!("and {} more", run.causes.len() - CAUSES_SHOWN));
    }
    causes.extend(phrases::aftermath(run).map(str::to_owned));
    page.labelled(1, "so", causes);
    fidelity::approximations(page, &run.approximations);
}

pub(super) fn steps(steps: &[Step], action: &Location) -> Vec<String> {
    // Code is spread over many long paths, so each is named above its steps and not beside them.
    let has_headings = steps.iter().any(|step| step.location.in_spec.is_some());
    let places: Vec<_> = steps
        .iter()
        .map(|step| match has_headings {
            true => step.location.line.to_string(),
            false => place(&step.location, action, ""),
        })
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
    let (mut lines, mut file) = (Vec::new(), None);
    for (step, line) in steps.iter().zip(two_columns(rows.collect())) {
        let path = &step.location.path;
        if has_headings && file.replace(path) != Some(path) {
            lines.push(format!("in {path}"));
        }
        lines.push(line);
    }
    lines
}

/// A line number, with its file where that is not the action's.
pub(super) fn place(location: &Location, action: &Location, prefix: &str) -> String {
    if location.path == action.path {
        format!("{prefix}{}", location.line)
    } else {
        format!("{}:{}", location.path, location.line)
    }
}
