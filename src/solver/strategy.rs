//! The ways of putting an unbounded query to Z3. Each decides some that the others don't.

use super::Tactic;
use crate::logic::{Logic, Prop, Script, Style};

#[derive(Clone, Copy, Debug)]
pub enum Strategy {
    Inlined,
    /// Relations that have a quantifier get a symbol and a defining axiom.
    Named,
    /// The copies of an existential quantifier share their witness.
    Witnessed,
    /// Inlined, with less E-matching.
    Shallow,
}

pub const STRATEGIES: [Strategy; 4] = [
    Strategy::Inlined,
    Strategy::Named,
    Strategy::Shallow,
    Strategy::Witnessed,
];

const LONGEST_WITNESSED: usize = 50_000;

impl Strategy {
    /// A script that has a model just if the assertions do.
    pub fn script(self, logic: &Logic, assertions: &[Prop]) -> Script {
        match self {
            Self::Inlined | Self::Shallow => logic.smtlib(assertions, Style::Inlined),
            Self::Named => logic.smtlib(assertions, Style::Named),
            Self::Witnessed => logic.smtlib(&logic.name_witnesses(assertions), Style::Inlined),
        }
    }

    /// On a long script with shared witnesses, Z3 can run for seconds past its effort.
    pub fn suits(self, script: &Script) -> bool {
        !matches!(self, Self::Witnessed) || script.text.len() <= LONGEST_WITNESSED
    }

    pub fn tactic(self) -> Tactic {
        match self {
            Self::Inlined | Self::Witnessed => Tactic::Quantified,
            Self::Named => Tactic::Structural,
            Self::Shallow => Tactic::Shallow,
        }
    }
}
