//! Expressions that are truth values.

use super::Generator;
use super::types::{Kind, Role, Want};

impl Generator {
    /// A formula with at most `depth` connectives and quantifiers inside each other.
    pub(super) fn formula(&mut self, depth: u32) -> String {
        if self.reads_old && self.dice.chance(10) {
            return format!("old({})", self.inside_old(|g| g.formula(depth)));
        }
        if depth == 0 {
            return self.atom(0);
        }
        match self.dice.roll(1..=100) {
            1..=25 => {
                let connective = self.dice.one_of(["and", "or", "or", "implies", "iff"]);
                let (left, right) = (self.formula(depth - 1), self.formula(depth - 1));
                format!("({left}) {connective} ({right})")
            }
            26..=30 => format!("not ({})", self.formula(depth - 1)),
            31..=45 => {
                let quantifier = self.dice.one_of(["forall", "exists"]);
                self.quantified(quantifier, depth - 1)
            }
            _ => self.atom(1),
        }
    }

    pub(super) fn quantified(&mut self, quantifier: &str, depth: u32) -> String {
        self.scoped(|g| {
            let count = if g.dice.chance(15) { 2 } else { 1 };
            let binders: Vec<_> = (0..count)
                .map(|_| {
                    let domain = g.collection(0);
                    format!("{} in {domain}", g.declare(Role::Bound, domain.kind, true))
                })
                .collect();
            format!("{quantifier} {} | {}", binders.join(", "), g.formula(depth))
        })
    }

    /// A formula about sets of the given depth.
    fn atom(&mut self, depth: u32) -> String {
        loop {
            let atom = match self.dice.roll(1..=100) {
                1..=25 => self.truth_variable_or_field(),
                26..=55 => self.emptiness(depth),
                56..=85 => self.comparison(depth),
                86..=99 => Some(self.cardinality(depth)),
                _ => Some(self.dice.one_of(["true", "false"]).to_owned()),
            };
            if let Some(atom) = atom {
                return atom;
            }
        }
    }

    fn truth_variable_or_field(&mut self) -> Option<String> {
        let truth = self.path(|term| term.kind == Kind::Bool)?;
        Some(format!("{}{truth}", self.dice.one_of(["", "not "])))
    }

    fn emptiness(&mut self, depth: u32) -> Option<String> {
        let set = self.set(Want::AnySet, depth)?;
        // A bare variable or enum value is seldom empty.
        let is_dull = set.single && !set.text.contains(['.', '(']);
        (!is_dull || self.dice.chance(15))
            .then(|| format!("{} {set}", self.dice.one_of(["some", "no"])))
    }

    fn comparison(&mut self, depth: u32) -> Option<String> {
        let left = self.set(Want::AnySet, depth)?;
        let right = self.set(Want::Comparable(left.kind), depth)?;
        let operator = self.dice.one_of(["==", "!=", "in", "not in"]);
        (left.text != right.text).then(|| format!("{left} {operator} {right}"))
    }

    fn cardinality(&mut self, depth: u32) -> String {
        let set = self.collection(depth);
        if self.dice.chance(50) {
            return format!("{} {set}", self.dice.one_of(["one", "lone"]));
        }
        let operator = self.dice.one_of(["==", "!=", "<", "<=", ">", ">="]);
        let bound = self.dice.one_of([0, 1, 1, 2, 2, 2, 3]);
        format!("count({set}) {operator} {bound}")
    }
}
