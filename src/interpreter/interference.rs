//! Searches the runs from one start for a moment at which a loop is not coexecutable.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::budget::{Exhausted, Meter};
use super::explore::{Explorer, Strategy, search, seeded};
use super::machine::Program;
use super::visit::{Completions, Progress, Visit};
use super::{Delta, Discrepancy, Exploration, Fact, Search, Side, Start, Store, Witness};
use crate::model::{Action, Model, StmtId};

/// An iteration of the loop whose deltas alone are no delta cover over a store that others produce.
pub fn find_interference<'e>(
    model: &Model,
    action: &Action,
    start: &Start,
    target: StmtId,
    exploration: impl Into<Exploration<'e>>,
) -> Search<Witness> {
    let program = Program::new(model, action, start);
    search(
        &program,
        exploration.into(),
        |explorer, meter| match explorer.strategy() {
            Strategy::Exhaustive => shortest_witness(explorer, target, meter),
            Strategy::Random => any_witness(explorer, target, meter),
        },
    )
}

fn shortest_witness(
    mut explorer: Explorer,
    target: StmtId,
    meter: &mut Meter,
) -> Result<Option<Witness>, Exhausted> {
    let mut shortest: Option<Witness> = None;
    let mut seen = FxHashSet::default();
    let mut shorten = || {
        while let Some(visit) = Visit::next(&mut explorer, target, meter)? {
            if !seen.insert((visit.store.clone(), visit.enclosing.clone())) {
                continue;
            }
            let limit = shortest
                .as_ref()
                .map_or(usize::MAX, |so_far| so_far.earlier.len());
            let mut alone = Vec::new();
            let found = visit.walk_all(limit, meter, |progress, next, sequence| {
                if progress.done.is_empty() {
                    alone.push(sequence.clone());
                    return None;
                }
                witness(&visit, progress, next, alone.get(next)?, sequence)
            })?;
            if let Some(found) = found
                && shortest.insert(found).earlier.len() == 1
            {
                break;
            }
        }
        Ok(())
    };
    match shorten() {
        Err(Exhausted) if shortest.is_none() => Err(Exhausted),
        _ => Ok(shortest),
    }
}

fn any_witness(
    mut explorer: Explorer,
    target: StmtId,
    meter: &mut Meter,
) -> Result<Option<Witness>, Exhausted> {
    let mut rng = seeded();
    while let Some(visit) = Visit::next(&mut explorer, target, meter)? {
        let found = visit.walk_randomly(&mut rng, meter, |progress, next, sequence, meter| {
            if progress.done.is_empty() {
                return None;
            }
            let alone = visit.some_completions(next, &visit.store, meter);
            witness(&visit, progress, next, &alone, sequence)
        });
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

/// Compares what iteration `next` does after `progress` with its deltas alone, applied there.
fn witness(
    visit: &Visit,
    progress: &Progress,
    next: usize,
    alone: &Completions,
    sequence: &Completions,
) -> Option<Witness> {
    let deltas = alone
        .stores
        .iter()
        .map(|end| Delta::between(&visit.store, end));
    let coexecution = Completions {
        stores: deltas.map(|delta| delta.apply(&progress.store)).collect(),
        exhaustive: alone.exhaustive,
    };
    let discrepancy = unmatched(sequence, Side::Sequence, &coexecution, Side::Coexecution)
        .or_else(|| unmatched(&coexecution, Side::Coexecution, sequence, Side::Sequence))?;
    let iteration = |&index: &usize| visit.iterations()[index].clone();
    Some(Witness {
        start: visit.program.start.clone(),
        choices: visit.choices.clone(),
        at_loop: visit.store.clone(),
        earlier: progress.done.iter().map(iteration).collect(),
        after_earlier: progress.store.clone(),
        iteration: iteration(&next),
        discrepancy,
    })
}

/// How a result of `ours` differs from all of `theirs`, if it certainly does.
fn unmatched(
    ours: &Completions,
    us: Side,
    theirs: &Completions,
    them: Side,
) -> Option<Discrepancy> {
    if !theirs.exhaustive {
        return None;
    }
    let result = ours.stores.difference(&theirs.stores).next()?;
    let Some(gap) = smallest_gap(&theirs.stores, result) else {
        return Some(Discrepancy::Completes(us));
    };
    let only_ours = gap.created.into_iter().map(|fact| (fact, us));
    let only_theirs = gap.deleted.into_iter().map(|fact| (fact, them));
    // A row that one side lacks explains the facts that mention it, and rows matter more than variables.
    let rank = |(fact, _): &(Fact, Side)| match fact {
        Fact::Live(_) => 0,
        Fact::Field(..) | Fact::Stale(..) => 1,
        Fact::Member(..) => 2,
    };
    let (fact, side) = only_ours.chain(only_theirs).min_by_key(rank)?;
    Some(Discrepancy::Fact(fact, side))
}

fn smallest_gap(from: &BTreeSet<Store>, to: &Store) -> Option<Delta> {
    let gaps = from.iter().map(|store| Delta::between(store, to));
    gaps.min_by_key(|gap| gap.created.len() + gap.deleted.len())
}
