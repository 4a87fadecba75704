//! Builds formulas that read well: no constants inside them, and no double negations.

use crate::model::{BoundId, EntityId, Formula, Quantifier, SetExpr};

pub const ROW: BoundId = BoundId(0);
pub const OTHER: BoundId = BoundId(1);

pub fn and(parts: impl IntoIterator<Item = Formula>) -> Formula {
    join(parts, true)
}

pub fn or(parts: impl IntoIterator<Item = Formula>) -> Formula {
    join(parts, false)
}

fn join(parts: impl IntoIterator<Item = Formula>, is_and: bool) -> Formula {
    let mut kept = Vec::new();
    for part in parts {
        let inner = match part {
            Formula::Const(truth) if truth == is_and => continue,
            Formula::Const(_) => return part,
            Formula::And(inner) if is_and => inner,
            Formula::Or(inner) if !is_and => inner,
            other => vec![other],
        };
        for each in inner {
            if !kept.contains(&each) {
                kept.push(each);
            }
        }
    }
    match kept.len() {
        0 | 1 => kept.pop().unwrap_or(Formula::Const(is_and)),
        _ if is_and => Formula::And(kept),
        _ => Formula::Or(kept),
    }
}

pub fn not(formula: Formula) -> Formula {
    match formula {
        Formula::Const(truth) => Formula::Const(!truth),
        Formula::Not(inner) => *inner,
        Formula::And(parts) => or(parts.into_iter().map(not)),
        Formula::Or(parts) => and(parts.into_iter().map(not)),
        other => Formula::Not(Box::new(other)),
    }
}

pub fn implies(premise: Formula, conclusion: Formula) -> Formula {
    match (premise, conclusion) {
        (premise @ Formula::Const(_), conclusion) | (premise, conclusion @ Formula::Const(_)) => {
            or([not(premise), conclusion])
        }
        (premise, conclusion) => Formula::Implies(Box::new(premise), Box::new(conclusion)),
    }
}

pub fn forall(row: BoundId, entity: EntityId, body: Formula) -> Formula {
    match body {
        Formula::Const(true) => body,
        _ => Formula::Quantified(
            Quantifier::Forall,
            row,
            SetExpr::All(entity),
            Box::new(body),
        ),
    }
}

pub fn exists(row: BoundId, entity: EntityId, body: Formula) -> Formula {
    Formula::Quantified(
        Quantifier::Exists,
        row,
        SetExpr::All(entity),
        Box::new(body),
    )
}
