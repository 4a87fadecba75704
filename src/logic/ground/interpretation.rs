//! Reading formulas and terms in a solution.

use std::cell::RefCell;

use super::Universe;
use super::atoms::Atoms;
use super::circuit::Wire;
use super::expand::{Expander, Value};
use crate::logic::arena::Arena;
use crate::logic::{Prop, Sort, Term, Var};

/// A finite structure. The individuals of each sort are numbered from 0.
///
/// It gives a meaning to what was built after solving too: where the solution is silent, a
/// predicate is false and a function or a free variable is 0.
pub struct Interpretation<'a> {
    universe: Universe<'a>,
    /// Its atoms are constants and it has no limit, so all that it expands folds to a constant.
    expander: RefCell<Expander>,
}

impl<'a> Interpretation<'a> {
    pub(super) fn new(universe: Universe<'a>, solved: Atoms) -> Self {
        Self {
            universe,
            expander: RefCell::new(Expander::new(solved, usize::MAX)),
        }
    }

    /// Free variables that `bindings` leaves out have their value in the solution.
    pub fn holds(&self, prop: Prop, bindings: &[(Var, u32)]) -> bool {
        self.evaluate(bindings, |expander, arena| expander.prop(arena, prop)) == Ok(Wire::TRUE)
    }

    pub fn value(&self, term: Term, bindings: &[(Var, u32)]) -> u32 {
        match self.evaluate(bindings, |expander, arena| expander.term(arena, term)) {
            Ok(Value::Known(individual)) => individual,
            Ok(Value::Open(_)) | Err(_) => 0,
        }
    }

    pub fn size(&self, sort: Sort) -> u32 {
        self.universe.size(sort)
    }

    fn evaluate<T>(
        &self,
        bindings: &[(Var, u32)],
        read: impl FnOnce(&mut Expander, &Arena) -> T,
    ) -> T {
        let mut expander = self.expander.borrow_mut();
        self.universe.update(&mut expander);
        let bindings = bindings
            .iter()
            .map(|&(var, individual)| (var, Value::Known(individual)));
        expander.with(bindings, |expander| {
            read(expander, &self.universe.logic.arena())
        })
    }
}
