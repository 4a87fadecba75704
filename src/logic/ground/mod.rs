//! Formulas over finite sorts, as pure propositional logic.

mod atoms;
mod circuit;
mod expand;
mod interpretation;

use std::rc::Rc;
use std::time::Instant;

pub use circuit::Wire;
pub use interpretation::Interpretation;

use self::atoms::{Atoms, Symbol};
use self::expand::Expander;
use super::{Function, Logic, Predicate, Prop, Script, Sort};

/// The expansion outgrew its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the formula is too large to expand over sorts of this size")]
pub struct TooLarge;

/// A logic, with a number of individuals for each of its sorts.
#[derive(Clone)]
struct Universe<'a> {
    logic: &'a Logic,
    size: Rc<dyn Fn(Sort) -> u32 + 'a>,
}

impl Universe<'_> {
    fn size(&self, sort: Sort) -> u32 {
        (self.size)(sort).max(1)
    }

    /// Tells `expander` of the sorts and variables that were made since it last ran.
    fn update(&self, expander: &mut Expander) {
        let sorts = self.logic.arena().sorts.len();
        for index in expander.sizes.len()..sorts {
            expander.sizes.push(self.size(Sort::at(index)));
        }
        expander.env.resize(self.logic.arena().vars.len(), None);
    }
}

/// Assertions whose quantifiers are expanded over sorts of fixed sizes.
pub struct Grounding<'a> {
    universe: Universe<'a>,
    expander: Expander,
    asserted: Vec<Wire>,
}

/// How much of a grounding has been given as clauses.
#[derive(Default)]
pub struct Given {
    assertions: usize,
    gates: Vec<bool>,
}

impl<'a> Grounding<'a> {
    /// `node_limit` bounds the propositional formula, and in proportion the work of building it.
    pub fn new(logic: &'a Logic, size: impl Fn(Sort) -> u32 + 'a, node_limit: usize) -> Self {
        Self {
            universe: Universe {
                logic,
                size: Rc::new(size),
            },
            expander: Expander::new(Atoms::default(), node_limit),
            asserted: Vec::new(),
        }
    }

    /// Whatever is not expanded by then is too large.
    pub fn until(mut self, deadline: Instant) -> Self {
        self.expander.deadline = Some(deadline);
        self
    }

    /// On an error, nothing is asserted.
    pub fn assert(&mut self, prop: Prop) -> Result<(), TooLarge> {
        self.universe.update(&mut self.expander);
        let wire = self.expander.prop(&self.universe.logic.arena(), prop)?;
        self.asserted.push(wire);
        Ok(())
    }

    /// Runs `ask` with `prop` asserted, and then retracts it.
    pub fn supposing<T>(
        &mut self,
        prop: Prop,
        ask: impl FnOnce(&Self) -> T,
    ) -> Result<T, TooLarge> {
        self.assert(prop)?;
        let answer = ask(self);
        self.asserted.pop();
        Ok(answer)
    }

    pub fn script(&self) -> Script {
        let text = self.expander.circuit.smtlib(&self.atoms(), &self.asserted);
        Script {
            text,
            assertions: 1,
        }
    }

    /// What has been asserted since the last call, for a solver that keeps the earlier clauses.
    pub fn clauses(&self, given: &mut Given, mut add: impl FnMut(&[Wire])) {
        for &root in self.asserted.iter().skip(given.assertions) {
            (self.expander.circuit).define(root, &mut given.gates, &mut add);
            add(&[root]);
        }
        given.assertions = self.asserted.len();
    }

    /// [`Self::atoms`], as the clauses have them.
    pub fn wires(&self) -> Vec<Wire> {
        self.expander.atoms.wires(|_| true)
    }

    /// [`Self::atoms_of`], as the clauses have them.
    pub fn wires_of(&self, predicates: &[Predicate]) -> Vec<Wire> {
        self.expander.atoms.wires(is_among(predicates))
    }

    /// The names of all the Boolean constants that the script declares. The list only grows.
    pub fn atoms(&self) -> Vec<String> {
        self.expander
            .atoms
            .names(&self.universe.logic.arena(), |_| true)
    }

    /// Those of [`Self::atoms`] that say whether one of `predicates` holds somewhere.
    pub fn atoms_of(&self, predicates: &[Predicate]) -> Vec<String> {
        self.expander
            .atoms
            .names(&self.universe.logic.arena(), is_among(predicates))
    }

    /// Rules out the solutions in which these symbols mean what they do in `values`.
    pub fn exclude(&mut self, values: &[bool], predicates: &[Predicate], functions: &[Function]) {
        let agreement = self
            .expander
            .atoms
            .agreement(values, |symbol| match symbol {
                Symbol::Predicate(predicate) => predicates.contains(&predicate),
                Symbol::Function(function) => functions.contains(&function),
                Symbol::Constant(_) => false,
            });
        self.asserted.push(!self.expander.circuit.and(agreement));
    }

    /// The structure in which each of [`Self::atoms`] has the value at its position.
    pub fn interpretation(&self, values: &[bool]) -> Interpretation<'a> {
        Interpretation::new(self.universe.clone(), self.expander.atoms.solved(values))
    }
}

fn is_among(predicates: &[Predicate]) -> impl Fn(Symbol) -> bool {
    |symbol| matches!(symbol, Symbol::Predicate(it) if predicates.contains(&it))
}
