//! Building `exists`, and removing it where an equation names the witness.

use super::arena::{Arena, Node, TermNode};
use super::{Prop, Term, Var};

/// How much formula may be copied to split a disjunction into cases.
const COPY_LIMIT: u32 = 120;
/// How many connectives deep an equation is looked for.
const SEARCH_DEPTH: u32 = 4;

impl Arena {
    pub fn exists(&mut self, vars: &[Var], body: Prop) -> Prop {
        // Sorts are non-empty, so a variable that is not used can go.
        let mut vars = vars.to_vec();
        vars.retain(|&var| self.mentions(body, var));
        if vars.is_empty() {
            return body;
        }
        vars.sort_unstable();
        vars.dedup();
        let key = (vars, body);
        if let Some(&known) = self.quantified.get(&key) {
            return known;
        }
        let result = self.bind(&key.0, body);
        self.quantified.insert(key, result);
        result
    }

    fn bind(&mut self, vars: &[Var], body: Prop) -> Prop {
        if let (Node::Exists(inner, matrix), false) = (&self.prop(body).node, body.is_negated()) {
            let (all, matrix) = ([vars, inner].concat(), *matrix);
            return self.exists(&all, matrix);
        }
        let (inside, mut outside): (Vec<Prop>, Vec<Prop>) = (self.conjuncts(body).into_iter())
            .partition(|&part| vars.iter().any(|&var| self.mentions(part, var)));
        if !outside.is_empty() {
            let inside = self.and(&inside);
            outside.push(self.exists(vars, inside));
            return self.and(&outside);
        }
        self.use_equation(vars, body, &inside)
            .or_else(|| self.split_cases(vars, &inside))
            .unwrap_or_else(|| self.intern(Node::Exists(vars.into(), body)))
    }

    /// `exists y. y = t and P(y)` is `P(t)`.
    fn use_equation(&mut self, vars: &[Var], body: Prop, parts: &[Prop]) -> Option<Prop> {
        let solved = parts.iter().find_map(|&part| {
            (vars.iter()).find_map(|&var| Some((var, self.solution(part, var)?)))
        })?;
        let body = self.substitute(body, &[solved]);
        Some(self.exists(vars, body))
    }

    /// Distributes the quantifier over a disjunction, where that brings equations to the top.
    fn split_cases(&mut self, vars: &[Var], parts: &[Prop]) -> Option<Prop> {
        let (branches, rest) = parts.iter().find_map(|&part| {
            let branches = self.disjuncts(part)?;
            let rest: Vec<Prop> = parts.iter().copied().filter(|&p| p != part).collect();
            self.worth_splitting(vars, &branches, &rest)
                .then_some((branches, rest))
        })?;
        let mut cases = Vec::new();
        for branch in branches {
            let case = self.and(&[&rest[..], &[branch]].concat());
            cases.push(self.exists(vars, case));
        }
        Some(self.or(&cases))
    }

    fn worth_splitting(&self, vars: &[Var], branches: &[Prop], rest: &[Prop]) -> bool {
        let pinned = |branch: &Prop, var: Var| self.pins(*branch, var, SEARCH_DEPTH);
        if rest.is_empty() {
            return (vars.iter()).any(|&var| branches.iter().any(|branch| pinned(branch, var)));
        }
        let copied = (rest.iter().map(|&part| self.prop(part).weight))
            .fold(0, u32::saturating_add)
            .saturating_mul(branches.len() as u32 - 1);
        copied <= COPY_LIMIT
            && (vars.iter()).any(|&var| branches.iter().all(|branch| pinned(branch, var)))
    }

    /// Whether every way of satisfying `prop` equates `var` with some term.
    fn pins(&self, prop: Prop, var: Var, depth: u32) -> bool {
        match &self.prop(prop).node {
            Node::And(_) if depth == 0 || !self.mentions(prop, var) => false,
            Node::And(parts) if prop.is_negated() => {
                (parts.iter()).all(|part| self.pins(part.negated(), var, depth - 1))
            }
            Node::And(parts) => parts.iter().any(|&part| self.pins(part, var, depth - 1)),
            _ => self.solution(prop, var).is_some(),
        }
    }

    /// `t`, if `prop` is `var = t` and `t` does not mention `var`.
    fn solution(&self, prop: Prop, var: Var) -> Option<Term> {
        let (&Node::Eq(left, right), false) = (&self.prop(prop).node, prop.is_negated()) else {
            return None;
        };
        [(left, right), (right, left)]
            .into_iter()
            .find_map(|(side, other)| {
                let solves = self.term(side).node == TermNode::Var(var)
                    && !self.term(other).free.contains(&var);
                solves.then_some(other)
            })
    }
}
