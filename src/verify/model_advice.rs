//! The choices that a finite model makes, as advice to the interpreter.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::encode::{Birth, Encoder, Origin, Ref};
use crate::interpreter::{Advice, Answer, Atom, Choice, Iteration, Object, ObjectId};
use crate::logic::{Interpretation, Var};

/// A member as the model has it: its origin, and the individuals that tell it from its like.
pub type Individual = (Origin, Vec<u32>);

pub struct ModelAdvice<'a> {
    pub encoder: &'a Encoder<'a>,
    pub values: &'a Interpretation<'a>,
    /// Those of the start.
    pub rows: BTreeMap<Object, Individual>,
}

impl Advice for ModelAdvice<'_> {
    fn allows(&self, choice: &Choice) -> bool {
        let agrees = || {
            let (encoder, decision) = (self.encoder, choice.decision.as_ref()?);
            let mut bindings = Vec::new();
            let within = (decision.within.iter())
                .map(|each| Some(self.bind(&self.key(each)?, &mut bindings)))
                .collect::<Option<Vec<_>>>()?;
            let mut member = |atom| Some(self.bind(&self.individual(atom)?, &mut bindings));
            let (id, within) = (decision.stmt, &within);
            let (taken, wanted) = match decision.answer {
                Answer::First(is) => (encoder.takes_first(id, within), is),
                Answer::Member(atom) => (encoder.picks(id, within, &member(atom)?), true),
                Answer::Includes(atom, is) => (encoder.includes(id, within, member(atom)?), is),
            };
            Some(self.values.holds(taken, &bindings) == wanted)
        };
        agrees().unwrap_or(true)
    }
}

impl ModelAdvice<'_> {
    fn bind(&self, (origin, individuals): &Individual, bindings: &mut Vec<(Var, u32)>) -> Ref {
        let (vars, member) = self.encoder.arbitrary(origin);
        bindings.extend(vars.into_iter().zip(individuals.iter().copied()));
        member
    }

    /// `None` for a list's position, which only hand-written actions have.
    fn key(&self, iteration: &Iteration) -> Option<Individual> {
        (self.individual(&iteration.member)).filter(|_| iteration.position.is_none())
    }

    fn individual(&self, atom: &Atom) -> Option<Individual> {
        match atom {
            Atom::Value(value) => {
                let sorts = self.encoder.sorts(&Origin::Value);
                Some((Origin::Value, vec![*value; sorts.len()]))
            }
            Atom::Enum(value) => Some((Origin::Enum(*value), Vec::new())),
            Atom::True => Some((Origin::True, Vec::new())),
            Atom::Object(row) => match &row.id {
                ObjectId::Initial(_) => self.rows.get(row).cloned(),
                ObjectId::Created(birth) => {
                    let keys = birth.iterations.iter().map(|each| self.key(each));
                    let (iterations, individuals): (_, Vec<_>) = keys.collect::<Option<_>>()?;
                    let birth = Birth {
                        stmt: birth.stmt,
                        entity: row.entity,
                        iterations,
                    };
                    Some((Origin::Created(Rc::new(birth)), individuals.concat()))
                }
            },
        }
    }
}
