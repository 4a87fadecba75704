//! What the database enforces, as constraints. Each holds of every store that the database allows.

use rustc_hash::FxHashSet;

use super::conditions::Reading;
use super::links::{carrier, pairs};
use super::logic::{OTHER, ROW, and, exists, forall, implies, not};
use super::{Builder, Form, Model, left_out};
use crate::import::document::{Claim, Document};
use crate::import::place::Place;
use crate::import::schema::{Check, ForeignKey, Gap, IndexKey, OnDelete, UniqueIndex};
use crate::model::{self, Formula, SetExpr};

impl Builder<'_> {
    pub fn declare_constraints(&mut self) {
        let (mut claims, mut gaps) = (Vec::new(), Vec::new());
        for model in self.models.values() {
            let mut rules = Rules {
                builder: self,
                model,
                claims: &mut claims,
                gaps: &mut gaps,
            };
            rules.not_nulls();
            rules.primary_key();
            model
                .table
                .unique_indexes
                .iter()
                .for_each(|it| rules.unique_index(it));
            model
                .table
                .foreign_keys
                .iter()
                .for_each(|it| rules.foreign_key(it));
            model.table.checks.iter().for_each(|it| rules.check(it));
        }
        let mut taken = FxHashSet::default();
        for claim in &mut claims {
            let (usual, mut number) = (claim.name.clone(), 1);
            while !taken.insert(claim.name.clone()) {
                number += 1;
                claim.name = format!("{usual}_{number}");
            }
        }
        self.document.constraints = claims;
        self.gaps.extend(gaps);
    }
}

/// Those of one table.
struct Rules<'a> {
    builder: &'a Builder<'a>,
    model: &'a Model<'a>,
    claims: &'a mut Vec<Claim>,
    gaps: &'a mut Vec<Gap>,
}

impl Rules<'_> {
    fn document(&self) -> &Document {
        &self.builder.document
    }

    /// Whether it says anything.
    fn claim(&mut self, subject: &str, kind: &str, formula: Formula, place: &Place) -> bool {
        let says_something = formula != Formula::Const(true);
        if says_something {
            let name = format!(
                "{}.{subject}.{kind}",
                self.document().entities[self.model.entity].name
            );
            self.claims.push(Claim {
                name,
                formula,
                place: place.clone(),
            });
        }
        says_something
    }

    fn leave_out(&mut self, kind: &str, name: &str, place: &Place, is_partly_said: bool) {
        let part = if is_partly_said { "part of " } else { "" };
        self.gaps
            .push(left_out(place, format!("{part}the {kind} `{name}`"), false));
    }

    fn of_every_row(&self, body: Formula) -> Formula {
        forall(ROW, self.model.entity, body)
    }

    /// The names of their fields, such as `user+title`.
    fn subject<'c>(&self, columns: impl IntoIterator<Item = &'c String>) -> String {
        let name = |column: &'c String| {
            let field = self
                .model
                .forms
                .get(column.as_str())
                .and_then(|(_, form)| form.field());
            field.map_or(column.as_str(), |field| &self.document().fields[field].name)
        };
        columns.into_iter().map(name).collect::<Vec<_>>().join("+")
    }

    fn not_nulls(&mut self) {
        for column in self.model.table.columns.iter().filter(|it| it.is_not_null) {
            match self.model.cell(SetExpr::Bound(ROW), &column.name) {
                Some(cell) if cell.is_exact() => {
                    let formula = self.of_every_row(cell.is_present());
                    self.claim(
                        &self.subject([&column.name]),
                        "not_null",
                        formula,
                        &column.place,
                    );
                }
                Some(_) => {
                    let name = format!("{}.{}", self.model.table.name, column.name);
                    self.leave_out("NOT NULL of", &name, &column.place, false);
                }
                None => {}
            }
        }
    }

    fn primary_key(&mut self) {
        let table = self.model.table;
        if !table.primary_key.is_empty() {
            self.unique_index(&UniqueIndex {
                name: format!("{}_pkey", table.name),
                place: table.place.clone(),
                keys: table
                    .primary_key
                    .iter()
                    .cloned()
                    .map(IndexKey::Column)
                    .collect(),
                condition: None,
                nulls_are_distinct: true,
                is_deferred: false,
            });
        }
    }

    fn unique_index(&mut self, index: &UniqueIndex) {
        let is_identity = |column: &String| {
            matches!(
                self.model.forms.get(column.as_str()),
                Some((_, Form::Identity))
            )
        };
        if index
            .keys
            .iter()
            .any(|key| matches!(key, IndexKey::Column(it) if is_identity(it)))
        {
            return;
        }
        let mut is_exact = true;
        let mut collide = Vec::new();
        if let Some(condition) = &index.condition {
            for row in [ROW, OTHER] {
                let mut reading = Reading::new(self.model, SetExpr::Bound(row));
                collide.push(reading.surely(condition, true));
                is_exact &= reading.is_exact;
            }
        }
        for key in &index.keys {
            let is_column = matches!(key, IndexKey::Column(_));
            is_exact &= is_column;
            for column in key.columns() {
                let found = self.same_key(column, is_column && !index.nulls_are_distinct);
                let (same, is_all) = found.unwrap_or((Formula::Const(false), false));
                collide.push(same);
                is_exact &= is_all;
            }
        }
        let same_row = Formula::Equal(SetExpr::Bound(ROW), SetExpr::Bound(OTHER));
        let formula = self.of_every_row(forall(
            OTHER,
            self.model.entity,
            implies(and(collide), same_row),
        ));
        let subject = Some(self.subject(index.columns())).filter(|it| !it.is_empty());
        let is_said = self.claim(
            subject.as_ref().unwrap_or(&index.name),
            "unique_index",
            formula,
            &index.place,
        );
        if !is_exact {
            self.leave_out("unique index", &index.name, &index.place, is_said);
        }
    }

    /// Holds only if two rows collide on this column, and whether it holds whenever they do.
    fn same_key(&self, column: &str, nulls_collide: bool) -> Option<(Formula, bool)> {
        let [row, other] = [ROW, OTHER].map(|it| self.model.cell(SetExpr::Bound(it), column));
        let (row, other) = (row?, other?);
        let same = row.matches(&other)?;
        let formula = if nulls_collide && row.is_exact() {
            same
        } else {
            and([row.is_present(), same])
        };
        Some((formula, row.is_exact()))
    }

    fn check(&mut self, check: &Check) {
        let mut reading = Reading::new(self.model, SetExpr::Bound(ROW));
        let formula = self.of_every_row(not(reading.surely(&check.condition, false)));
        let is_said = self.claim(&check.name, "check", formula, &check.place);
        if !reading.is_exact {
            self.leave_out("check", &check.name, &check.place, is_said);
        }
    }

    fn foreign_key(&mut self, key: &ForeignKey) {
        let (schema, table) = (self.builder.schema, self.model.table);
        let carries = |name: &&String| {
            let carrier = self
                .model
                .forms
                .get(name.as_str())
                .and_then(|(it, _)| carrier(schema, table, it));
            carrier.is_some_and(|it| std::ptr::eq(it.key, key))
        };
        let link = key.columns.iter().find(carries);
        // Without its cascade, the constraint would refuse a delete that the database carries out.
        let may_write = link.is_none() && key.on_delete != OnDelete::Restrict;
        let rule = match link {
            _ if may_write => None,
            Some(link) => self.agrees_with_link(key, link),
            None => self.has_match(key),
        };
        let is_left_out = rule.is_none();
        let formula = self.of_every_row(
            rule.filter(|_| key.is_validated)
                .unwrap_or(Formula::Const(true)),
        );
        let formula = and(link
            .and_then(|it| self.resolves(it))
            .into_iter()
            .chain([formula]));
        self.claim(
            &self.subject(&key.columns),
            "foreign_key",
            formula,
            &key.place,
        );
        if may_write {
            self.gaps.push(left_out(
                &key.place,
                format!("the foreign key `{}`", key.name),
                true,
            ));
        } else if is_left_out {
            self.leave_out("foreign key", &key.name, &key.place, link.is_some());
        }
    }

    /// A deferred key can be stale within a transaction, but not at its end.
    fn resolves(&self, link: &str) -> Option<Formula> {
        let field = self.model.forms.get(link)?.1.field()?;
        let dangles = self.document().fields[field].on_delete == model::OnDelete::Dangle;
        dangles.then(|| not(Formula::Some(SetExpr::Stale(field))))
    }

    /// The other columns of the key equal those of the row that is linked.
    fn agrees_with_link(&self, key: &ForeignKey, link: &String) -> Option<Formula> {
        let cell = self.model.cell(SetExpr::Bound(ROW), link)?;
        let (_, same) = self.compared(key, &cell.set(), Some(link))?;
        Some(implies(cell.is_present(), same))
    }

    fn has_match(&self, key: &ForeignKey) -> Option<Formula> {
        let (target, same) = self.compared(key, &SetExpr::Bound(OTHER), None)?;
        let cells = key
            .columns
            .iter()
            .filter_map(|it| self.model.cell(SetExpr::Bound(ROW), it));
        Some(implies(
            and(cells.map(|it| it.is_present())),
            exists(OTHER, target, same),
        ))
    }

    /// The entity that the key refers to, and that a row's columns equal those of `other`.
    fn compared(
        &self,
        key: &ForeignKey,
        other: &SetExpr,
        except: Option<&String>,
    ) -> Option<(model::EntityId, Formula)> {
        let (target, pairs) = pairs(self.builder.schema, key)?;
        let target = self.builder.models.get(target.name.as_str())?;
        let same = pairs
            .into_iter()
            .filter(|(own, _)| Some(*own) != except)
            .map(|(own, to)| {
                let (own, to) = (
                    self.model.cell(SetExpr::Bound(ROW), own)?,
                    target.cell(other.clone(), to)?,
                );
                own.matches(&to).filter(|_| own.is_exact() && to.is_exact())
            });
        Some((target.entity, and(same.collect::<Option<Vec<_>>>()?)))
    }
}
