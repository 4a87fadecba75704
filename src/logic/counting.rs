//! "At least so many": nested quantifiers for the solver, and a tally when it is grounded.

use std::rc::Rc;

use super::arena::{Arena, TermNode};
use super::{Prop, Term, Var};

/// What a definition made by [`Arena::at_least`] says.
pub(super) struct Tally {
    pub count: usize,
    pub vars: Rc<[Var]>,
    pub body: Prop,
}

impl Arena {
    pub fn at_least(&mut self, count: usize, vars: &[Var], body: Prop) -> Prop {
        let (mut bound, mut parts) = (Vec::new(), Vec::new());
        let mut tuples: Vec<Vec<Term>> = Vec::new();
        for _ in 0..count {
            let mut tuple = Vec::new();
            for var in vars {
                let copy = self.fresh_var(self.vars[var.index()]);
                bound.push(copy);
                tuple.push(self.intern_term(TermNode::Var(copy)));
            }
            let renaming: Vec<_> = vars.iter().copied().zip(tuple.iter().copied()).collect();
            parts.push(self.substitute(body, &renaming));
            for earlier in &tuples {
                let pairs = earlier.iter().zip(&tuple);
                let equal: Vec<Prop> = pairs.map(|(&a, &b)| self.equal(a, b)).collect();
                parts.push(self.and(&equal).negated());
            }
            tuples.push(tuple);
        }
        let distinct = self.and(&parts);
        let spelt_out = self.exists(&bound, distinct);
        // Grounding that is exponential in `count`, and a tally is not.
        if count <= 2 {
            return spelt_out;
        }
        let definition = self.define("at_least", &[], spelt_out);
        let vars = vars.into();
        self.tallies.insert(definition, Tally { count, vars, body });
        self.call(definition, &[])
    }
}
