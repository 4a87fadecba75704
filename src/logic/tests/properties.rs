//! Seeded random formulas mean the same along every route.

use std::time::{Duration, Instant};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use super::naive::{Generator, Structure, VARS, Vocabulary};
use super::reader::satisfies;
use crate::logic::{Grounding, Style};
use crate::solver::{Answer, Incremental, Limits, Purpose, Request, Solver, Tactic, Z3};

const SEEDS: u64 = 3000;

fn setting(seed: u64) -> (Generator, Vocabulary, Structure) {
    let mut rng = Pcg32::seed_from_u64(seed);
    let sizes = [rng.random_range(2..=3), rng.random_range(1..=3)];
    (
        Generator {
            rng,
            earlier: Vec::new(),
        },
        Vocabulary::new(),
        Structure { seed, sizes },
    )
}

fn grounding<'a>(vocabulary: &'a Vocabulary, structure: &'a Structure) -> Grounding<'a> {
    let size = |sort| structure.sizes[usize::from(sort == vocabulary.sorts[1])];
    Grounding::new(&vocabulary.logic, size, usize::MAX)
}

fn solution(grounding: &Grounding, structure: &Structure) -> Vec<bool> {
    grounding
        .atoms()
        .iter()
        .map(|name| structure.atom(name))
        .collect()
}

#[test]
fn simplified_and_printed_formulas_keep_their_meaning() {
    for seed in 0..SEEDS {
        let (mut generator, vocabulary, mut structure) = setting(seed);
        let tree = generator.formula();
        let script = vocabulary
            .logic
            .smtlib(&[vocabulary.prop(&tree)], Style::Inlined);
        for _ in 0..4 {
            structure.seed = generator.rng.random();
            let expected = structure.holds(&tree, structure.constants());
            assert_eq!(satisfies(&structure, &script), expected, "seed {seed}");
        }
    }
}

#[test]
fn grounded_formulas_keep_their_meaning() {
    for seed in 0..SEEDS {
        let (mut generator, vocabulary, structure) = setting(seed);
        let tree = generator.formula();
        let prop = vocabulary.prop(&tree);
        let mut grounding = grounding(&vocabulary, &structure);
        grounding.assert(prop).unwrap();
        let expected = structure.holds(&tree, structure.constants());
        assert_eq!(
            satisfies(&structure, &grounding.script()),
            expected,
            "seed {seed}"
        );
        let interpretation = grounding.interpretation(&solution(&grounding, &structure));
        assert_eq!(interpretation.holds(prop, &[]), expected, "seed {seed}");
    }
}

#[test]
fn an_interpretation_reads_later_formulas_under_any_bindings() {
    for seed in 0..SEEDS / 4 {
        let (mut generator, vocabulary, structure) = setting(seed);
        let mut grounding = grounding(&vocabulary, &structure);
        for prop in vocabulary.every_symbol() {
            grounding.assert(prop).unwrap();
        }
        let interpretation = grounding.interpretation(&solution(&grounding, &structure));
        let (tree, term) = (generator.formula(), generator.term(0));
        for _ in 0..8 {
            let (mut env, mut bindings) = (structure.constants(), Vec::new());
            for (var, sort) in VARS.into_iter().enumerate() {
                if generator.rng.random() {
                    env[var] = generator.rng.random_range(0..structure.sizes[sort]);
                    bindings.push((vocabulary.vars[var], env[var]));
                }
            }
            let holds = interpretation.holds(vocabulary.prop(&tree), &bindings);
            assert_eq!(holds, structure.holds(&tree, env), "seed {seed}");
            let value = interpretation.value(vocabulary.term(&term), &bindings);
            assert_eq!(value, structure.value(&term, env), "seed {seed}");
        }
    }
}

#[test]
fn exclusion_blocks_just_the_solutions_that_agree() {
    let logic = crate::logic::Logic::default();
    let sort = logic.sort("A");
    let (p, q) = (logic.predicate("p", &[]), logic.predicate("q", &[]));
    let c = logic.function("c", &[], sort);
    let differs = logic.not(logic.eq(logic.apply(c, &[]), logic.term(logic.var(sort))));
    let claim = logic.or([logic.holds(p, &[]), logic.holds(q, &[]), differs]);
    let structures: Vec<_> = (0..40)
        .map(|seed| Structure {
            seed,
            sizes: [3, 1],
        })
        .collect();
    let meaning = |s: &Structure| (s.entry("p$1", &[], None), s.entry("c$1", &[], Some(0)));
    for excluded in &structures {
        let mut grounding = Grounding::new(&logic, |_| 3, 1000);
        grounding.assert(claim).unwrap();
        assert_eq!(grounding.atoms_of(&[p]), ["p$1"]);
        let before = grounding.script();
        grounding.exclude(&solution(&grounding, excluded), &[p], &[c]);
        for other in &structures {
            let expected = satisfies(other, &before) && meaning(other) != meaning(excluded);
            assert_eq!(satisfies(other, &grounding.script()), expected);
        }
    }
}

#[test]
fn witnesses_can_be_chosen_just_where_a_formula_holds() {
    let mut with_witnesses = 0;
    for seed in 0..SEEDS / 6 {
        let (mut generator, vocabulary, structure) = setting(seed);
        let tree = generator.formula();
        let named = vocabulary.logic.name_witnesses(&[vocabulary.prop(&tree)]);
        let mut grounding = grounding(&vocabulary, &structure);
        grounding.assert(named[0]).unwrap();
        let (free, given): (Vec<_>, Vec<_>) =
            (grounding.atoms().into_iter()).partition(|name| name.starts_with("witness"));
        with_witnesses += usize::from(!free.is_empty());
        let script = grounding.script();
        let facts =
            (given.iter()).map(|name| format!("(assert (= {name} {}))", structure.atom(name)));
        let response = Z3.solve(&Request {
            purpose: Purpose::Search,
            script: script.text + &facts.collect::<String>(),
            assertions: script.assertions + given.len(),
            tactic: Tactic::Propositional,
            effort: u64::MAX,
            seed: 0,
            deadline: Instant::now() + Duration::from_secs(600),
            read: Vec::new(),
            group_sizes: Vec::new(),
            minimise: Vec::new(),
        });
        let expected = match structure.holds(&tree, structure.constants()) {
            true => Answer::Sat(Vec::new()),
            false => Answer::Unsat,
        };
        assert_eq!(response.answer, expected, "seed {seed}");
    }
    assert!(with_witnesses > 20, "{with_witnesses}");
}

#[test]
fn the_incremental_solver_agrees_with_z3_and_leaves_no_fact_to_spare() {
    let limits = Limits {
        effort: u64::MAX,
        seed: 0,
        deadline: Instant::now() + Duration::from_secs(3600),
    };
    let is_satisfiable = |grounding: &Grounding, facts: &[String]| {
        let mut script = grounding.script();
        script.text += &format!("(assert (and true {}))", facts.join(" "));
        script.assertions += 1;
        let request = Request::new(script, Purpose::Search, Tactic::Propositional, limits);
        Z3.solve(&request).answer != Answer::Unsat
    };
    let (mut refuted, mut thinned) = (0, 0);
    for seed in 0..SEEDS / 30 {
        let (mut generator, vocabulary, structure) = setting(seed);
        let (mut grounding, mut solver) =
            (grounding(&vocabulary, &structure), Incremental::default());
        for _ in 0..3 {
            grounding
                .assert(vocabulary.prop(&generator.formula()))
                .unwrap();
            let fewest = [vocabulary.predicates.to_vec()];
            let Answer::Sat(values) = solver.solve(&grounding, &fewest, limits).answer else {
                assert!(!is_satisfiable(&grounding, &[]), "seed {seed}");
                refuted += 1;
                break;
            };
            let mut atoms = Vec::from_iter(grounding.atoms().into_iter().zip(values));
            let model = atoms
                .iter()
                .map(|(name, value)| format!("(= {name} {value})"));
            assert!(
                is_satisfiable(&grounding, &Vec::from_iter(model)),
                "seed {seed}"
            );
            atoms.retain(|it| grounding.atoms_of(&fewest[0]).contains(&it.0));
            let denied = |wanted| {
                let chosen = atoms.iter().filter(|it| it.1 == wanted);
                Vec::from_iter(chosen.map(|it| format!("(not {})", it.0)))
            };
            let mut fewer = denied(false);
            fewer.push(format!("(or false {})", denied(true).join(" ")));
            assert!(!is_satisfiable(&grounding, &fewer), "seed {seed}");
            thinned += denied(true).len();
        }
    }
    assert!(refuted > 5 && thinned > 50, "{refuted} {thinned}");
}
