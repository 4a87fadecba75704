//! Whether a condition in the application's SQL is true of a row, false of it, or neither.

use super::columns::only_table;
use super::sql::{Sql, cell};
use super::{Host, Store};
use crate::import::eval::{Machine, Value};
use crate::import::rails::models::Role;
use crate::import::schema::{ColumnRef, Condition, Operand, Select};
use crate::import::trace::{Read, Term};

impl Sql<'_> {
    /// Whether a condition is true of a row, and whether it is false. It may be neither.
    pub fn truth(&self, machine: &mut Machine, row: Term, condition: &Condition) -> [Term; 2] {
        let known = match condition {
            Condition::And(parts) | Condition::Or(parts) => {
                let each: Vec<_> = parts
                    .iter()
                    .map(|it| self.truth(machine, row, it))
                    .collect();
                let sides = [0, 1].map(|side| Vec::from_iter(each.iter().map(|it| it[side])));
                Some(match condition {
                    Condition::And(_) => [
                        machine.trace.all(&sides[0]),
                        machine.trace.either(&sides[1]),
                    ],
                    _ => [
                        machine.trace.either(&sides[0]),
                        machine.trace.all(&sides[1]),
                    ],
                })
            }
            Condition::Not(inner) => {
                let [is_true, is_false] = self.truth(machine, row, inner);
                Some([is_false, is_true])
            }
            Condition::IsNull(Operand::Column(column)) => self
                .has(machine, row, column, &Value::Nil)
                .map(|it| [it, !it]),
            Condition::IsTrue(Operand::Column(column)) => self
                .has(machine, row, column, &Value::TRUE)
                .map(|it| [it, !it]),
            Condition::Equal(Operand::Column(column), other)
            | Condition::Equal(other, Operand::Column(column)) => {
                self.is_among(machine, row, column, std::slice::from_ref(other))
            }
            Condition::In(Operand::Column(column), list) => {
                self.is_among(machine, row, column, list)
            }
            Condition::Equal(Operand::Literal(a), Operand::Literal(b)) => {
                let is_number = |it| matches!(it, &crate::import::schema::Literal::Int(_));
                (is_number(a) && is_number(b)).then(|| [a == b, a != b].map(Term::truth))
            }
            Condition::InSelect(Operand::Column(column), select) => {
                self.is_selected(machine, row, column, select)
            }
            _ => None,
        };
        known.unwrap_or_else(|| {
            let [is_true, is_false] = [(); 2].map(|()| machine.unknown_truth());
            [is_true, machine.trace.and(!is_true, is_false)]
        })
    }

    fn has(
        &self,
        machine: &mut Machine,
        row: Term,
        column: &ColumnRef,
        value: &Value,
    ) -> Option<Term> {
        // In SQL an enum's label is only text, which each database treats in its own way.
        if let (Role::Enum(_, members), Some(text)) =
            (&self.cell(column)?.column.role, value.name())
            && members.iter().all(|it| it.stored != text)
        {
            return None;
        }
        Store {
            machine,
            models: self.models,
            host: &Host::default(),
        }
        .matches(self.cell(column)?, row, value, None)
        .ok()
    }

    fn is_among(
        &self,
        machine: &mut Machine,
        row: Term,
        column: &ColumnRef,
        list: &[Operand],
    ) -> Option<[Term; 2]> {
        let values: Vec<_> = list
            .iter()
            .map(|it| self.value(machine, it))
            .collect::<Option<_>>()?;
        let is_null = self.has(machine, row, column, &Value::Nil)?;
        let each: Vec<_> = values
            .iter()
            .map(|it| self.has(machine, row, column, it))
            .collect::<Option<_>>()?;
        // A list that is empty is written as NULL.
        let nulls = values.iter().map(|it| {
            if machine.is_array(it) {
                machine.unknown_truth()
            } else {
                machine.is_nil(it)
            }
        });
        let nulls: Vec<_> = nulls.collect();
        let (holds, has_null) = (machine.trace.either(&each), machine.trace.either(&nulls));
        // An array may stand for a subquery.
        let is_empty = match &values[..] {
            [only] if machine.is_array(only) => {
                let items = machine.items(only);
                machine.is_empty(&items)
            }
            all => Term::truth(all.is_empty()),
        };
        let holds = machine.trace.and(!is_null, holds);
        Some([
            holds,
            is_not_among(machine, holds, [is_null, has_null], is_empty),
        ])
    }

    /// For a key that is among the ids of some rows, or an id that is among their keys.
    fn is_selected(
        &self,
        machine: &mut Machine,
        row: Term,
        column: &ColumnRef,
        select: &Select,
    ) -> Option<[Term; 2]> {
        let inner = self.about(self.models.table_named(&select.table)?);
        let (own, theirs) = (
            self.cell(column)?,
            cell(self.models, inner.table, &select.column)?,
        );
        let is_null = self.has(machine, row, column, &Value::Nil)?;
        let rows = inner.rows(machine, select.condition.as_ref()).ok()?;
        let leads_to = |machine: &Machine, field, table| {
            only_table(self.models, machine.trace.tables.targets(field))
                == Some(self.models.root(table))
        };
        let (found, may_be_null) = match (&own.column.role, &theirs.column.role) {
            (&Role::Key(Some(field), None), Role::Id) if leads_to(machine, field, inner.table) => (
                machine.trace.read_now(Read::Backward(field), &[rows]),
                false,
            ),
            (Role::Id, &Role::Key(Some(field), None)) if leads_to(machine, field, self.table) => (
                machine.trace.read_now(Read::Forward(field), &[rows]),
                !theirs.column.is_not_null,
            ),
            _ => return None,
        };
        let shared = machine.trace.intersection(row, found);
        let (holds, has_null) = (
            machine.trace.some(shared),
            if may_be_null {
                machine.unknown_truth()
            } else {
                Term::FALSE
            },
        );
        let is_empty = !machine.trace.some(rows);
        Some([
            holds,
            is_not_among(machine, holds, [is_null, has_null], is_empty),
        ])
    }
}

/// `NOT IN` fails for a NULL on either side, but holds even of NULL if the list is empty.
fn is_not_among(
    machine: &mut Machine,
    is_among: Term,
    [is_null, has_null]: [Term; 2],
    is_empty: Term,
) -> Term {
    let can_differ = machine.trace.or(!is_null, is_empty);
    machine.trace.all(&[can_differ, !is_among, !has_null])
}
