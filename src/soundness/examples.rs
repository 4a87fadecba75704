//! The examples in `specs/`, under conditions that their ordinary tests don't meet.

use std::collections::{BTreeMap, HashSet};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxBuildHasher;

use super::{PROVER_WORK, within};
use crate::findings::{Answer as Verdict, LoopVerdict};
use crate::model::Model;
use crate::solver::{Answer, Purpose, Request, Response, Solver, Stop, Tactic, Z3};
use crate::typecheck;
use crate::verify::{ActionContext, Approach, Options, SpecContext};

/// The verdict on each property or loop of each action, where `Proved` is also coexecutable and
/// `Violated` interfering.
type Table = BTreeMap<Goal, Verdict>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Goal {
    action: String,
    name: String,
    is_loop: bool,
}

fn examples() -> BTreeMap<PathBuf, Table> {
    let mut examples = BTreeMap::<_, Table>::new();
    for folder in ["specs", "specs/gallery"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        let mut table = csv::ReaderBuilder::new();
        let table = table
            .delimiter(b'\t')
            .from_path(folder.join("expected.tsv"));
        for row in table.unwrap().deserialize() {
            let (file, action, name, word): (String, _, _, String) = row.unwrap();
            let (is_loop, verdict) = match word.as_str() {
                "proved" => (false, Verdict::Proved),
                "violated" => (false, Verdict::Violated),
                "coexecutable" => (true, Verdict::Proved),
                "interfering" => (true, Verdict::Violated),
                other => panic!("`{other}` is no verdict to expect"),
            };
            let goal = Goal {
                action,
                name,
                is_loop,
            };
            examples
                .entry(folder.join(file))
                .or_default()
                .insert(goal, verdict);
        }
    }
    examples
}

/// The example, and a table that it has nothing to do with and that has at least so many rows.
fn padded(example: &Path, rows: u32) -> Model {
    let name = example.file_name().unwrap().display();
    let text = format!(
        "include: [{name}]\nentities: {{Padding: }}\ninvariants: {{padding: count(Padding) >= {rows}}}"
    );
    typecheck::from_text(&example.with_file_name("padded.yaml"), &text).unwrap()
}

/// The verdicts on these goals.
fn decide(model: &Model, options: &Options, goals: &Table) -> Table {
    let spec = SpecContext::new(model, options);
    let mut found = Table::new();
    for (_, action) in model.actions.iter() {
        if goals.keys().all(|goal| goal.action != action.name) {
            continue;
        }
        let goal = |name, is_loop| Goal {
            action: action.name.clone(),
            name,
            is_loop,
        };
        let context = ActionContext::new(&spec, action);
        let loops = context.decide_loops();
        for each in loops.reports(&context) {
            let verdict = match each.verdict {
                LoopVerdict::Coexecutable => Verdict::Proved,
                LoopVerdict::Interfering { .. } => Verdict::Violated,
                LoopVerdict::Unknown(_) => Verdict::Unknown,
            };
            found.insert(goal(each.name, true), verdict);
        }
        for property in context.properties().listed {
            let goal = goal(model.property_name(action, &property), false);
            if goals.contains_key(&goal) {
                let (check, _) = context.check(&property, &loops, Approach::Auto);
                found.insert(goal, Verdict::from(&check.verdict));
            }
        }
    }
    found.retain(|goal, _| goals.contains_key(goal));
    assert!(found.keys().eq(goals.keys()), "some goals have no verdict");
    found
}

fn false_goals(mut table: Table) -> Table {
    table.retain(|_, verdict| *verdict == Verdict::Violated);
    table
}

fn at_no_cost(answer: Answer) -> Response {
    let (time, resources) = (Duration::ZERO, 0);
    Response {
        answer,
        time,
        resources,
    }
}

#[test]
fn padding_hides_no_violation() {
    for (example, table) in examples() {
        let goals = false_goals(table);
        let found = decide(&padded(&example, 3), &within(u64::MAX), &goals);
        assert_eq!(found, goals, "{example:?}");
    }
}

/// Fails every search for a start, and notes what else it is asked.
#[derive(Debug, Default)]
struct Blind(Mutex<HashSet<Tactic>>);

impl Solver for Blind {
    fn solve(&self, request: &Request) -> Response {
        if request.purpose == Purpose::Search {
            return at_no_cost(Answer::Unknown(Stop::Memory));
        }
        self.0.lock().unwrap().insert(request.tactic);
        Z3.solve(request)
    }
}

/// The searches make room for the padding, so they are blinded too. Random starts have too few rows.
#[test]
fn no_later_strategy_proves_a_false_goal() {
    let solver = Arc::new(Blind::default());
    let options = Options {
        solver: solver.clone(),
        ..within(2 * PROVER_WORK)
    };
    for (example, table) in examples() {
        for (goal, verdict) in decide(&padded(&example, 5), &options, &false_goals(table)) {
            assert_eq!(verdict, Verdict::Unknown, "{example:?}: {goal:?}");
        }
    }
    let tactics = solver.0.lock().unwrap();
    assert_eq!(tactics.len(), 5, "only {tactics:?} were reached");
}

/// Spoils two answers in five, the same ones in every run. It never makes up a proof's `unsat`.
#[derive(Debug)]
struct Faulty;

impl Solver for Faulty {
    fn solve(&self, request: &Request) -> Response {
        let seed = FxBuildHasher.hash_one((&request.script, request.tactic, request.effort));
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let answer = match random.random_range(0..25) {
            0 => Answer::Unknown(Stop::Deadline),
            1 => Answer::Unknown(Stop::Effort),
            2 => Answer::Unknown(Stop::Memory),
            3 => Answer::Unknown(Stop::GaveUp("incomplete".to_owned())),
            4 => Answer::Unknown(Stop::Error("a fault".to_owned())),
            5 => Answer::Sat(Vec::new()),
            // A false case is that case's `unsat`.
            6..9 if request.purpose == Purpose::Cases => {
                Answer::Sat(vec![true; request.read.len()])
            }
            6..9 => Answer::Sat(request.read.iter().map(|_| random.random()).collect()),
            9 if request.purpose != Purpose::Proof => Answer::Unsat,
            _ => return Z3.solve(request),
        };
        at_no_cost(answer)
    }
}

#[test]
fn a_solver_that_times_out_or_gives_wrong_models_makes_no_wrong_verdict() {
    let options = Options {
        solver: Arc::new(Faulty),
        ..within(PROVER_WORK / 2)
    };
    let mut all = Vec::new();
    for (example, table) in examples() {
        for (goal, verdict) in decide(&typecheck::load(&example).unwrap(), &options, &table) {
            let is_right = verdict == table[&goal] || verdict == Verdict::Unknown;
            assert!(is_right, "{example:?}: {goal:?} is {verdict:?}");
            all.push(verdict);
        }
    }
    for verdict in [Verdict::Proved, Verdict::Violated, Verdict::Unknown] {
        assert!(all.contains(&verdict), "nothing was {verdict:?}");
    }
}
