//! What a saved counterexample's `maybe`s and `pick`s took, as advice to the interpreter.

use crate::explain::Labels;
use crate::interpreter::{Advice, Answer, Atom, Choice};
use crate::model::Model;

pub struct SavedChoices<'a> {
    pub model: &'a Model,
    pub labels: &'a Labels,
    /// For each such step, the names of what it took. A `maybe` takes `true` or `false`.
    pub taken: &'a [Vec<String>],
}

impl Advice for SavedChoices<'_> {
    fn allows(&self, choice: &Choice) -> bool {
        let agrees = || {
            let decision = choice.decision.as_ref()?;
            let taken = self.taken.get(decision.rank)?;
            let has = |atom| self.has(taken, atom);
            match decision.answer {
                Answer::First(is) => Some(has(&Atom::True)? == is),
                Answer::Member(atom) => has(atom),
                Answer::Includes(atom, is) => Some(has(atom)? == is),
            }
        };
        agrees().unwrap_or(true)
    }
}

impl SavedChoices<'_> {
    /// `None` where it can't tell, as the run's own rows have no names yet.
    fn has(&self, taken: &[String], atom: &Atom) -> Option<bool> {
        match self.labels.of(self.model, atom) {
            Some(label) => Some(taken.iter().any(|name| name == label)),
            None => (taken.iter().all(|name| self.labels.is_a_row(name))).then_some(false),
        }
    }
}
