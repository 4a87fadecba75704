use std::process::Command;
use std::sync::{Mutex, mpsc};

use super::*;
use crate::solver::supervisor::{Control, MEMORY_CEILING};

fn soon() -> Instant {
    Instant::now() + Duration::from_millis(50)
}

/// Reruns the calling test alone in a new process, where this returns true.
fn in_own_process() -> bool {
    const MARK: &str = "COEXEC_TEST_IN_OWN_PROCESS";
    if std::env::var_os(MARK).is_some() {
        return true;
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap()]);
    let output = command.env(MARK, "1").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"));
    false
}

#[test]
fn effort_runs_out() {
    for tactic in TACTICS {
        for effort in [0, 1, 300, 50_000] {
            let response = solve(&Request {
                effort,
                ..pigeons(tactic, 14, 13, false)
            });
            assert_eq!(response.answer, Answer::Unknown(Stop::Effort), "{tactic:?}");
            assert!(response.resources >= effort);
        }
    }
}

#[test]
fn minimising_keeps_its_best_when_effort_runs_out() {
    for tactic in TACTICS {
        let response = solve(&Request {
            effort: 300_000,
            ..pigeons(tactic, 14, 13, true)
        });
        assert!(matches!(response.answer, Answer::Sat(_)), "{response:?}");
        assert!(
            (300_000..600_000).contains(&response.resources),
            "{response:?}"
        );
    }
}

#[test]
fn no_effort_gives_a_wrong_answer_or_an_error() {
    for tactic in TACTICS {
        let satisfiable = pigeons(tactic, 4, 3, true);
        let needed = solve(&satisfiable).resources;
        for effort in (1..needed).step_by(needed as usize / 40) {
            let answer = solve(&Request {
                effort,
                ..satisfiable.clone()
            })
            .answer;
            assert!(
                matches!(answer, Answer::Sat(_) | Answer::Unknown(Stop::Effort)),
                "{tactic:?} at {effort}: {answer:?}"
            );
        }
    }
}

#[test]
fn the_deadline_stops_z3() {
    for tactic in TACTICS {
        let hard = pigeons(tactic, 20, 19, false);
        for deadline in [Instant::now(), soon()] {
            let answer = solve(&Request {
                deadline,
                ..hard.clone()
            })
            .answer;
            assert_eq!(answer, Answer::Unknown(Stop::Deadline));
        }
        assert_eq!(
            solve(&request(tactic, "(assert false)")).answer,
            Answer::Unsat
        );
    }
}

#[test]
fn a_job_that_ignores_interrupts_is_abandoned() {
    let (_release, blocked) = mpsc::channel::<()>();
    let blocked = Mutex::new(blocked);
    let outcome = supervisor::run(soon(), MEMORY_CEILING, move |_| {
        blocked.lock().unwrap().recv()
    });
    assert_eq!(outcome, Err(Stop::Deadline));
    assert_eq!(supervisor::run(far_off(), MEMORY_CEILING, |_| 7), Ok(7));
}

#[test]
fn a_job_that_panics_is_an_error() {
    let outcome: Result<(), _> =
        supervisor::run(far_off(), MEMORY_CEILING, |_| panic!("on purpose"));
    assert!(matches!(outcome, Err(Stop::Error(_))));
}

#[test]
fn the_process_exits_cleanly_while_an_abandoned_z3_runs() {
    if in_own_process() {
        let outcome: Result<(), _> = supervisor::run(soon(), MEMORY_CEILING, |_| {
            let endless = Request {
                effort: 200_000,
                ..request(Tactic::Quantified, ENDLESS)
            };
            // The supervisor can't interrupt contexts that it doesn't know of.
            loop {
                z3::with_z3_config(&z3::Config::new(), || {
                    search::decide(&endless, &Control::default())
                });
            }
        });
        assert_eq!(outcome, Err(Stop::Deadline));
    }
}

#[test]
fn the_memory_ceiling_stops_z3() {
    if in_own_process() {
        let answer = solve_within(&pigeons(Tactic::Quantified, 20, 19, false), 1 << 20).answer;
        assert_eq!(answer, Answer::Unknown(Stop::Memory));
        assert_eq!(
            solve(&request(Tactic::Quantified, SYLLOGISM)).answer,
            Answer::Unsat
        );
    }
}

#[test]
fn a_refused_allocation_is_no_abort() {
    if in_own_process() {
        let easy = request(Tactic::Quantified, SYLLOGISM);
        // Only a long run gets near the ceiling, and by then its threads are kept.
        for _ in 0..=crate::solver::workers::SHORT_LIVED {
            assert_eq!(solve(&easy).answer, Answer::Unsat);
        }
        z3::set_global_param("memory_max_size", "80");
        let huge = "(declare-const a (_ BitVec 1024)) (declare-const b (_ BitVec 1024))
            (assert (= (bvmul a b) (bvudiv b a)))";
        let answer = solve(&request(Tactic::Quantified, huge)).answer;
        assert_eq!(answer, Answer::Unknown(Stop::Memory));
        assert_eq!(solve(&easy).answer, Answer::Unsat);
    }
}

#[test]
fn deep_terms_do_not_overflow_the_stack() {
    let depth = 20_000;
    let term = format!("{}a{}", "(and a (or b ".repeat(depth), "))".repeat(depth));
    let script = format!("{}(assert {term}) (assert (not a))", declare(&names("a b")));
    for tactic in TACTICS {
        assert_eq!(solve(&request(tactic, &script)).answer, Answer::Unsat);
    }
}

#[test]
#[ignore = "a measurement: cargo test --lib fixed_cost -- --ignored --nocapture"]
fn fixed_cost_of_a_request() {
    const REQUESTS: u32 = 1000;
    for (tactic, threads) in TACTICS
        .into_iter()
        .flat_map(|tactic| [(tactic, 1), (tactic, 2)])
    {
        let trivial = request(tactic, &(declare(&names("a b")) + "(assert (xor a b))"));
        let started = Instant::now();
        std::thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| {
                    for _ in 0..REQUESTS / threads {
                        assert_eq!(solve(&trivial).answer, Answer::Sat(vec![]));
                    }
                });
            }
        });
        println!(
            "{tactic:?}, {threads} threads: {:?} a request",
            started.elapsed() / REQUESTS
        );
    }
}

#[test]
fn no_job_begins_while_the_memory_is_nearly_full() {
    let gibibytes = std::cell::Cell::new(8_u64);
    let shrinking = || gibibytes.replace(gibibytes.get() - 1) << 30;
    assert_eq!(supervisor::wait_for_room(far_off(), shrinking), Ok(()));
    assert_eq!(gibibytes.get(), 3);
    let full = || 2 * MEMORY_CEILING;
    assert_eq!(supervisor::wait_for_room(soon(), full), Err(Stop::Memory));
}
