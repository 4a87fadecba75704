//! Shortening conditions, held against their truth tables.

use std::collections::BTreeSet;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::abridge::stating_rows;
use super::factor::factor;
use super::loosen::is_unknown;
use super::private::eliminate;
use super::sites::Sites;
use super::step::{Step, StepKind};
use super::weaken::weaken;
use crate::import::ruby::{Line, sym};
use crate::import::trace::truth_tables::tests::holds;
use crate::import::trace::{Op, Site, Sort, Tables, Term, Trace};

fn steps(guards: impl IntoIterator<Item = Vec<Term>>) -> Vec<Step> {
    let step = |(guard, position)| Step {
        guard,
        position,
        site: Site {
            line: Line::default(),
            method: sym(""),
        },
        kind: StepKind::Begin,
        facts: Vec::new(),
    };
    guards.into_iter().zip(0..).map(step).collect()
}

fn unknowns(trace: &Trace, steps: &[Step]) -> Vec<Term> {
    let mentioned = Sites::of(trace, steps).mentions.into_keys();
    mentioned.filter(|&it| is_unknown(trace, it)).collect()
}

/// For each way in which the facts can come out, each set of steps that some run takes.
fn runs(trace: &Trace, steps: &[Step], facts: &[Term]) -> BTreeSet<(usize, Vec<u32>)> {
    let atoms = [facts, &unknowns(trace, steps)].concat();
    let run = |row: usize| {
        let is_taken = |step: &&Step| step.guard.iter().all(|&it| holds(trace, it, &atoms, row));
        let taken = steps.iter().filter(is_taken).map(|step| step.position);
        (row % (1 << facts.len()), taken.collect())
    };
    (0..1 << atoms.len()).map(run).collect()
}

/// Each part is used once or twice, so that some unknowns are private and some are not.
fn conditions(trace: &mut Trace, atoms: &[Term], random: &mut Pcg64Mcg) -> Vec<Term> {
    let mut open = atoms.to_vec();
    while open.len() > 5 {
        let [a, b] = [(); 2].map(|()| {
            let at = random.random_range(0..open.len());
            let part = if random.random_bool(0.25) {
                open[at]
            } else {
                open.swap_remove(at)
            };
            part.negated_if(random.random())
        });
        open.push(trace.and(a, b));
    }
    open
}

#[test]
fn fewer_unknowns_lose_no_run() {
    let (mut shortened, mut loosened) = (0, 0);
    for seed in 0..400 {
        let (mut random, mut trace) =
            (Pcg64Mcg::seed_from_u64(seed), Trace::new(Tables::default()));
        let facts = [(); 2].map(|()| trace.input(Sort::Bool));
        let atoms = [&facts[..], &[(); 8].map(|()| trace.unknown(Sort::Bool))].concat();
        let parts = conditions(&mut trace, &atoms, &mut random);
        let mut steps = steps((0..3).map(|_| {
            let some = Vec::from_iter(parts.iter().filter(|_| random.random_bool(0.6)));
            some.iter()
                .map(|it| it.negated_if(random.random_bool(0.15)))
                .collect()
        }));
        let (before, count) = (runs(&trace, &steps, &facts), unknowns(&trace, &steps).len());
        eliminate(&mut trace, &mut steps);
        let after = runs(&trace, &steps, &facts);
        assert!(after.is_superset(&before), "seed {seed}");
        shortened += usize::from(unknowns(&trace, &steps).len() < count);
        loosened += usize::from(after != before);
    }
    assert!(shortened > 250 && loosened < 40, "{shortened} {loosened}");
}

#[test]
fn unknowns_that_are_always_found_together_are_one() {
    let mut trace = Trace::new(Tables::default());
    let fact = trace.input(Sort::Bool);
    let [a, b, c, d] = [(); 4].map(|()| trace.unknown(Sort::Bool));
    let either = trace.or(fact, c);
    let mut steps = steps([vec![a, !b, either], vec![a, !b, either, d]]);
    let before = runs(&trace, &steps, &[fact]);
    eliminate(&mut trace, &mut steps);
    assert_eq!(runs(&trace, &steps, &[fact]), before);
    assert_eq!(unknowns(&trace, &steps).len(), 2);
}

#[test]
fn naming_what_conditions_share_changes_none() {
    for seed in 0..20 {
        let (mut random, mut trace) =
            (Pcg64Mcg::seed_from_u64(seed), Trace::new(Tables::default()));
        let facts = [(); 9].map(|()| trace.input(Sort::Bool));
        let mut some = || Vec::from_iter(facts.into_iter().filter(|_| random.random_bool(0.6)));
        let mut steps = steps((0..40).map(|_| [some(), vec![!trace.all(&some())]].concat()));
        let length = |steps: &[Step]| steps.iter().map(|it| it.guard.len()).sum::<usize>();
        let (before, long) = (runs(&trace, &steps, &facts), length(&steps));
        factor(&mut trace, &mut steps);
        assert_eq!(runs(&trace, &steps, &facts), before, "seed {seed}");
        assert!(length(&steps) < long, "seed {seed}");
    }
}

#[test]
fn a_guard_that_states_its_rows_means_the_same() {
    let mut stated = 0;
    for seed in 0..300 {
        let (mut random, mut trace) =
            (Pcg64Mcg::seed_from_u64(seed), Trace::new(Tables::default()));
        let rows = trace.input(Sort::Value);
        let found = trace.some(rows);
        let atoms = [&[found][..], &[(); 8].map(|()| trace.input(Sort::Bool))].concat();
        let parts = conditions(&mut trace, &atoms, &mut random);
        // Together these need the row, though no one of them does.
        let (a, b) = (parts[0], parts[1]);
        let clauses = [vec![found, a], vec![!a, b], vec![found, !a, !b]];
        let some = clauses.iter().filter(|_| random.random_bool(0.8));
        let some = Vec::from_iter(some.map(|it| trace.either(it)));
        let guard = trace.all(&some);
        let longer = stating_rows(&mut trace, guard, vec![rows]);
        for row in 0..1 << atoms.len() {
            let [before, after] = [guard, longer].map(|it| holds(&trace, it, &atoms, row));
            assert_eq!(before, after, "seed {seed}");
        }
        let [before, after] = [guard, longer].map(|it| trace.conjuncts(it).contains(&found));
        stated += usize::from(after && !before);
    }
    assert!(stated > 50, "{stated}");
}

#[test]
fn an_unknown_that_a_query_reads_is_still_required() {
    let mut trace = Trace::new(Tables::default());
    let [is_blank, is_allowed] = [(); 2].map(|()| trace.unknown(Sort::Bool));
    let is_taken = trace.node(Op::Filled, Sort::Bool, &[is_blank]);
    let mut steps = steps([vec![], vec![], vec![]]);
    for (step, condition) in steps.iter_mut().zip([is_allowed, !is_blank, !is_taken]) {
        let is_void = true;
        step.kind = StepKind::Require { condition, is_void };
    }
    weaken(&mut trace, &mut steps);
    let required = Vec::from_iter(steps.iter().flat_map(Step::operands));
    assert_eq!(required, [Term::TRUE, !is_blank, !is_taken]);
}
