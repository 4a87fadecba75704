//! What a caller knows of the run that it is looking for.
//!
//! A long action has too many runs to try. Advice only says which to try first, so it can be wrong.

use super::frame::Frame;
use super::machine::Machine;
use super::{Atom, Budget, Iteration};
use crate::model::StmtId;

pub trait Advice {
    /// Whether the wanted run may take this option.
    fn allows(&self, choice: &Choice) -> bool;
}

/// One option of a run that has a choice.
pub struct Choice<'a> {
    /// How many choices the run has made.
    pub depth: usize,
    pub option: usize,
    /// `None` for the order of iterations, or a choice among handlers.
    pub decision: Option<Decision<'a>>,
}

/// An option of a `maybe` or a `pick`.
pub struct Decision<'a> {
    pub stmt: StmtId,
    pub within: &'a [Iteration],
    /// How many such statements the run has finished.
    pub rank: usize,
    pub answer: Answer<'a>,
}

#[derive(Clone, Copy)]
pub enum Answer<'a> {
    /// Whether a `maybe` takes its first block.
    First(bool),
    Member(&'a Atom),
    /// Whether a subset has this member.
    Includes(&'a Atom, bool),
}

/// The options that one run took, in order.
impl Advice for Vec<usize> {
    fn allows(&self, choice: &Choice) -> bool {
        (self.get(choice.depth)).is_none_or(|&taken| taken == choice.option)
    }
}

/// How to go about a search.
#[derive(Clone, Copy)]
pub struct Exploration<'a> {
    pub budget: Budget,
    pub advice: Option<&'a dyn Advice>,
}

impl From<Budget> for Exploration<'_> {
    fn from(budget: Budget) -> Self {
        let advice = None;
        Self { budget, advice }
    }
}

impl Budget {
    pub fn advised(self, advice: &dyn Advice) -> Exploration<'_> {
        Exploration {
            budget: self,
            advice: Some(advice),
        }
    }
}

impl Machine<'_> {
    /// Those of its options that the advice allows, or all if it allows none.
    pub(super) fn advised_options(&self, options: usize, advice: &dyn Advice) -> Vec<usize> {
        let within = self.iterations();
        let is_allowed = |&option: &usize| {
            let decision = self.answer(option).map(|(stmt, answer)| Decision {
                stmt,
                within: &within,
                rank: self.decisions,
                answer,
            });
            advice.allows(&Choice {
                depth: self.choices.len(),
                option,
                decision,
            })
        };
        let allowed = Vec::from_iter((0..options).filter(is_allowed));
        match allowed.is_empty() {
            true => (0..options).collect(),
            false => allowed,
        }
    }

    fn answer(&self, option: usize) -> Option<(StmtId, Answer<'_>)> {
        match self.now.stack.last()? {
            Frame::Maybe(stmt, _) => Some((stmt.0.id, Answer::First(option == 0))),
            Frame::PickOne(stmt, _, members) => {
                Some((stmt.0.id, Answer::Member(members.get(option)?)))
            }
            Frame::PickSubset {
                stmt, undecided, ..
            } => Some((stmt.0.id, Answer::Includes(undecided.first()?, option == 0))),
            _ => None,
        }
    }
}
