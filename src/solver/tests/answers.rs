use std::process::Command;

use rand::{Rng, SeedableRng};

use super::*;

#[test]
fn reads_constants_and_definitions_in_order() {
    let script = "(declare-const a Bool) (declare-const |b c| Bool) (declare-const free Bool)
        (define-fun either () Bool (or a |b c|)) (assert a) (assert true) (assert (not |b c|)) ; end";
    for tactic in TACTICS {
        let read = ["|b c|", "a", "either", "free"].map(str::to_owned).to_vec();
        let response = solve(&Request {
            read,
            ..request(tactic, script)
        });
        assert_eq!(response.answer, Answer::Sat(vec![false, true, true, false]));
        assert_eq!(solve(&request(tactic, "")).answer, Answer::Sat(vec![]));
        assert_eq!(solve(&pigeons(tactic, 4, 3, false)).answer, Answer::Unsat);
    }
}

#[test]
fn a_group_of_cases_is_refuted_up_to_its_first_possible_one() {
    let read = names("a b c d e");
    let script = declare(&read) + "(assert (not (or a c d e)))";
    let response = solve(&Request {
        read,
        group_sizes: vec![3, 0, 2],
        ..request(Tactic::Cases { conflicts: 10 }, &script)
    });
    let may_hold = vec![false, true, true, false, false];
    assert_eq!(response.answer, Answer::Sat(may_hold));
}

#[test]
fn only_the_quantified_tactics_decide_quantifiers() {
    let answer = |tactic| solve(&request(tactic, SYLLOGISM)).answer;
    assert_eq!(answer(Tactic::Quantified), Answer::Unsat);
    assert_eq!(answer(Tactic::Shallow), Answer::Unsat);
    assert!(matches!(answer(Tactic::Propositional), Answer::Unknown(_)));
}

#[test]
fn a_malformed_request_is_an_error() {
    for tactic in TACTICS {
        let script = |text| request(tactic, text);
        let fine = || script("(declare-const n Int) (assert false)");
        for malformed in [
            script("(assert missing)"),
            script("(assert false) (assert (and true"),
            script("(assert false) (declare-const a Missing)"),
            script("(assert 1)"),
            script("(assert true)\0"),
            Request {
                assertions: 1,
                ..script("(asert false)")
            },
            Request {
                assertions: 0,
                ..fine()
            },
            Request {
                read: names("missing"),
                ..fine()
            },
            Request {
                minimise: vec![names("n")],
                ..fine()
            },
        ] {
            let answer = solve(&malformed).answer;
            assert!(
                matches!(answer, Answer::Unknown(Stop::Error(_))),
                "{malformed:?}: {answer:?}"
            );
        }
    }
}

#[test]
fn minimising_agrees_with_enumeration() {
    const SIZE: usize = 10;
    let constants: Vec<_> = (0..SIZE).map(|index| format!("x{index}")).collect();
    let mut random = rand_pcg::Pcg32::seed_from_u64(1);
    for round in 0..120 {
        let mut literal = || (random.random_range(0..SIZE), random.random_bool(0.7));
        let clauses: Vec<_> = (0..10 + round / 2)
            .map(|_| [literal(), literal(), literal()])
            .collect();
        let mut script = declare(&constants);
        for clause in &clauses {
            let literals = clause.map(|(index, value)| format!("(= x{index} {value})"));
            script += &format!("(assert (or {}))", literals.join(" "));
        }
        let holds = |values: &[bool]| {
            clauses
                .iter()
                .all(|clause| clause.iter().any(|&(index, value)| values[index] == value))
        };
        let count = |values: &[bool]| values.iter().filter(|&&value| value).count();
        let cost = |values: &[bool]| (count(&values[..4]), count(&values[4..]));
        let least = (0..1 << SIZE)
            .map(|bits| std::array::from_fn::<_, SIZE, _>(|index| bits >> index & 1 == 1))
            .filter(|values| holds(values))
            .map(|values| cost(&values))
            .min();

        let response = solve(&Request {
            read: constants.clone(),
            minimise: vec![constants[..4].to_vec(), vec![], constants[4..].to_vec()],
            ..request(TACTICS[round % 3], &script)
        });
        match response.answer {
            Answer::Sat(values) => assert_eq!((holds(&values), Some(cost(&values))), (true, least)),
            answer => assert_eq!((answer, least), (Answer::Unsat, None)),
        }
    }
}

#[test]
fn responses_repeat_in_any_order_on_any_thread() {
    let mut requests = TACTICS.map(|tactic| pigeons(tactic, 6, 5, true)).to_vec();
    for tactic in [Tactic::Quantified, Tactic::Shallow] {
        requests.push(Request {
            effort: 30_000,
            ..request(tactic, ENDLESS)
        });
    }
    let outcome = |request| {
        let response = solve(request);
        (response.answer, response.resources)
    };
    let expected: Vec<_> = requests.iter().map(outcome).collect();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                for (request, expected) in requests.iter().zip(&expected).rev() {
                    assert_eq!(&outcome(request), expected);
                }
            });
        }
    });
}

#[test]
fn the_seed_and_the_tactic_reach_z3() {
    for tactic in TACTICS {
        let spent = |seed| {
            solve(&Request {
                seed,
                ..pigeons(tactic, 7, 6, false)
            })
            .resources
        };
        assert!((1..4).any(|seed| spent(seed) != spent(0)), "{tactic:?}");
    }
    let spent = |tactic| solve(&request(tactic, SYLLOGISM)).resources;
    assert_ne!(spent(Tactic::Quantified), spent(Tactic::Shallow));
}

#[test]
fn the_z3_program_agrees_on_standalone_files() {
    let program = option_env!("COEXEC_Z3_PROGRAM").unwrap_or("z3");
    let Ok(banner) = Command::new(program).arg("--version").output() else {
        assert_eq!(program, "z3", "the build's own `z3` must run");
        return eprintln!("skipped: there is no `z3` program");
    };
    if program != "z3" {
        assert!(String::from_utf8_lossy(&banner.stdout).contains(&version()));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    for tactic in TACTICS {
        for (request, expected) in [
            (pigeons(tactic, 4, 4, false), "sat"),
            (pigeons(tactic, 4, 3, false), "unsat"),
            (
                Request {
                    effort: 50_000,
                    ..pigeons(tactic, 14, 13, false)
                },
                "unknown",
            ),
        ] {
            std::fs::write(&file, request.standalone()).unwrap();
            let output = Command::new(program).arg(file.path()).output().unwrap();
            assert_eq!(
                String::from_utf8_lossy(&output.stdout).trim(),
                expected,
                "{tactic:?}"
            );
        }
    }
}
