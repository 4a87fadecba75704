//! Finds a model, then better ones.

use z3::Model;
use z3::ast::{Bool, atmost};

use super::session::{Session, Terms};
use super::supervisor::Control;
use super::{Answer, Request, Stop};

/// The answer and the resources spent. Runs in the current thread's context.
pub fn decide(request: &Request, control: &Control) -> (Answer, u64) {
    match Session::open(request, control) {
        Ok((session, terms)) => {
            let answer = search(&session, &terms).unwrap_or_else(Answer::Unknown);
            (answer, session.resources())
        }
        Err(stop) => (Answer::Unknown(stop), 0),
    }
}

/// All that is needed of a model, read at once because an interrupted Z3 evaluates nothing.
struct Solution {
    values: Vec<bool>,
    /// How many constants are true in each group to minimise.
    costs: Vec<u32>,
}

fn search(session: &Session, terms: &Terms) -> Result<Answer, Stop> {
    let Some(mut best) = next_solution(session, terms)? else {
        return Ok(Answer::Unsat);
    };
    match minimise(session, terms, &mut best) {
        Err(error @ Stop::Error(_)) => return Err(error),
        Err(stop) => tracing::debug!(%stop, "the model may not be minimal"),
        Ok(()) => {}
    }
    Ok(Answer::Sat(best.values))
}

fn minimise(session: &Session, terms: &Terms, best: &mut Solution) -> Result<(), Stop> {
    for (index, group) in terms.minimise.iter().enumerate() {
        while let Some(fewer) = best.costs[index].checked_sub(1) {
            let attempt = || next_solution(session, terms);
            match session.supposing(&atmost(group, fewer), attempt)? {
                Some(better) => *best = better,
                None => break,
            }
        }
        if !group.is_empty() {
            session.assert(&atmost(group, best.costs[index]))?;
        }
    }
    Ok(())
}

fn next_solution(session: &Session, terms: &Terms) -> Result<Option<Solution>, Stop> {
    let solution = session
        .check()
        .and_then(|model| model.map(|model| read(&model, terms)).transpose());
    session.unless_stopped(solution)
}

fn read(model: &Model, terms: &Terms) -> Result<Solution, Stop> {
    let value = |term: &Bool| {
        let value = model.eval(term, true).and_then(|value| value.as_bool());
        value.ok_or_else(|| Stop::Error("the model gives a constant no value".to_owned()))
    };
    let cost = |group: &Vec<Bool>| group.iter().map(|term| value(term).map(u32::from)).sum();
    Ok(Solution {
        values: terms.read.iter().map(value).collect::<Result<_, _>>()?,
        costs: terms.minimise.iter().map(cost).collect::<Result<_, _>>()?,
    })
}
