//! Validations as invariants, and what the database enforces as constraints.

mod guesses;
mod shorthands;

pub use guesses::guesses;
pub use shorthands::shorthands;

use super::models::{Column, Models, Role, Rule, RuleKind};
use super::store::Sql;
use crate::import::document::Claim;
use crate::import::eval::{Machine, Value};
use crate::import::place::Place;
use crate::import::ruby::{Line, Sym, sym};
use crate::import::trace::{Site, Term, formula};
use crate::model::{
    BoundId, Comparison, EntityId, FieldId, Formula, Quantifier, SetExpr, SetOp, Step,
};

const ROW: u8 = 60;
const OTHER: u8 = 61;
const MOST_STEPS: u64 = 100_000;

fn variable(number: u8) -> SetExpr {
    SetExpr::Bound(BoundId(number.into()))
}

fn read(row: u8, field: FieldId) -> SetExpr {
    SetExpr::Follow(Box::new(variable(row)), vec![Step::Forward(field)])
}

fn has(row: u8, field: FieldId) -> Formula {
    Formula::Some(read(row, field))
}

fn forall(row: u8, rows: SetExpr, premises: Vec<Formula>, conclusion: Formula) -> Formula {
    let mut premises: Vec<_> = premises
        .into_iter()
        .filter(|it| *it != Formula::Const(true))
        .collect();
    let body = match premises.len() {
        0 => conclusion,
        1 => Formula::Implies(Box::new(premises.remove(0)), Box::new(conclusion)),
        _ => Formula::Implies(Box::new(Formula::And(premises)), Box::new(conclusion)),
    };
    Formula::Quantified(
        Quantifier::Forall,
        BoundId(row.into()),
        rows,
        Box::new(body),
    )
}

fn not_null(row: u8, column: &Column) -> Formula {
    match column.role {
        Role::Value(field, Some(is_blank)) => {
            Formula::Or(vec![has(row, field), has(row, is_blank)])
        }
        Role::Bool(field, Some(is_null)) => Formula::Or(vec![
            has(row, field),
            Formula::Not(Box::new(has(row, is_null))),
        ]),
        Role::Bool(..) => Formula::Const(true),
        ref role => role
            .field()
            .map_or(Formula::Const(true), |field| has(row, field)),
    }
}

/// NULL agrees with NULL.
fn agree(column: &Column) -> Vec<Formula> {
    let both = |field| Formula::Iff(Box::new(has(ROW, field)), Box::new(has(OTHER, field)));
    let (field, companion) = match column.role {
        Role::Value(field, companion) | Role::Bool(field, companion) => (field, companion),
        Role::Key(Some(field), _) | Role::Enum(field, _) => (field, None),
        _ => return Vec::new(),
    };
    let same = if matches!(column.role, Role::Bool(..)) {
        both(field)
    } else {
        Formula::Equal(read(ROW, field), read(OTHER, field))
    };
    [same]
        .into_iter()
        .chain(companion.map(|it| Formula::Or(vec![has(ROW, field), both(it)])))
        .collect()
}

struct Writer<'a> {
    /// Whether a condition may be about the rows that refer to its own. A validation's may not.
    looks_back: bool,
    machine: &'a mut Machine,
    models: &'a Models,
}

/// The invariants, the constraints, and the rules that are neither.
pub fn claims(
    machine: &mut Machine,
    models: &Models,
) -> (Vec<Claim>, Vec<Claim>, Vec<(Place, String)>) {
    let mut writer = Writer {
        machine,
        models,
        looks_back: false,
    };
    let (mut invariants, mut constraints, mut left_out) =
        (Vec::new(), Vec::new(), models.left_out.clone());
    for rule in &models.rules {
        match writer.invariant(rule) {
            Some(formula) => invariants.push(Claim {
                name: rule.name.clone(),
                formula,
                place: rule.place.clone(),
            }),
            None => left_out.push((
                rule.place.clone(),
                format!(
                    "`{}`, whose condition is not about the row alone",
                    rule.name
                ),
            )),
        }
    }
    for (&entity, table) in &models.tables {
        for column in (table.columns.values())
            .flat_map(Column::and_its_mirror)
            .filter(|it| it.is_not_null && !matches!(it.role, Role::Bool(..)))
        {
            if let Some(field) = column
                .role
                .field()
                .filter(|_| column.not_null_name.is_some() || !matches!(column.role, Role::Key(..)))
            {
                let formula = forall(
                    ROW,
                    writer.not_stale(entity, [field]),
                    Vec::new(),
                    not_null(ROW, column),
                );
                constraints.push(Claim {
                    name: models.not_null_name(entity, field),
                    formula,
                    place: column.place.clone(),
                });
            }
        }
        for index in table.indexes.iter().filter(|it| it.is_modelled) {
            let covered = index.source.condition.as_ref().map(|condition| {
                writer.of_both(entity, |machine, row| {
                    Some(Sql::new(models, entity).truth(machine, row, condition)[0])
                })
            });
            // Rows with no polymorphic key may still differ in the type that is left beside it.
            let filled = (index.columns.iter())
                .map(|it| table.columns[it].as_read())
                .filter(|it| {
                    index.source.nulls_are_distinct || matches!(it.role, Role::Key(_, Some(_)))
                })
                .map(|it| not_null(ROW, it));
            let premises = filled
                .chain(covered.map_or(Vec::new(), |it| it.unwrap_or(vec![Formula::Const(false)])))
                .collect();
            constraints.push(Claim {
                name: index.name.clone(),
                formula: writer.unique(entity, &index.columns, premises),
                place: index.source.place.clone(),
            });
        }
    }
    left_out.sort();
    (invariants, constraints, left_out)
}

impl Writer<'_> {
    fn invariant(&mut self, rule: &Rule) -> Option<Formula> {
        let (entity, table) = (rule.entity, self.models.table(rule.entity));
        let class = Value::Class(self.models.classes[entity]);
        let mut premises = match rule.condition {
            Some(number) => self.of_both(entity, |machine, row| {
                let holds = machine
                    .call(
                        &class,
                        "__validation_applies",
                        [Value::Int(number), Value::Term(row)],
                    )
                    .ok()?;
                Some(machine.truth(&holds))
            })?,
            None => Vec::new(),
        };
        Some(match rule.kind {
            RuleKind::Present(field) => {
                premises.truncate(1);
                let rows = self.not_stale(entity, [field]);
                forall(ROW, rows, premises, has(ROW, field))
            }
            RuleKind::Unique {
                ref columns,
                allows_nil,
                allows_blank,
            } => {
                let first = table.columns[columns.first()?].as_read();
                premises.extend(allows_nil.then(|| not_null(ROW, first)));
                premises.extend(
                    first
                        .role
                        .field()
                        .filter(|_| allows_blank)
                        .map(|it| has(ROW, it)),
                );
                self.unique(entity, columns, premises)
            }
            RuleKind::HasOne(field, owner) => {
                let mut rows =
                    SetExpr::Follow(Box::new(variable(ROW)), vec![Step::Backward(field)]);
                if self.models.root(entity) != entity {
                    rows = SetExpr::Binary(
                        SetOp::Intersection,
                        Box::new(rows),
                        Box::new(SetExpr::All(entity)),
                    );
                }
                forall(
                    ROW,
                    SetExpr::All(owner),
                    Vec::new(),
                    Formula::Count(rows, Comparison::Le, 1),
                )
            }
        })
    }

    /// A condition on a row, said of each of two. `None` unless the spec can say it exactly.
    fn of_both(
        &mut self,
        entity: EntityId,
        condition: impl Fn(&mut Machine, Term) -> Option<Term>,
    ) -> Option<Vec<Formula>> {
        let each = [ROW, OTHER].into_iter().map(|number| {
            let row = self.machine.trace.variable(number, entity);
            self.exactly(|machine| condition(machine, row))
        });
        each.collect()
    }

    /// What some Ruby tests, if the spec can say it exactly.
    fn exactly(&mut self, condition: impl Fn(&mut Machine) -> Option<Term>) -> Option<Formula> {
        let mut holds = None;
        let site = Site {
            line: Line::default(),
            method: sym("rule"),
        };
        let notes = self.machine.enter(site, MOST_STEPS, |machine| {
            holds = condition(machine).map(|it| machine.trace.and(machine.guard(), it));
            Ok(Value::Nil)
        });
        formula(
            &self.machine.trace,
            holds.filter(|&it| it != Term::FALSE && notes.is_empty())?,
            self.looks_back,
        )
    }

    fn unique(&self, entity: EntityId, columns: &[Sym], mut premises: Vec<Formula>) -> Formula {
        let columns = (columns.iter()).map(|it| self.models.table(entity).columns[it].as_read());
        premises.extend(columns.clone().flat_map(agree));
        let (rows, same) = (
            self.not_stale(entity, columns.filter_map(|it| it.role.field())),
            Formula::Equal(variable(ROW), variable(OTHER)),
        );
        forall(
            ROW,
            rows.clone(),
            Vec::new(),
            forall(OTHER, rows, premises, same),
        )
    }

    /// A key that dangles reads as empty here, but the database still holds it.
    fn not_stale(&self, entity: EntityId, fields: impl IntoIterator<Item = FieldId>) -> SetExpr {
        (fields.into_iter())
            .filter(|&it| self.machine.trace.tables.dangles(it))
            .fold(SetExpr::All(entity), |rows, field| {
                SetExpr::Binary(
                    SetOp::Difference,
                    Box::new(rows),
                    Box::new(SetExpr::Stale(field)),
                )
            })
    }
}
