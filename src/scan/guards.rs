//! Guesses that a row is made only while its parent has a flag, or lacks it, where most writers look at that flag.

use std::collections::{BTreeMap, BTreeSet};

use super::assembly::field_for;
use crate::findings::{CheckVerdict, SpecReport};
use crate::import::inventory::{Column, ColumnKind, Ground, Inventory, Rule, RuleKind};
use crate::model::{
    Action, ActionId, Claim, EntityId, FieldId, Formula, Model, Moment, Quantifier, Relation,
    SetExpr, SetOp, Step, StmtKind, statements,
};
use crate::syntax::ast::{Name, Settings};

/// One writer's test is no habit.
const FEWEST_KEEPERS: usize = 2;

/// Every guard that the schema allows, in both senses.
pub fn candidates(inventory: &Inventory) -> Vec<(String, Rule)> {
    let mut all = Vec::new();
    for (entity, table) in &inventory.tables {
        for (name, column) in &table.columns {
            let Some((key, link)) = column.key().zip(column.field.as_ref()) else {
                continue;
            };
            let ([parent], None) = (&key.targets[..], &key.type_column) else {
                continue;
            };
            let flags = inventory.table(parent).into_iter();
            let flags = flags.flat_map(|it| &it.columns).filter(|it| is_flag(it.1));
            for (flag, _) in flags {
                for (word, is_set) in [("if", true), ("unless", false)] {
                    let rule = Rule {
                        entity: entity.clone(),
                        columns: vec![name.clone()],
                        kind: RuleKind::Guard {
                            parent: parent.clone(),
                            flag: flag.clone(),
                            is_set,
                        },
                        is_conditional: true,
                        place: key.place.clone(),
                        guessed_from: Some(Ground::CommonGuard),
                    };
                    all.push((format!("{entity}.{link}.{word}_{flag}"), rule));
                }
            }
        }
    }
    all
}

/// A time such as `closed_at` is one too.
fn is_flag(column: &Column) -> bool {
    column.field.is_some()
        && (column.kind == ColumnKind::Boolean
            || column.kind == ColumnKind::Time && !column.is_not_null)
}

/// Gives each guard that is adopted or common to the actions that create its rows. Returns those that are still guesses.
pub fn add_postconditions(
    model: &mut Model,
    inventory: &Inventory,
    settings: &Settings,
) -> Vec<String> {
    let mut writers: BTreeMap<EntityId, Vec<ActionId>> = BTreeMap::new();
    let mut tested = BTreeMap::new();
    for (id, action) in model.actions.iter() {
        let creates = model.footprint(action, &action.body).creates;
        if !creates.is_empty() {
            tested.insert(id, tested_fields(model, action));
        }
        for (entity, _) in (model.entities.iter()).filter(|it| !it.1.concrete.is_disjoint(&creates))
        {
            writers.entry(entity).or_default().push(id);
        }
    }
    let mut guesses = Vec::new();
    for (name, rule) in &inventory.rules {
        let Some(guard) = Guard::of(rule, model, inventory) else {
            continue;
        };
        let is_in = |names: &[Name]| names.iter().any(|it| it.text == *name);
        let writers = writers.get(&guard.entity).map_or(&[][..], Vec::as_slice);
        let tests = |id: &&ActionId| tested.get(id).is_some_and(|it| it.contains(&guard.flag));
        if !is_in(&settings.adopt) {
            if is_in(&settings.dismiss)
                || !is_most(writers.iter().filter(tests).count(), writers.len())
            {
                continue;
            }
            guesses.push(name.clone());
        }
        let claim = Claim {
            name: name.clone(),
            formula: guard.formula(model),
            span: model.fields[guard.link].span,
        };
        for &id in writers {
            model.actions[id].add_lasting_ensures(claim.clone());
        }
    }
    guesses
}

/// Whether most writers keep a guard. That tells its sense, and a test of the flag for another end.
pub fn is_habit(guess: &str, report: &SpecReport) -> bool {
    let checks = Vec::from_iter(report.checks.iter().filter(|it| it.property == guess));
    let kept = checks
        .iter()
        .filter(|it| it.verdict == CheckVerdict::Proved);
    is_most(kept.count(), checks.len())
}

fn is_most(keepers: usize, writers: usize) -> bool {
    keepers >= FEWEST_KEEPERS && 2 * keepers > writers
}

fn tested_fields(model: &Model, action: &Action) -> BTreeSet<FieldId> {
    let tests = statements(&action.body).into_iter().filter(|stmt| {
        use StmtKind::{If, Let, PickOne, Require, SetVar};
        matches!(
            stmt.kind,
            If(..) | Require(_) | Let(..) | SetVar(..) | PickOne(..)
        )
    });
    let reads = tests.flat_map(|stmt| model.own_footprint(action, &stmt.kind).reads);
    let fields = reads.filter_map(|read| match read {
        Relation::Field(id) => Some(id),
        _ => None,
    });
    fields.collect()
}

struct Guard {
    entity: EntityId,
    link: FieldId,
    flag: FieldId,
    parent: EntityId,
    is_set: bool,
}

impl Guard {
    fn of(rule: &Rule, model: &Model, inventory: &Inventory) -> Option<Self> {
        let RuleKind::Guard {
            parent,
            flag,
            is_set,
        } = &rule.kind
        else {
            return None;
        };
        let link = field_for(model, inventory, &rule.entity, rule.columns.first()?)?;
        let flag = field_for(model, inventory, parent, flag)?;
        Some(Self {
            entity: model.fields[link].owner,
            link,
            flag,
            parent: model.fields[flag].owner,
            is_set: *is_set,
        })
    }

    /// No new row refers to a parent that was closed to it when the action began.
    fn formula(&self, model: &mut Model) -> Formula {
        let [row, parent] = ["row", "parent"].map(|it| model.bound_names.push(it.to_owned()));
        let read =
            |of, field| SetExpr::Follow(Box::new(SetExpr::Bound(of)), vec![Step::Forward(field)]);
        let old = |rows| Box::new(SetExpr::At(Moment::ActionStart, Box::new(rows)));
        let not = |formula| Box::new(Formula::Not(Box::new(formula)));
        let has_flag = Formula::Some(read(parent, self.flag));
        let is_closed = match self.is_set {
            true => not(has_flag),
            false => Box::new(has_flag),
        };
        let closed = SetExpr::Filter(parent, Box::new(SetExpr::All(self.parent)), is_closed);
        let all = SetExpr::All(self.entity);
        let new = SetExpr::Binary(SetOp::Difference, Box::new(all.clone()), old(all));
        let link = Box::new(read(row, self.link));
        let is_late = Formula::Some(SetExpr::Binary(SetOp::Intersection, link, old(closed)));
        Formula::Quantified(Quantifier::Forall, row, new, not(is_late))
    }
}
