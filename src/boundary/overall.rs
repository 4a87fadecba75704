//! Puts the report on two versions together.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::pair::{Pair, VERSIONS};
use super::partition::{Version, partition};
use super::privacy::breaches;
use super::proof::Pairing;
use super::verdict::Judge;
use super::{BoundaryOptions, clients};
use crate::findings::{
    BoundaryAction, BoundaryReport, BoundaryVerdict, TraceCondition, Undecided, stable_id,
};
use crate::model::{Action, Model, VarId};
use crate::paths;
use crate::source::Diagnostics;

/// `watch` is shown the report as it grows.
pub fn compare(
    old: &Model,
    new: &Model,
    options: &BoundaryOptions,
    watch: &mut dyn FnMut(&BoundaryReport),
) -> Result<BoundaryReport, Diagnostics> {
    let new = with_parameters_in_order(old, new);
    let models = [old, &new];
    let (mut report, reached) = within(models, options, watch)?;
    report.suggested_boundary = widened(models, report.affected.clone(), reached, options);
    report.interrupted = false;
    Ok(report)
}

/// An action's arguments go by name, and a start lists them by position.
fn with_parameters_in_order<'a>(old: &Model, new: &'a Model) -> Cow<'a, Model> {
    let mut ordered = Cow::Borrowed(new);
    for (id, action) in new.actions.iter() {
        let Some((_, twin)) = old
            .actions
            .iter()
            .find(|(_, twin)| twin.name == action.name)
        else {
            continue;
        };
        let position = |param: &VarId| {
            let mut names = twin.params.iter().map(|&own| &twin.variables[own].name);
            names.position(|name| *name == action.variables[*param].name)
        };
        if !action.params.is_sorted_by_key(position) {
            ordered.to_mut().actions[id].params.sort_by_key(position);
        }
    }
    ordered
}

/// Takes in the types that the change reaches, until it is bounded or reaches no more.
fn widened(
    models: [&Model; 2],
    mut inside: Vec<String>,
    mut reached: Vec<String>,
    options: &BoundaryOptions,
) -> Option<Vec<String>> {
    let mut options = options.clone();
    while reached.iter().any(|name| !inside.contains(name)) {
        options.affected.append(&mut reached);
        // A coupling that suits one boundary need not suit a wider one.
        let (wider, further) = within(models, &options, &mut |_| {}).ok()?;
        if !wider.spreads() && !wider.has_unknown() {
            return Some(wider.affected);
        }
        (inside, reached) = (wider.affected, further);
    }
    None
}

/// The report for one boundary, and the types outside it that the change reaches.
fn within(
    models: [&Model; 2],
    options: &BoundaryOptions,
    watch: &mut dyn FnMut(&BoundaryReport),
) -> Result<(BoundaryReport, Vec<String>), Diagnostics> {
    let affected = partition(models, options)?;
    let versions = Version::pair(models, &affected);
    let (mut report, pairs) = undecided(versions, options);
    watch(&report);
    let pairing = Pairing::new(versions, options.coupling.as_deref())?;
    let judge = Judge::new(&pairing, options)?;
    let mut reached = Vec::new();
    for (index, pair) in pairs.into_iter().enumerate() {
        let judged = judge.judge(pair)?;
        if let BoundaryVerdict::Spreads { reaches, .. } = &judged.verdict {
            reached.extend(reaches.iter().cloned());
        }
        let each = &mut report.actions[index];
        (each.verdict, each.traces) = (judged.verdict, judged.traces);
        if let Some(mut warning) = judged.warning {
            let path = paths::in_project(&report.new);
            warning.id = stable_id(&[&path, &each.action, "boundary", warning.kind.word()]);
            report.warnings.push(warning);
        }
        watch(&report);
        tracing::info!(action = pair.actions[1].name, "compared");
    }
    if let Some((clients, mut further)) = clients::search(versions, options) {
        report.clients = Some(clients);
        reached.append(&mut further);
        watch(&report);
    }
    Ok((report, reached))
}

/// The report before anything is decided, and the versions of each action in it.
fn undecided<'a>(
    versions: [Version<'a>; 2],
    options: &BoundaryOptions,
) -> (BoundaryReport, Vec<Pair<'a>>) {
    let selected = versions.map(|version| {
        let all = version.model.actions.iter().map(|(_, action)| action);
        Vec::from_iter(all.filter(|action| options.options.selects_action(action)))
    });
    let twin = |side: usize, action: &Action| {
        (selected[side].iter().copied()).find(|each| each.name == action.name)
    };
    let pairs = selected[1].iter().filter_map(|&new| {
        let actions = [twin(0, new)?, new];
        Some(Pair { versions, actions })
    });
    let pairs: Vec<_> = pairs.collect();
    let actions = pairs.iter().map(|pair| BoundaryAction {
        action: pair.actions[1].name.clone(),
        location: versions[1].model.sources.origin(pair.actions[1].span),
        verdict: BoundaryVerdict::Unknown(Undecided::interrupted()),
        traces: None,
    });
    let [only_in_old, only_in_new] = [0, 1].map(|side| {
        let alone = (selected[side].iter()).filter(|each| twin(1 - side, each).is_none());
        alone.map(|action| action.name.clone()).collect()
    });
    let [old, new] = versions.map(|version| version.model.path().display().to_string());
    let found = [0, 1].map(|i| breaches(versions[i], selected[i].iter().copied()));
    let affected = versions[0].affected;
    let report = BoundaryReport {
        version: 1,
        old,
        new,
        affected: affected.types.iter().cloned().collect(),
        untouched_columns: affected.untouched.iter().map(ToString::to_string).collect(),
        trace_condition: trace_condition(&found),
        actions: actions.collect(),
        only_in_old,
        only_in_new,
        clients: None,
        suggested_boundary: None,
        warnings: Vec::new(),
        interrupted: true,
    };
    (report, pairs)
}

fn trace_condition([old, new]: &[BTreeSet<String>; 2]) -> TraceCondition {
    let reason = |breach: &String| match (old.contains(breach), new.contains(breach)) {
        (true, true) => breach.clone(),
        (_, in_new) => format!("in the {} version, {breach}", VERSIONS[usize::from(in_new)]),
    };
    let reasons: Vec<String> = old.union(new).map(reason).collect();
    let applies = reasons.is_empty();
    TraceCondition { applies, reasons }
}
