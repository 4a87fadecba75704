//! Puts the report on two versions together.

use std::collections::BTreeSet;

use super::pair::{Pair, VERSIONS};
use super::partition::{TypeNames, Version, affected};
use super::privacy::breaches;
use super::verdict::judge;
use super::{BoundaryOptions, clients};
use crate::findings::{
    BoundaryAction, BoundaryReport, BoundaryVerdict, ClientVerdict, TraceCondition,
};
use crate::model::{Action, Model};
use crate::source::{Diagnostics, FileId};

pub fn compare(
    old: &Model,
    new: &Model,
    options: &BoundaryOptions,
) -> Result<BoundaryReport, Diagnostics> {
    let models = [old, new];
    let (mut report, reached) = within(models, &affected(models, &options.affected)?, options)?;
    report.suggested_boundary = widened(models, &report, reached, options)?;
    Ok(report)
}

/// Takes in the types that the change reaches, until it is bounded or reaches no more.
fn widened(
    models: [&Model; 2],
    report: &BoundaryReport,
    mut reached: Vec<String>,
    options: &BoundaryOptions,
) -> Result<Option<Vec<String>>, Diagnostics> {
    let mut inside = report.affected.clone();
    while reached.iter().any(|name| !inside.contains(name)) {
        inside.append(&mut reached);
        // A coupling that suits one boundary need not suit a wider one.
        let Ok((wider, further)) = within(models, &affected(models, &inside)?, options) else {
            break;
        };
        let holds = |each: &BoundaryAction| matches!(each.verdict, BoundaryVerdict::Bounded { .. });
        let told_apart = (wider.clients).is_some_and(|c| c.verdict == ClientVerdict::Spreads);
        if wider.actions.iter().all(holds) && !told_apart {
            return Ok(Some(wider.affected));
        }
        (inside, reached) = (wider.affected, further);
    }
    Ok(None)
}

/// The report for one boundary, and the types outside it that the change reaches.
fn within(
    models: [&Model; 2],
    affected: &TypeNames,
    options: &BoundaryOptions,
) -> Result<(BoundaryReport, Vec<String>), Diagnostics> {
    let versions = Version::pair(models, affected);
    let selected = models.map(|model| {
        let all = model.actions.iter().map(|(_, action)| action);
        Vec::from_iter(all.filter(|action| options.options.selects_action(action)))
    });
    let twin = |side: usize, action: &Action| {
        (selected[side].iter().copied()).find(|each| each.name == action.name)
    };
    let (clients, mut reached) = match clients::search(versions, options) {
        Some((clients, reached)) => (Some(clients), reached),
        None => (None, Vec::new()),
    };
    let mut judged = Vec::new();
    for &new in &selected[1] {
        let Some(old) = twin(0, new) else { continue };
        let actions = [old, new];
        let (verdict, traces) = judge(Pair { versions, actions }, options)?;
        if let BoundaryVerdict::Spreads { reaches, .. } = &verdict {
            reached.extend(reaches.iter().cloned());
        }
        judged.push(BoundaryAction {
            action: new.name.clone(),
            location: models[1].sources.origin(new.span),
            verdict,
            traces,
        });
    }
    let [only_in_old, only_in_new] = [0, 1].map(|side| {
        let alone = (selected[side].iter()).filter(|each| twin(1 - side, each).is_none());
        alone.map(|action| action.name.clone()).collect()
    });
    let [old, new] = models.map(|model| model.sources.path(FileId(0)).display().to_string());
    let found = [0, 1].map(|i| breaches(versions[i], selected[i].iter().copied()));
    let report = BoundaryReport {
        version: 1,
        old,
        new,
        affected: affected.iter().cloned().collect(),
        trace_condition: trace_condition(&found),
        actions: judged,
        only_in_old,
        only_in_new,
        clients,
        suggested_boundary: None,
    };
    Ok((report, reached))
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
