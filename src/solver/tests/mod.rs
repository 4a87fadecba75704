//! The solver's tests, and the scripts that they share.

mod answers;
mod limits;

use std::time::{Duration, Instant};

use super::*;

const TACTICS: [Tactic; 3] = [Tactic::Propositional, Tactic::Quantified, Tactic::Shallow];

fn solve(request: &Request) -> Response {
    Z3.solve(request)
}

fn far_off() -> Instant {
    Instant::now() + Duration::from_secs(3600)
}

fn request(tactic: Tactic, script: &str) -> Request {
    Request {
        script: script.to_owned(),
        assertions: script.matches("(assert ").count(),
        purpose: Purpose::Proof,
        tactic,
        effort: u64::MAX,
        seed: 0,
        deadline: far_off(),
        read: Vec::new(),
        group_sizes: Vec::new(),
        minimise: Vec::new(),
    }
}

fn names(spaced: &str) -> Vec<String> {
    spaced.split_whitespace().map(str::to_owned).collect()
}

fn declare(names: &[String]) -> String {
    names
        .iter()
        .map(|name| format!("(declare-const {name} Bool)\n"))
        .collect()
}

/// Each pigeon is in a hole of its own, unless it is `out`. Hard when the holes are too few.
fn pigeons(tactic: Tactic, pigeons: usize, holes: usize, may_stay_out: bool) -> Request {
    let seats = |pigeon| (0..holes).map(move |hole| format!("p{pigeon}h{hole}"));
    let outs: Vec<_> = (0..pigeons).map(|pigeon| format!("out{pigeon}")).collect();
    let all: Vec<_> = (0..pigeons).flat_map(seats).chain(outs.clone()).collect();
    let mut script = declare(&all);
    for (pigeon, out) in outs.iter().enumerate() {
        let excuse = if may_stay_out { out } else { "false" };
        let somewhere = seats(pigeon).collect::<Vec<_>>().join(" ");
        script += &format!("(assert (or {excuse} {somewhere}))\n");
        for (mine, theirs) in (0..pigeon).flat_map(|other| seats(pigeon).zip(seats(other))) {
            script += &format!("(assert (not (and {mine} {theirs})))\n");
        }
    }
    Request {
        read: all,
        minimise: vec![outs],
        ..request(tactic, &script)
    }
}

/// Has only infinite models, so no tactic ever decides it.
const ENDLESS: &str = "(declare-sort S 0) (declare-fun less (S S) Bool) (declare-fun next (S) S)
    (assert (forall ((x S)) (not (less x x))))
    (assert (forall ((x S) (y S) (z S)) (=> (and (less x y) (less y z)) (less x z))))
    (assert (forall ((x S)) (less x (next x))))";

const SYLLOGISM: &str =
    "(declare-sort S 0) (declare-fun man (S) Bool) (declare-fun mortal (S) Bool)
    (assert (forall ((x S)) (=> (man x) (mortal x))))
    (assert (exists ((x S)) (and (man x) (not (mortal x)))))";
