//! A SAT solver that follows one grounding as it grows, for the searches of a longer action.
//!
//! Those ask many questions about one large formula, which Z3 would have to read again each time.
//! No proof rests on it.

use std::time::Instant;

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, Var, lbool};

use super::{Answer, Limits, Response, Stop};
use crate::logic::{Given, Grounding, Predicate, Wire};

/// About what a conflict costs in Z3's units.
const EFFORT_PER_CONFLICT: u64 = 200;

#[derive(Default)]
pub struct Incremental {
    solver: batsat::Solver<Allowance>,
    given: Given,
    /// Of each gate that a clause has named.
    variables: Vec<Option<Var>>,
}

#[derive(Default)]
struct Allowance {
    limits: Option<Limits>,
    spent: u64,
    stop: Option<Stop>,
}

impl Allowance {
    fn spend(&mut self) {
        self.spent += EFFORT_PER_CONFLICT;
        self.stop = self.limits.and_then(|limits| {
            let late = (Instant::now() >= limits.deadline).then_some(Stop::Deadline);
            late.or((self.spent > limits.effort).then_some(Stop::Effort))
        });
    }
}

impl Callbacks for Allowance {
    fn on_start(&mut self) {
        self.spend();
    }

    fn on_new_clause(&mut self, _: &[Lit], _: ClauseKind) {
        self.spend();
    }

    fn stop(&self) -> bool {
        self.stop.is_some()
    }
}

impl Incremental {
    /// The values of the grounding's atoms. For each group of `fewest` in turn, no model has only some
    /// of its true facts. It must always be given the same grounding, with nothing retracted.
    pub fn solve(
        &mut self,
        grounding: &Grounding,
        fewest: &[Vec<Predicate>],
        limits: Limits,
    ) -> Response {
        let started = Instant::now();
        *self.solver.cb_mut() = Allowance {
            limits: Some(limits),
            ..Allowance::default()
        };
        let mut literals = |wires: Vec<Wire>, preferred| -> Vec<Lit> {
            let literal = |wire| self.literal(wire, preferred);
            wires.into_iter().map(literal).collect()
        };
        let facts = |group: &Vec<_>| literals(grounding.wires_of(group), lbool::FALSE);
        let groups = Vec::from_iter(fewest.iter().map(facts));
        let atoms = literals(grounding.wires(), lbool::UNDEF);
        self.catch_up(grounding);
        let answer = match self.model(&[]) {
            Ok(Some(mut best)) => {
                if let Err(stop) = self.thin_out(&groups, &mut best) {
                    tracing::debug!(%stop, "the model may not be minimal");
                }
                Answer::Sat(atoms.iter().map(|&atom| holds(&best, atom)).collect())
            }
            Ok(None) => Answer::Unsat,
            Err(stop) => Answer::Unknown(stop),
        };
        Response {
            answer,
            time: started.elapsed(),
            resources: self.solver.cb().spent,
        }
    }

    fn literal(&mut self, wire: Wire, preferred: lbool) -> Lit {
        (self.variables).resize(self.variables.len().max(wire.gate() + 1), None);
        let variable =
            self.variables[wire.gate()].get_or_insert_with(|| self.solver.new_var(preferred, true));
        Lit::new(*variable, !wire.is_negated())
    }

    fn catch_up(&mut self, grounding: &Grounding) {
        let (mut given, mut clause) = (std::mem::take(&mut self.given), Vec::new());
        grounding.clauses(&mut given, |wires| {
            clause.clear();
            clause.extend(wires.iter().map(|&wire| self.literal(wire, lbool::UNDEF)));
            self.solver.add_clause_reuse(&mut clause);
        });
        self.given = given;
    }

    fn model(&mut self, assumed: &[Lit]) -> Result<Option<Vec<lbool>>, Stop> {
        let outcome = self.solver.solve_limited(assumed);
        if outcome == lbool::UNDEF {
            return Err(self.solver.cb().stop.clone().unwrap_or(Stop::Effort));
        }
        Ok((outcome == lbool::TRUE).then(|| self.solver.get_model().to_vec()))
    }

    /// Tries to do without each true fact, while those that are false stay so.
    fn thin_out(&mut self, groups: &[Vec<Lit>], best: &mut Vec<lbool>) -> Result<(), Stop> {
        let mut denied = Vec::new();
        for group in groups {
            let mut open = group.clone();
            loop {
                denied.extend(open.extract_if(.., |it| !holds(best, *it)).map(|it| !it));
                let Some(fact) = open.pop() else { break };
                denied.push(!fact);
                match self.model(&denied)? {
                    Some(better) => *best = better,
                    None => drop(denied.pop()),
                }
            }
        }
        Ok(())
    }
}

fn holds(model: &[lbool], atom: Lit) -> bool {
    model.get(atom.var().idx() as usize) == Some(&lbool::TRUE)
}
