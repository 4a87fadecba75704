//! One spec's verdicts in brief, action by action.

use indexmap::{IndexMap, IndexSet};

use super::fidelity;
use super::page::{Page, Tone};
use crate::findings::{
    Check, CheckVerdict, Location, LoopReport, LoopVerdict, Method, PartialAction, SpecReport,
};

#[derive(Default)]
struct Verdicts<'a> {
    loops: Vec<&'a LoopReport>,
    checks: Vec<&'a Check>,
    partial: Option<&'a PartialAction>,
}

pub fn write(page: &mut Page, spec: &SpecReport) {
    if spec.loops.is_empty() && spec.checks.is_empty() && spec.partial_actions.is_empty() {
        return;
    }
    let mut actions: IndexMap<&str, Verdicts<'_>> = IndexMap::new();
    for each in &spec.loops {
        actions.entry(&each.action).or_default().loops.push(each);
    }
    for check in &spec.checks {
        actions.entry(&check.action).or_default().checks.push(check);
    }
    for partial in &spec.partial_actions {
        actions.entry(&partial.action).or_default().partial = Some(partial);
    }
    actions.sort_by_cached_key(|_, verdicts| {
        let loops = verdicts.loops.iter().map(|each| each.location.written());
        let defined = verdicts.checks.first().map(|check| &check.location);
        let defined = defined.or(verdicts.partial.map(|partial| &partial.location));
        defined.map(Location::written).or(loops.max())
    });

    page.gap();
    page.line(0, &spec.path);
    for (action, verdicts) in &actions {
        // The mark goes on the action if it is true of all its verdicts, and else on each of them.
        let is_all_partial = verdicts.partial.is_some()
            && verdicts.loops.iter().all(|each| each.partial)
            && verdicts.checks.iter().all(|check| check.partial);
        let mark = |is_partial| fidelity::mark(is_partial && !is_all_partial);
        page.line(1, &format!("{action}{}", fidelity::mark(is_all_partial)));
        for each in &verdicts.loops {
            let label = match each.verdict {
                LoopVerdict::Coexecutable => "coexecutable",
                LoopVerdict::Interfering { .. } => "interfering",
                LoopVerdict::Unknown(_) => "undecided",
            };
            let place = match each.location.in_spec {
                Some(_) => each.location.to_string(),
                None => format!("line {}", each.location.line),
            };
            let text = format!("loop {}, {place}{}", each.name, mark(each.partial));
            page.labelled(2, label, [text]);
        }
        checks(page, &verdicts.checks, mark);
        if let Some(partial) = verdicts.partial {
            fidelity::unread(page, 2, partial);
        }
    }
}

/// Properties with the same verdict from the same model share a line.
fn checks(page: &mut Page, checks: &[&Check], mark: impl Fn(bool) -> &'static str) {
    let mut groups: IndexMap<_, Vec<String>> = IndexMap::new();
    for check in checks {
        let (rank, label, tone) = match check.verdict {
            _ if check.tracking.known.is_some() => (2, "known", Tone::Quiet),
            CheckVerdict::Proved if check.method == Method::Unaffected => {
                (0, "unaffected", Tone::Quiet)
            }
            CheckVerdict::Proved => (1, "proved", Tone::Good),
            CheckVerdict::Unknown(_) => (3, "UNKNOWN", Tone::Doubt),
            CheckVerdict::Violated { .. } => (4, "VIOLATED", Tone::Bad),
        };
        let model = match (&check.verdict, check.method) {
            (CheckVerdict::Unknown(_), _) | (_, Method::Unaffected) => "",
            (_, Method::NoLoops) => " (no loops)",
            (_, Method::Coexecution) => " (by coexecution)",
            (_, Method::Induction) => " (by induction)",
            (_, Method::Sequential) => " (in sequence)",
            (_, Method::Unrolling) => " (by unrolling)",
        };
        let group = groups
            .entry((rank, label, tone, model, mark(check.partial)))
            .or_default();
        group.push(check.property.clone());
    }
    groups.sort_keys();
    for ((_, label, tone, model, mark), mut names) in groups {
        if let Some(last) = names.last_mut() {
            last.extend([model, mark]);
        }
        page.accent(tone);
        page.list(2, label, &names);
    }
    let invariants = checks.iter().flat_map(|check| &check.loop_invariants);
    let distinct: IndexSet<_> = invariants
        .map(|found| format!("invariant of loop {}: {}", found.name, found.formula))
        .collect();
    for (index, invariant) in distinct.iter().enumerate() {
        page.prose(2, if index == 0 { "using" } else { "" }, invariant);
    }
}
