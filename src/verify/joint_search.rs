//! One search for all that is open in an action, which encodes the action once.

use std::time::{Duration, Instant};

use super::goal::GoalContext;
use super::portfolio::REPLAY_STEPS;
use super::search::Finder;
use super::{ActionContext, Loops};
use crate::encode::{Goal, LoopModels, SearchPlan};
use crate::evidence::{Halt, Replayed, Violation};
use crate::interpreter::Budget;
use crate::logic::Logic;
use crate::model::Property;

const EFFORT: u64 = 8_000_000;
/// Violations come cheaply, and to show that there are no more is of no use there.
const EFFORT_PAST_LOOPS: u64 = 400_000;

/// What a search of one size has made of a property.
pub enum Sighting<'a> {
    Violated(Box<Replayed<'a, Violation>>),
    Absent,
    Open,
}

impl<'a> ActionContext<'a> {
    /// Among stores with up to `size` rows of a type.
    pub(super) fn search_jointly(
        &self,
        properties: &[Property],
        loops: &Loops,
        size: u32,
    ) -> Vec<Sighting<'a>> {
        let mut sightings = Vec::from_iter(properties.iter().map(|_| Sighting::Open));
        if properties.is_empty() {
            return sightings;
        }
        let (action, bounds) = (self.action, self.spec.least_bounds().at_least(size));
        let plan = SearchPlan::unrolling(action, loops.plan.loop_models(action), bounds);
        // Larger stores come last, when there is nothing cheaper to hold up.
        let end = match size {
            1 => self.spec.early_deadline(),
            _ => self.spec.deadline(Duration::ZERO),
        };
        match self.sight(properties, plan, (EFFORT, end), &mut sightings) {
            Ok(absent) => absent
                .into_iter()
                .for_each(|at| sightings[at] = Sighting::Absent),
            // Nested loops are what makes it so, and many violations need no iteration.
            Err(Halt::TooLarge) if size == 1 => {
                let found = self.search_past_loops(properties, size);
                for (slot, sighting) in sightings.iter_mut().zip(found) {
                    if matches!(slot, Sighting::Open) {
                        *slot = sighting;
                    }
                }
            }
            Err(halt) => tracing::debug!(action = action.name, size, ?halt, "no joint search"),
        }
        sightings
    }

    /// Among the runs in which no loop has an iteration, so it calls nothing absent.
    pub(super) fn search_past_loops(
        &self,
        properties: &[Property],
        size: u32,
    ) -> Vec<Sighting<'a>> {
        let mut sightings = Vec::from_iter(properties.iter().map(|_| Sighting::Open));
        let bounds = self.spec.least_bounds().at_least(size);
        let plan = SearchPlan::skipping(self.action, LoopModels::default(), bounds);
        let limits = (EFFORT_PAST_LOOPS, self.spec.early_deadline());
        if let Err(halt) = self.sight(properties, plan, limits, &mut sightings) {
            tracing::debug!(action = self.action.name, size, ?halt, "no joint search");
        }
        sightings
    }

    /// Notes the violations that it finds, and gives the properties that the plan has none for.
    fn sight(
        &self,
        properties: &[Property],
        plan: SearchPlan,
        (effort, end): (u64, Instant),
        sightings: &mut [Sighting<'a>],
    ) -> Result<Vec<usize>, Halt> {
        let (model, action) = (self.spec.model, self.action);
        let mut goal = GoalContext::new(self, Goal::Commits, "any");
        goal.solver.deadline = end;
        let budget = Budget {
            steps: REPLAY_STEPS,
            deadline: Some(goal.solver.deadline),
        };
        let (logic, plan) = (Logic::default(), plan.flat(true));
        let encoder = goal.encoder(&logic, &plan).shared();
        let violations = encoder.violations(properties, &self.enforced)?;
        let mut finder = Finder::new(&mut goal, &encoder)?;
        let mut open = Vec::from_iter(0..properties.len());
        while !open.is_empty() {
            finder.require(logic.or(open.iter().map(|&at| violations[at])))?;
            let before = open.len();
            let found = finder.next(effort, |start, advice| {
                for at in open.extract_if(.., |at| advice.values.holds(violations[*at], &[])) {
                    let replay = budget.advised(advice);
                    match Replayed::violation(model, action, start, &properties[at], replay) {
                        Some(run) => sightings[at] = Sighting::Violated(Box::new(run)),
                        None => tracing::debug!(action = action.name, "a model failed replay"),
                    }
                }
            })?;
            match found {
                None => return Ok(open),
                Some(_) if open.len() == before => break,
                Some(_) => {}
            }
        }
        Ok(Vec::new())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encode::Bounds;
    use crate::soundness::{PROVER_WORK, chosen_seeds, generated, within};
    use crate::verify::SpecContext;
    use crate::verify::search::Searched;

    /// Later passes skip a size that it has called empty.
    #[test]
    fn it_misses_no_violation_that_a_search_for_one_check_finds() {
        let mut found = 0;
        for seed in chosen_seeds().unwrap_or(0..25) {
            let (model, options) = (generated(seed), within(PROVER_WORK));
            let spec = SpecContext::new(&model, &options);
            if spec.least_bounds() != Bounds::default() {
                continue;
            }
            for (_, action) in model.actions.iter() {
                let context = ActionContext::new(&spec, action);
                let (properties, loops) = (context.properties().listed, Loops::new(&context));
                for (property, sighting) in
                    (properties.iter()).zip(context.search_jointly(&properties, &loops, 1))
                {
                    found += usize::from(matches!(sighting, Sighting::Violated(_)));
                    if matches!(sighting, Sighting::Absent) {
                        let mut goal =
                            GoalContext::new(&context, Goal::Violates(property.clone()), "");
                        let alone = goal.bounded_search(
                            &loops.plan,
                            Bounds::default().at_least(1),
                            EFFORT,
                            &|_, _| Some(()),
                        );
                        assert!(
                            !matches!(alone, Ok(Searched::Found(()))),
                            "seed {seed}: {property:?}"
                        );
                    }
                }
            }
        }
        assert!(found > 0);
    }
}
