//! Replacing parts of expressions.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use super::{Formula, SetExpr, VarId};

/// Gives the replacement for a set, or `None` to look inside it.
pub type Replace<'a> = dyn Fn(&SetExpr) -> Option<SetExpr> + 'a;

/// What sets and formulas have in common.
pub trait Expression: Sized {
    fn rewrite(&self, replace: &Replace) -> Self;

    fn substitute(&self, part: &SetExpr, with: &SetExpr) -> Self {
        self.rewrite(&|set| (set == part).then(|| with.clone()))
    }

    fn variables(&self) -> BTreeSet<VarId> {
        let found = RefCell::new(BTreeSet::new());
        self.rewrite(&|set| {
            if let SetExpr::Var(var) = set {
                found.borrow_mut().insert(*var);
            }
            None
        });
        found.into_inner()
    }

    /// How many sets it is made of.
    fn size(&self) -> usize {
        let count = Cell::new(0);
        self.rewrite(&|_| {
            count.update(|count| count + 1);
            None
        });
        count.get()
    }
}

impl Expression for SetExpr {
    fn rewrite(&self, replace: &Replace) -> Self {
        let set = |set: &SetExpr| Box::new(set.rewrite(replace));
        let formula = |formula: &Formula| Box::new(formula.rewrite(replace));
        replace(self).unwrap_or_else(|| match self {
            Self::Follow(from, steps) => Self::Follow(set(from), steps.clone()),
            Self::Closure(from, steps) => Self::Closure(set(from), steps.clone()),
            Self::Binary(op, a, b) => Self::Binary(*op, set(a), set(b)),
            Self::Filter(id, range, test) => Self::Filter(*id, set(range), formula(test)),
            Self::Truth(inner) => Self::Truth(formula(inner)),
            Self::At(moment, inner) => Self::At(*moment, set(inner)),
            Self::Empty
            | Self::All(_)
            | Self::Enum(_)
            | Self::Var(_)
            | Self::Bound(_)
            | Self::Stale(_)
            | Self::Visited => self.clone(),
        })
    }
}

impl Expression for Formula {
    fn rewrite(&self, replace: &Replace) -> Self {
        let set = |set: &SetExpr| set.rewrite(replace);
        let formula = |formula: &Formula| Box::new(formula.rewrite(replace));
        let each = |parts: &[Formula]| parts.iter().map(|part| part.rewrite(replace)).collect();
        match self {
            Self::Const(value) => Self::Const(*value),
            Self::Not(inner) => Self::Not(formula(inner)),
            Self::And(parts) => Self::And(each(parts)),
            Self::Or(parts) => Self::Or(each(parts)),
            Self::Implies(a, b) => Self::Implies(formula(a), formula(b)),
            Self::Iff(a, b) => Self::Iff(formula(a), formula(b)),
            Self::Quantified(quantifier, id, range, body) => {
                Self::Quantified(*quantifier, *id, set(range), formula(body))
            }
            Self::Subset(a, b) => Self::Subset(set(a), set(b)),
            Self::Equal(a, b) => Self::Equal(set(a), set(b)),
            Self::Some(inner) => Self::Some(set(inner)),
            Self::Count(inner, comparison, n) => Self::Count(set(inner), *comparison, *n),
            Self::At(moment, inner) => Self::At(*moment, formula(inner)),
        }
    }
}
