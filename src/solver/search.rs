//! Finds a model, then better ones.

use z3::Model;
use z3::ast::{Bool, atmost};

use super::session::{Session, Terms};
use super::supervisor::Control;
use super::{Answer, Request, Stop, Tactic, cases};

/// In a longer script, counting costs several times as much as the first model.
const LONGEST_COUNTED: usize = 60_000;

/// The answer and the resources spent. Runs in the current thread's context.
pub fn decide(request: &Request, control: &Control) -> (Answer, u64) {
    match Session::open(request, control) {
        Ok((session, terms)) => {
            let answer = match request.tactic {
                Tactic::Cases { .. } => cases::refute(&session, &terms.read, &request.group_sizes),
                _ => search(&session, &terms, request.script.len() > LONGEST_COUNTED)
                    .unwrap_or_else(Answer::Unknown),
            };
            (answer, session.resources())
        }
        Err(stop) => (Answer::Unknown(stop), 0),
    }
}

/// All that is needed of a model, read at once because an interrupted Z3 evaluates nothing.
struct Solution {
    values: Vec<bool>,
    /// The values in each group to minimise.
    groups: Vec<Vec<bool>>,
}

impl Solution {
    fn cost(&self, group: usize) -> u32 {
        self.groups[group].iter().map(|&it| u32::from(it)).sum()
    }
}

fn search(session: &Session, terms: &Terms, is_long: bool) -> Result<Answer, Stop> {
    let Some(mut best) = next_solution(session, terms)? else {
        return Ok(Answer::Unsat);
    };
    let improve = if is_long { thin_out } else { minimise };
    match improve(session, terms, &mut best) {
        Err(error @ Stop::Error(_)) => return Err(error),
        Err(stop) => tracing::debug!(%stop, "the model may not be minimal"),
        Ok(()) => {}
    }
    Ok(Answer::Sat(best.values))
}

fn minimise(session: &Session, terms: &Terms, best: &mut Solution) -> Result<(), Stop> {
    for (index, group) in terms.minimise.iter().enumerate() {
        while let Some(fewer) = best.cost(index).checked_sub(1) {
            let attempt = || next_solution(session, terms);
            match session.supposing(&atmost(group, fewer), attempt)? {
                Some(better) => *best = better,
                None => break,
            }
        }
        if !group.is_empty() {
            session.assert(&atmost(group, best.cost(index)))?;
        }
    }
    Ok(())
}

/// Until no model has only some of a group's true constants.
fn thin_out(session: &Session, terms: &Terms, best: &mut Solution) -> Result<(), Stop> {
    for (index, group) in terms.minimise.iter().enumerate() {
        let denied = |best: &Solution, value: bool| {
            let constants = group.iter().zip(&best.groups[index]);
            Vec::from_iter(
                constants
                    .filter(|(_, it)| **it == value)
                    .map(|(it, _)| it.not()),
            )
        };
        // Building a model costs more than many refutations, so wishes are given up until one is left.
        let mut wishes = denied(best, true);
        session.assert(&Bool::and(&denied(best, false)))?;
        while !wishes.is_empty() {
            if let Some(better) = solution_assuming(session, terms, &wishes)? {
                *best = better;
                break;
            }
            let core = session.core();
            let blamed = wishes.iter().rposition(|wish| core.contains(wish));
            wishes.remove(blamed.unwrap_or(0));
        }
        loop {
            session.assert(&Bool::and(&denied(best, false)))?;
            let attempt = || next_solution(session, terms);
            match session.supposing(&Bool::or(&denied(best, true)), attempt)? {
                Some(better) => *best = better,
                None => break,
            }
        }
    }
    Ok(())
}

fn next_solution(session: &Session, terms: &Terms) -> Result<Option<Solution>, Stop> {
    solution_assuming(session, terms, &[])
}

fn solution_assuming(
    session: &Session,
    terms: &Terms,
    assumed: &[Bool],
) -> Result<Option<Solution>, Stop> {
    let solution = session
        .check(assumed)
        .and_then(|model| model.map(|model| read(&model, terms)).transpose());
    session.unless_stopped(solution)
}

fn read(model: &Model, terms: &Terms) -> Result<Solution, Stop> {
    let value = |term: &Bool| {
        let value = model.eval(term, true).and_then(|value| value.as_bool());
        value.ok_or_else(|| Stop::Error("the model gives a constant no value".to_owned()))
    };
    let values = |group: &Vec<Bool>| group.iter().map(value).collect();
    Ok(Solution {
        values: values(&terms.read)?,
        groups: terms
            .minimise
            .iter()
            .map(values)
            .collect::<Result<_, _>>()?,
    })
}
