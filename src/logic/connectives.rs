//! Equality and the propositional connectives, simplified as they are built.

use super::arena::{Arena, Node};
use super::{Prop, Term};

impl Arena {
    pub fn equal(&mut self, left: Term, right: Term) -> Prop {
        if left == right {
            Prop::TRUE
        } else if self.term(left).sort != self.term(right).sort {
            Prop::FALSE
        } else {
            self.intern(Node::Eq(left.min(right), left.max(right)))
        }
    }

    /// The parts of a conjunction; any other formula is its own only part.
    pub fn conjuncts(&self, prop: Prop) -> Vec<Prop> {
        match &self.prop(prop).node {
            Node::And(parts) if !prop.is_negated() => parts.to_vec(),
            _ => vec![prop],
        }
    }

    /// The branches of a disjunction, if it is one.
    pub fn disjuncts(&self, prop: Prop) -> Option<Vec<Prop>> {
        match &self.prop(prop).node {
            Node::And(parts) if prop.is_negated() => {
                Some(parts.iter().map(|part| part.negated()).collect())
            }
            _ => None,
        }
    }

    pub fn and(&mut self, props: &[Prop]) -> Prop {
        let mut parts = Vec::with_capacity(props.len());
        for &prop in props {
            match &self.prop(prop).node {
                Node::True if prop.is_negated() => return Prop::FALSE,
                Node::True => {}
                Node::And(inner) if !prop.is_negated() && inner.len() <= self.most_flattened => {
                    parts.extend_from_slice(inner)
                }
                _ => parts.push(prop),
            }
        }
        parts.sort_unstable();
        parts.dedup();
        // Sorting puts a formula next to its negation.
        if parts.windows(2).any(|pair| pair[0].negated() == pair[1]) {
            return Prop::FALSE;
        }
        if let Some(simpler) = self.resolve_disjunctions(&parts) {
            return self.and(&simpler);
        }
        match parts[..] {
            [] => Prop::TRUE,
            [only] => only,
            _ => self.intern(Node::And(parts.into())),
        }
    }

    /// Drops each disjunction that a sibling satisfies, and each branch that a sibling refutes.
    ///
    /// A sibling that justifies a change is a smaller formula than the one changed, so no two
    /// changes rest on each other.
    fn resolve_disjunctions(&mut self, parts: &[Prop]) -> Option<Vec<Prop>> {
        let known = |prop: Prop| parts.binary_search(&prop).is_ok();
        let mut simpler: Option<Vec<Prop>> = None;
        for (position, &part) in parts.iter().enumerate() {
            let denials = match &self.prop(part).node {
                Node::And(denials) if part.is_negated() => denials,
                _ => continue,
            };
            let replacement = if denials.iter().any(|denial| known(denial.negated())) {
                Prop::TRUE
            } else if denials.iter().any(|&denial| known(denial)) {
                let left = Vec::from_iter(denials.iter().copied().filter(|&it| !known(it)));
                self.and(&left).negated()
            } else {
                continue;
            };
            simpler.get_or_insert_with(|| parts.to_vec())[position] = replacement;
        }
        simpler
    }

    pub fn or(&mut self, props: &[Prop]) -> Prop {
        let negations: Vec<Prop> = props.iter().map(|prop| prop.negated()).collect();
        self.and(&negations).negated()
    }

    pub fn iff(&mut self, left: Prop, right: Prop) -> Prop {
        let negate = left.is_negated() != right.is_negated();
        let (left, right) = (left.positive(), right.positive());
        let (low, high) = (left.min(right), left.max(right));
        let same = if low == high {
            Prop::TRUE
        } else if low == Prop::TRUE {
            high
        } else {
            self.intern(Node::Iff(low, high))
        };
        same.negated_if(negate)
    }

    pub fn ite(&mut self, condition: Prop, then: Prop, otherwise: Prop) -> Prop {
        if then == otherwise {
            return then;
        }
        // What both sides require is no business of the condition's: an update that adds a
        // conjunct under a condition then leaves the old formula in plain view.
        let (mut then, mut otherwise) = (self.conjuncts(then), self.conjuncts(otherwise));
        let mut common = then.clone();
        common.retain(|part| otherwise.binary_search(part).is_ok());
        then.retain(|part| common.binary_search(part).is_err());
        otherwise.retain(|part| common.binary_search(part).is_err());
        let (then, otherwise) = (self.and(&then), self.and(&otherwise));
        common.push(if then == Prop::TRUE {
            self.or(&[condition, otherwise])
        } else if otherwise == Prop::TRUE {
            self.or(&[condition.negated(), then])
        } else {
            let taken = self.and(&[condition, then]);
            let skipped = self.and(&[condition.negated(), otherwise]);
            self.or(&[taken, skipped])
        });
        self.and(&common)
    }
}
