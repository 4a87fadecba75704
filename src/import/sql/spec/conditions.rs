//! SQL's conditions as formulas.
//!
//! A condition can be NULL, or beyond the language, so it has two formulas: one that holds only if
//! it is true, and one that holds only if it is false. Neither is the other's negation.

use super::logic::{and, not, or};
use super::{Form, Model};
use crate::import::schema::{Column, Condition, Literal, Operand};
use crate::model::{EntityId, EnumId, Formula, SetExpr, SetOp, Step};

/// One column of one row.
pub struct Cell<'a> {
    entity: EntityId,
    column: &'a Column,
    form: &'a Form,
    set: SetExpr,
}

impl Model<'_> {
    pub fn cell(&self, row: SetExpr, column: &str) -> Option<Cell<'_>> {
        let (column, form) = self.forms.get(column)?;
        let set = match form.field() {
            Some(field) => SetExpr::Follow(Box::new(row), vec![Step::Forward(field)]),
            None => row,
        };
        Some(Cell {
            entity: self.entity,
            column,
            form,
            set,
        })
    }
}

impl Cell<'_> {
    pub fn set(&self) -> SetExpr {
        self.set.clone()
    }

    /// Whether the spec tells its NULL from all its values.
    pub fn is_exact(&self) -> bool {
        match self.form {
            Form::Bool(_) => self.column.is_not_null,
            Form::Link(link) => !link.may_be_stale,
            Form::Identity | Form::Value(_) | Form::Enum(..) => true,
        }
    }

    /// Holds only if it is not NULL, and the spec has its value.
    pub fn is_present(&self) -> Formula {
        match self.form {
            Form::Identity => Formula::Const(true),
            Form::Bool(_) if self.column.is_not_null => Formula::Const(true),
            _ => Formula::Some(self.set()),
        }
    }

    /// Holds only if it is NULL.
    fn is_absent(&self) -> Formula {
        and([Formula::Const(self.is_exact()), not(self.is_present())])
    }

    /// That it holds one of these values, or nothing.
    fn is_within(&self, values: &[EnumId]) -> Formula {
        let union = |left, right| SetExpr::Binary(SetOp::Union, Box::new(left), Box::new(right));
        let set = values.iter().copied().map(SetExpr::Enum).reduce(union);
        set.map_or_else(|| self.is_absent(), |set| Formula::Subset(self.set(), set))
    }

    fn is_among(&self, values: &[EnumId]) -> Formula {
        match values {
            [] => Formula::Const(false),
            [only] => Formula::Equal(self.set(), SetExpr::Enum(*only)),
            _ => and([self.is_present(), self.is_within(values)]),
        }
    }

    /// The entity and the column whose values it holds, if it stands for a row.
    fn referent(&self) -> Option<(EntityId, &str)> {
        match self.form {
            Form::Identity => Some((self.entity, &self.column.name)),
            Form::Link(link) => Some((link.to, &link.to_column)),
            _ => None,
        }
    }

    /// That the two hold the same, be it nothing. `None` if the spec can't compare them.
    pub fn matches(&self, other: &Self) -> Option<Formula> {
        let is_comparable = match (self.form, other.form) {
            (Form::Bool(_), Form::Bool(_)) => {
                let [left, right] = [self, other].map(|it| Box::new(Formula::Some(it.set())));
                return Some(Formula::Iff(left, right));
            }
            (Form::Value(_), Form::Value(_)) => self.column.kind == other.column.kind,
            (Form::Enum(_, left), Form::Enum(_, right)) => left == right,
            _ => self.referent().is_some() && self.referent() == other.referent(),
        };
        is_comparable.then(|| Formula::Equal(self.set(), other.set()))
    }
}

/// Translates the conditions on one row, and keeps track of whether anything is lost.
pub struct Reading<'a> {
    model: &'a Model<'a>,
    row: SetExpr,
    pub is_exact: bool,
}

impl<'a> Reading<'a> {
    pub fn new(model: &'a Model<'a>, row: SetExpr) -> Self {
        Self {
            model,
            row,
            is_exact: true,
        }
    }

    /// Holds only if the condition has this truth value.
    pub fn surely(&mut self, condition: &Condition, truth: bool) -> Formula {
        let known = match condition {
            Condition::And(parts) | Condition::Or(parts) => {
                let needs_all = matches!(condition, Condition::And(_)) == truth;
                let parts: Vec<_> = parts.iter().map(|part| self.surely(part, truth)).collect();
                Some(if needs_all { and(parts) } else { or(parts) })
            }
            Condition::Not(inner) => Some(self.surely(inner, !truth)),
            Condition::IsNull(operand) => self.cell(operand).map(|cell| {
                self.is_exact &= cell.is_exact();
                if truth {
                    cell.is_absent()
                } else {
                    cell.is_present()
                }
            }),
            Condition::IsTrue(operand) => {
                let flag = self
                    .cell(operand)
                    .filter(|it| matches!(it.form, Form::Bool(_)));
                flag.map(|it| Formula::Some(it.set))
                    .map(|it| if truth { it } else { not(it) })
            }
            Condition::Equal(left, right) => self.equal(left, right, truth),
            Condition::In(left, list) => self.member(left, list, truth),
            Condition::InSelect(..) | Condition::Unknown { .. } => None,
        };
        self.is_exact &= known.is_some();
        known.unwrap_or(Formula::Const(false))
    }

    fn cell(&self, operand: &Operand) -> Option<Cell<'a>> {
        match operand {
            Operand::Column(column) => self.model.cell(self.row.clone(), &column.name),
            _ => None,
        }
    }

    fn equal(&mut self, left: &Operand, right: &Operand, truth: bool) -> Option<Formula> {
        let (left, right) = match (self.cell(left), self.cell(right)) {
            (Some(left), Some(right)) => (left, right),
            (Some(_), None) => return self.member(left, std::slice::from_ref(right), truth),
            (None, _) => return self.member(right, std::slice::from_ref(left), truth),
        };
        self.is_exact &= left.is_exact() && right.is_exact();
        let same = left.matches(&right)?;
        Some(match truth {
            true if left.is_exact() && right.is_exact() => and([left.is_present(), same]),
            true => and([left.is_present(), right.is_present(), same]),
            false => and([left.is_present(), right.is_present(), not(same)]),
        })
    }

    fn member(&mut self, left: &Operand, list: &[Operand], truth: bool) -> Option<Formula> {
        let cell = self.cell(left)?;
        let literals = list.iter().map(|operand| match operand {
            Operand::Literal(literal) => Some(literal),
            _ => None,
        });
        let literals: Vec<&Literal> = literals.collect::<Option<_>>()?;
        match cell.form {
            Form::Bool(_) => {
                let listed: Vec<bool> = literals
                    .iter()
                    .map(|it| it.truth())
                    .collect::<Option<_>>()?;
                let fits = |value| Formula::Const(listed.contains(&value) == truth);
                let if_false = and([fits(false), not(Formula::Some(cell.set()))]);
                self.is_exact &= cell.is_exact() || if_false == Formula::Const(false);
                let if_true = and([fits(true), Formula::Some(cell.set())]);
                Some(or([
                    if_true,
                    and([Formula::Const(cell.is_exact()), if_false]),
                ]))
            }
            Form::Enum(_, values) => {
                let listed = literals.iter().map(|literal| match literal {
                    Literal::Text(label) => values.get(label),
                    _ => None,
                });
                let listed: Vec<_> = listed.collect::<Option<_>>()?;
                let (inside, outside): (Vec<_>, Vec<_>) =
                    values.values().partition(|it| listed.contains(it));
                // Whichever list is shorter reads better.
                Some(match truth {
                    true => cell.is_among(&inside),
                    false if outside.len() <= inside.len() => cell.is_among(&outside),
                    false => and([cell.is_present(), not(cell.is_within(&inside))]),
                })
            }
            Form::Identity | Form::Value(_) | Form::Link(_) => None,
        }
    }
}
