//! Turns an expression into a condition with the same truth table, or else into an unknown one.

use sqlparser::ast::{
    BinaryOperator, Distinct, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, GroupByExpr,
    InTarget, Query, SelectItem, SetExpr, UnaryOperator, Value,
};

use super::names;
use super::operand::{Scope, bare};
use crate::import::schema::{Condition, Literal, Operand, Select};

/// Bounds the forms that are spelt out by repeating their parts.
const MOST_PARTS: usize = 16;

impl Scope {
    pub fn condition(&self, expr: &Expr) -> Condition {
        self.known(expr).unwrap_or_else(|| Condition::Unknown {
            columns: self.columns(expr),
        })
    }

    fn known_operand(&self, expr: &Expr) -> Option<Operand> {
        Some(self.operand(expr)).filter(|operand| *operand != Operand::Unknown)
    }

    fn known(&self, expr: &Expr) -> Option<Condition> {
        Some(match expr {
            Expr::Nested(inner) => self.condition(inner),
            _ if is_spliced(expr) => return None,
            Expr::BinaryOp {
                op: op @ BinaryOperator::And,
                ..
            } => Condition::And(self.chain(expr, op)),
            Expr::BinaryOp {
                op: op @ BinaryOperator::Or,
                ..
            } => Condition::Or(self.chain(expr, op)),
            Expr::UnaryOp {
                op: UnaryOperator::Not,
                expr,
            } => self.condition(expr).negated(),
            Expr::BinaryOp { left, op, right } => self.comparison(left, op, right)?,
            Expr::IsNull(it) => Condition::IsNull(self.known_operand(it)?),
            Expr::IsNotNull(it) => Condition::IsNull(self.known_operand(it)?).negated(),
            Expr::IsTrue(it) => Condition::IsTrue(self.known_operand(it)?),
            Expr::IsNotTrue(it) => Condition::IsTrue(self.known_operand(it)?).negated(),
            Expr::IsFalse(it) => is_false(self.known_operand(it)?),
            Expr::IsNotFalse(it) => is_false(self.known_operand(it)?).negated(),
            Expr::IsNotDistinctFrom(left, right) => self.is_same(left, right)?,
            Expr::IsDistinctFrom(left, right) => self.is_same(left, right)?.negated(),
            Expr::In {
                expr,
                target,
                negated,
                ..
            } => {
                let operand = self.known_operand(expr)?;
                let member = match target {
                    InTarget::List(list) => Condition::In(operand, self.list(list)?),
                    InTarget::Subquery(query) => {
                        Condition::InSelect(operand, Box::new(select(query)?))
                    }
                    _ => return None,
                };
                if *negated { member.negated() } else { member }
            }
            Expr::AnyOp {
                left,
                compare_op: BinaryOperator::Eq,
                right,
                ..
            } => self.in_array(left, right)?,
            Expr::AllOp {
                left,
                compare_op: BinaryOperator::NotEq,
                right,
            } => self.in_array(left, right)?.negated(),
            _ => match self.operand(expr) {
                Operand::Literal(Literal::Bool(true)) => Condition::And(Vec::new()),
                Operand::Literal(Literal::Bool(false)) => Condition::Or(Vec::new()),
                column @ Operand::Column(_) => {
                    Condition::Equal(column, Operand::Literal(Literal::Bool(true)))
                }
                _ => return None,
            },
        })
    }

    fn chain(&self, expr: &Expr, joint: &BinaryOperator) -> Vec<Condition> {
        let (mut parts, mut rest) = (Vec::new(), expr);
        while let Expr::BinaryOp { left, op, right } = rest
            && op == joint
        {
            parts.push(self.condition(right));
            rest = left;
        }
        parts.push(self.condition(rest));
        parts.reverse();
        parts
    }

    fn comparison(&self, left: &Expr, op: &BinaryOperator, right: &Expr) -> Option<Condition> {
        if let Some(count) = self.count_of_present(left, op, right) {
            return Some(count);
        }
        if !matches!(op, BinaryOperator::Eq | BinaryOperator::NotEq) {
            return None;
        }
        let equal = match (self.known_operand(left), self.known_operand(right)) {
            (Some(left), Some(right)) => Condition::Equal(left, right),
            _ => {
                let side = |it| self.known(bare(it)).filter(|it| size(it) <= MOST_PARTS);
                let both = [side(left)?, side(right)?];
                let neither = both.clone().map(Condition::negated);
                Condition::Or(vec![
                    Condition::And(both.into()),
                    Condition::And(neither.into()),
                ])
            }
        };
        Some(if *op == BinaryOperator::Eq {
            equal
        } else {
            equal.negated()
        })
    }

    /// `num_nonnulls(a, b, …) = 1`, and the like with `<=` and `>=`.
    fn count_of_present(
        &self,
        left: &Expr,
        op: &BinaryOperator,
        right: &Expr,
    ) -> Option<Condition> {
        let Expr::Function(function) = bare(left) else {
            return None;
        };
        let FunctionArguments::List(list) = &function.args else {
            return None;
        };
        if names::object(&function.name) != "num_nonnulls"
            || list.args.len() > MOST_PARTS
            || self.operand(right) != Operand::Literal(Literal::Int(1))
        {
            return None;
        }
        let absent = list.args.iter().map(|argument| match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(it)) => {
                self.known_operand(it).map(Condition::IsNull)
            }
            _ => None,
        });
        let absent: Vec<Condition> = absent.collect::<Option<_>>()?;
        let mut at_most: Vec<Condition> = (absent.iter().enumerate())
            .flat_map(|(position, first)| {
                let later = absent.iter().skip(position + 1);
                later.map(|second| Condition::Or(vec![first.clone(), second.clone()]))
            })
            .collect();
        let at_least = Condition::Or(absent.into_iter().map(Condition::negated).collect());
        match op {
            BinaryOperator::GtEq => return Some(at_least),
            BinaryOperator::LtEq => {}
            BinaryOperator::Eq => at_most.insert(0, at_least),
            _ => return None,
        }
        Some(Condition::And(at_most))
    }

    fn is_same(&self, left: &Expr, right: &Expr) -> Option<Condition> {
        let (left, right) = (self.known_operand(left)?, self.known_operand(right)?);
        let absent = [&left, &right].map(|it| Condition::IsNull(it.clone()));
        let mut equal = Vec::from(absent.clone().map(Condition::negated));
        equal.push(Condition::Equal(left, right));
        Some(Condition::Or(vec![
            Condition::And(absent.into()),
            Condition::And(equal),
        ]))
    }

    fn list(&self, list: &[Expr]) -> Option<Vec<Operand>> {
        list.iter().map(|it| self.known_operand(it)).collect()
    }

    fn in_array(&self, left: &Expr, array: &Expr) -> Option<Condition> {
        match bare(array) {
            Expr::Array(array) => Some(Condition::In(
                self.known_operand(left)?,
                self.list(&array.elem)?,
            )),
            Expr::Cast {
                expr, data_type, ..
            } if data_type.to_string() == "TEXT[]" => self.in_array(left, expr),
            _ => None,
        }
    }
}

/// Whether a bind stands for a part of the condition. That may hold an `OR`, which would regroup
/// all the parts up to the nearest parentheses.
fn is_spliced(expr: &Expr) -> bool {
    let mut pending = vec![expr];
    while let Some(expr) = pending.pop() {
        match expr {
            Expr::Value(value) if matches!(value.value, Value::Placeholder(_)) => return true,
            Expr::UnaryOp {
                op: UnaryOperator::Not,
                expr,
            } => pending.push(expr),
            Expr::BinaryOp {
                left,
                op: BinaryOperator::And | BinaryOperator::Or,
                right,
            } => {
                pending.extend([&**left, &**right]);
            }
            _ => {}
        }
    }
    false
}

fn is_false(operand: Operand) -> Condition {
    Condition::And(vec![
        Condition::IsNull(operand.clone()).negated(),
        Condition::Equal(operand, Operand::Literal(Literal::Bool(false))),
    ])
}

fn size(condition: &Condition) -> usize {
    match condition {
        Condition::And(parts) | Condition::Or(parts) => 1 + parts.iter().map(size).sum::<usize>(),
        Condition::Not(inner) => size(inner),
        _ => 1,
    }
}

fn select(query: &Query) -> Option<Select> {
    let SetExpr::Select(select) = &*query.body else {
        return None;
    };
    let is_plain = query.with.is_none()
        && query.limit_clause.is_none()
        && query.fetch.is_none()
        && query.locks.iter().all(|lock| lock.nonblock.is_none())
        && select.top.is_none()
        && select.having.is_none()
        && !matches!(select.distinct, Some(Distinct::On(_)))
        && matches!(&select.group_by, GroupByExpr::Expressions(keys, _) if keys.is_empty());
    let ([from], [SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. }]) =
        (select.from.as_slice(), select.projection.as_slice())
    else {
        return None;
    };
    let scope = Scope::of(from).filter(|_| is_plain)?;
    let Operand::Column(column) = scope.operand(expr) else {
        return None;
    };
    Some(Select {
        table: scope.table()?.clone(),
        column: column.name,
        condition: select.selection.as_ref().map(|it| scope.condition(it)),
    })
}
