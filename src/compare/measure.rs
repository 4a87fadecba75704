//! Measures each model of a loop on the same checks, one run at a time so that timings are fair.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Once;
use std::time::Instant;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use crate::findings::{Answer, ComparedCheck, Effort, LoopVerdict, Measurement};
use crate::model::{
    Action, Failure, Model, Property, Relation, Stmt, StmtId, StmtKind, loops, statements,
};
use crate::source::{Diagnostics, on_deep_stack};
use crate::verify::{ActionContext, Approach, Cost, Loops, Options, SpecContext};

/// Runs each model `repeat` times, and unrolls to each size up to `unroll`.
pub fn compare(
    model: &Model,
    options: &Options,
    repeat: u32,
    unroll: u32,
) -> Result<Vec<ComparedCheck>, Diagnostics> {
    on_deep_stack(model.path(), || {
        let spec = SpecContext::new(model, options).without_memo();
        spec.check_rules()?;
        let actions = model.actions.iter().map(|(_, action)| action);
        let looping = actions.filter(|it| options.selects_action(it) && !it.loops().is_empty());
        let benches = Vec::from_iter(looping.map(|it| Bench::new(&spec, it, repeat, unroll)));
        let checks = (benches.iter())
            .flat_map(|bench| bench.properties().into_iter().map(move |it| (bench, it)));
        let mut checks = Vec::from_iter(checks.enumerate());
        if options.sample.is_some() {
            checks.shuffle(&mut Pcg64Mcg::seed_from_u64(options.seed.into()));
        }
        let (started, mut rows) = (Instant::now(), BTreeMap::new());
        for (rank, (bench, property)) in checks {
            if !rows.is_empty() && options.sample.is_some_and(|it| started.elapsed() >= it) {
                break;
            }
            rows.extend(bench.row(&property).map(|row| (rank, row)));
        }
        spec.check_emitted()?;
        Ok(rows.into_values().collect())
    })
}

/// One action, whose loops are decided once a check needs them.
struct Bench<'a> {
    context: ActionContext<'a>,
    loops: OnceCell<Option<Loops<'a>>>,
    repeat: u32,
    unroll: u32,
}

impl<'a> Bench<'a> {
    fn new(spec: &'a SpecContext, action: &'a Action, repeat: u32, unroll: u32) -> Self {
        Self {
            context: ActionContext::new(spec, action),
            loops: OnceCell::new(),
            repeat: repeat.max(1),
            unroll,
        }
    }

    fn properties(&self) -> Vec<Property> {
        let mut properties = self.context.properties().listed;
        properties.retain(|each| self.context.affects(each));
        properties
    }

    fn loops(&self) -> Option<&Loops<'a>> {
        static WARM_UP: Once = Once::new();
        let ActionContext { spec, action, .. } = self.context;
        let decide = || ActionContext::new(spec, action).decide_loops();
        let measure = || {
            // Z3's first queries are slow, so they are not measured.
            WARM_UP.call_once(|| drop(decide()));
            let covers = (0..self.repeat).map(|_| decide()).collect();
            median(covers, |loops| loops.cost(|_| true).time.as_secs_f64())
        };
        self.loops.get_or_init(measure).as_ref()
    }

    fn turns_on_a_loop(&self, property: &Property) -> bool {
        match Answer::from(&self.context.verdict_without_loops(property)) {
            Answer::Proved => false,
            // The fault may be just that the loop has no iteration.
            Answer::Violated => self.context.outline().is_fed_by_a_loop(property),
            Answer::Unknown => true,
        }
    }

    /// `None` if no loop can change its verdict.
    fn row(&self, property: &Property) -> Option<ComparedCheck> {
        let (model, action) = (self.context.spec.model, self.context.action);
        let relevant = relevant_loops(model, action, property);
        if relevant.is_empty() || !self.turns_on_a_loop(property) {
            return None;
        }
        let loops = self.loops()?;
        let mut answers = Vec::new();
        let mut measure = |approach: Approach| {
            let runs: Vec<_> = (0..self.repeat)
                .map(|_| self.run(property, approach, loops, &relevant))
                .collect();
            answers.extend(runs.iter().map(|(run, _)| (approach, run.verdict)));
            median(runs, |(run, _)| run.effort.seconds)
        };
        // `auto` goes first, so that neither of the two rivals pays for a cold start.
        let (auto, _) = measure(Approach::Auto)?;
        let (coexecution, cover) = measure(Approach::Coexecution)?;
        let (sequential, _) = measure(Approach::Sequential)?;
        let unroll = (1..=self.unroll)
            .map(|size| Some(measure(Approach::Unroll(size))?.0))
            .collect::<Option<_>>()?;
        Some(ComparedCheck {
            action: action.name.clone(),
            property: model.property_name(action, property),
            // Rows are grouped by their spec.
            location: model.sources.origin(action.span).written().clone(),
            interfering: (relevant.iter())
                .any(|&id| matches!(loops.verdict(id), Some(LoopVerdict::Interfering { .. }))),
            coexecution,
            cover: effort(cover),
            sequential,
            auto,
            unroll,
            contradiction: contradiction(&answers),
        })
    }

    /// With the cost of the covers that it needs.
    fn run(
        &self,
        property: &Property,
        approach: Approach,
        loops: &Loops,
        relevant: &BTreeSet<StmtId>,
    ) -> (Measurement, Cost) {
        let ActionContext { spec, action, .. } = self.context;
        // A context remembers candidate loop invariants, which would favour later runs.
        let context = ActionContext::new(spec, action);
        let started = Instant::now();
        let (check, work) = context.check(property, loops, approach);
        let needed = work.loops.as_ref().unwrap_or(relevant);
        let cover = match approach {
            Approach::Auto | Approach::Coexecution => {
                loops.cost(|id| relevant.contains(&id) && needed.contains(&id))
            }
            Approach::Sequential | Approach::Unroll(_) => Cost::default(),
        };
        let verdict = Answer::from(&check.verdict);
        let measurement = Measurement {
            verdict,
            effort: effort(work.cost + cover),
            timed_out: verdict == Answer::Unknown && started.elapsed() >= spec.options.timeout,
        };
        (measurement, cover)
    }
}

/// The loops in each top-level statement that can stop the run, or writes something that the
/// property or a later statement reads.
fn relevant_loops(model: &Model, action: &Action, property: &Property) -> BTreeSet<StmtId> {
    let read = reads_of(model, action, property);
    let matters = |&(index, stmt): &(usize, &Stmt)| {
        let block = std::slice::from_ref(stmt);
        let inside = statements(block);
        let has = |test: fn(&StmtKind) -> bool| inside.iter().any(|stmt| test(&stmt.kind));
        let can_stop = has(|kind| {
            matches!(
                kind,
                StmtKind::Require(_)
                    | StmtKind::Assert(_)
                    | StmtKind::PickOne(..)
                    | StmtKind::Raise(_)
                    | StmtKind::Commit(_)
                    | StmtKind::Cutoff
            )
        });
        let is_read = || {
            let written = model.footprint(action, block).writes;
            let read_later = model.footprint(action, &action.body[index + 1..]).reads;
            !written.is_disjoint(&read) || !written.is_disjoint(&read_later)
        };
        has(|kind| matches!(kind, StmtKind::For(_))) && (can_stop || is_read())
    };
    let relevant = action.body.iter().enumerate().filter(matters);
    let inside = relevant.flat_map(|(_, stmt)| loops(std::slice::from_ref(stmt)));
    inside.map(|(stmt, _)| stmt.id).collect()
}

fn reads_of(model: &Model, action: &Action, property: &Property) -> BTreeSet<Relation> {
    match property {
        Property::Invariant(id) | Property::Avoids(Failure::Constraint(id)) => {
            model.reads(None, &model.rules[*id].claim.formula)
        }
        Property::Ensures(index) => model.reads(Some(action), &action.ensures[*index].formula),
        // These are judged by a statement.
        Property::Avoids(Failure::Assert(_) | Failure::Restrict(_)) => {
            model.footprint(action, &action.body).reads
        }
    }
}

/// The middle run, or the slower of the two, so that its verdict and its costs belong together.
fn median<T>(mut runs: Vec<T>, seconds: impl Fn(&T) -> f64) -> Option<T> {
    runs.sort_by(|a, b| seconds(a).total_cmp(&seconds(b)));
    let middle = runs.len() / 2;
    runs.into_iter().nth(middle)
}

fn effort(cost: Cost) -> Effort {
    Effort {
        seconds: cost.time.as_secs_f64(),
        resources: cost.resources,
    }
}

/// Names a run that proved the check and one that refuted it, if there are both.
fn contradiction(answers: &[(Approach, Answer)]) -> Option<String> {
    let model_that_says = |wanted: Answer| {
        let (approach, _) = answers.iter().find(|(_, answer)| *answer == wanted)?;
        Some(match approach {
            Approach::Auto => "auto".to_owned(),
            Approach::Coexecution => "coexecution".to_owned(),
            Approach::Sequential => "sequential".to_owned(),
            Approach::Unroll(size) => format!("unroll --unroll {size}"),
        })
    };
    Some(format!(
        "`--model {}` proves it, but `--model {}` has a replayed counterexample",
        model_that_says(Answer::Proved)?,
        model_that_says(Answer::Violated)?
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_proof_beside_a_violation_is_a_contradiction() {
        let all = [Answer::Proved, Answer::Violated, Answer::Unknown];
        for (a, b) in all.into_iter().flat_map(|a| all.map(|b| (a, b))) {
            let found = contradiction(&[(Approach::Coexecution, a), (Approach::Sequential, b)]);
            let clash = a != b && ![a, b].contains(&Answer::Unknown);
            assert_eq!(found.is_some(), clash, "{a:?} and {b:?}");
        }
        let answers = [
            (Approach::Coexecution, Answer::Unknown),
            (Approach::Sequential, Answer::Proved),
            (Approach::Unroll(1), Answer::Unknown),
            (Approach::Unroll(2), Answer::Violated),
        ];
        assert_eq!(
            contradiction(&answers).unwrap(),
            "`--model sequential` proves it, but `--model unroll --unroll 2` has a replayed \
             counterexample"
        );
    }

    #[test]
    fn the_median_is_a_real_run() {
        let of = |runs: &[f64]| median(runs.to_vec(), |&run| run);
        assert_eq!(of(&[9.0, 1.0, 2.0]), Some(2.0));
        assert_eq!(of(&[4.0, 1.0]), Some(4.0));
        assert_eq!(of(&[]), None);
    }
}
