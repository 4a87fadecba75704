//! Searches the runs from one start for a moment at which a loop invariant is false.

use super::explore::{Strategy, search, seeded};
use super::machine::Program;
use super::visit::{Completions, Progress, Visit};
use super::{Atom, Budget, Search, Start, Store};
use crate::model::{Action, Formula, Model, StmtId};

/// A store, on entry to the loop or after one of its iterations, in which `hint` is false.
pub fn find_broken_hint(
    model: &Model,
    action: &Action,
    start: &Start,
    target: StmtId,
    hint: &Formula,
    budget: Budget,
) -> Search<Store> {
    let program = Program::new(model, action, start);
    search(&program, budget.into(), |mut explorer, meter| {
        let mut rng = seeded();
        while let Some(visit) = Visit::next(&mut explorer, target, meter)? {
            let holds = |store: &Store, visited: &[Atom]| {
                let evaluator = program.evaluator(store);
                evaluator.within_loop(&visit.store, visited).holds(hint)
            };
            if !holds(&visit.store, &[]) {
                return Ok(Some(visit.store));
            }
            let breaks = |progress: &Progress, next: usize, after: &Completions| {
                let done = progress.done.iter().chain([&next]);
                let visited: Vec<Atom> = done
                    .map(|&i| visit.iterations()[i].member.clone())
                    .collect();
                after
                    .stores
                    .iter()
                    .find(|store| !holds(store, &visited))
                    .cloned()
            };
            let found = match explorer.strategy() {
                Strategy::Exhaustive => visit.walk_all(usize::MAX, meter, breaks)?,
                Strategy::Random => {
                    visit.walk_randomly(&mut rng, meter, |progress, next, after, _| {
                        breaks(progress, next, after)
                    })
                }
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    })
}
