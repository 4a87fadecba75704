//! Writes through a relation or an association's collection.

use super::attributes::Attribute;
use super::branch::Test;
use super::saving::Checks;
use super::translator::Translator;
use super::value::{Arguments, REST, Relation, Value};
use crate::import::rails::app::{Association, Dependent, ModelId, Route, Rule};
use crate::import::spec::{Expr, Op, StmtKind};

impl Translator<'_> {
    pub fn collection_method(
        &mut self,
        rows: &Relation,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let (first, raises) = (arguments.at(0), name.ends_with('!'));
        let whole = rows.via.as_ref().filter(|via| via.is_whole);
        let association = whole.and_then(|via| self.association_of(via));
        let is_indirect = association.is_some_and(
            |each| !matches!(each.route, Route::Backward(link) if !self.app.link(link).is_many),
        );
        let named = |this: &mut Self, ids: Value| {
            this.restrict(rows.clone(), Value::Hash(vec![("id".to_owned(), ids)]))
        };
        match (name.trim_end_matches('!'), association) {
            ("new" | "build", _) => return Some(self.build(rows, arguments)),
            ("create", _) if matches!(first, Value::Array(_)) => {
                self.for_each(&first, &|this, each| {
                    drop(this.create(rows, &Arguments::of([each]), raises))
                });
            }
            ("create", _) => return Some(self.create(rows, arguments, raises)),
            (verb @ ("find_or_create_by" | "create_or_find_by" | "find_or_initialize_by"), _) => {
                let rows = self.restrict(rows.clone(), first);
                let extra = Arguments {
                    values: Vec::new(),
                    ..arguments.clone()
                };
                return Some(self.first_or_new(&rows, &extra, verb.contains("create"), raises));
            }
            (verb @ ("first_or_create" | "first_or_initialize"), _) => {
                return Some(self.first_or_new(rows, arguments, verb.contains("create"), raises));
            }
            ("<<" | "push" | "append" | "concat", Some(_)) => {
                for records in &arguments.values {
                    match records {
                        Value::Unknown => {
                            self.add(whole?, association?, &rows.models, Value::Unknown)
                        }
                        _ => self.add_each(whole?, records),
                    }
                }
            }
            ("upsert", _) => return self.upsert(rows, first),
            ("update_all", _) => self.update_all(rows, first),
            ("touch_all" | "update_counters" | "increment_counter" | "decrement_counter", _) => {
                self.touch(&rows.models)
            }
            ("update", _) => {
                let rows = if arguments.values.len() > 1 {
                    named(self, first)
                } else {
                    rows.clone()
                };
                let changes = Arguments::of(arguments.values.last().cloned());
                self.for_rows(&rows, &|this, record| {
                    drop(this.send(&record, name, &changes))
                });
            }
            ("delete_all" | "clear", Some(association)) => {
                let set = self.load(rows);
                let skips_callbacks =
                    association.dependent == Some(Dependent::Destroy) && !is_indirect;
                match skips_callbacks {
                    true => self.write(&rows.models, StmtKind::Delete(set)),
                    false => self.release(rows, association, set),
                }
            }
            ("delete", Some(association)) => {
                let set = named(self, first);
                let set = self.load(&set);
                self.release(rows, association, set);
            }
            (verb @ ("destroy" | "destroy_all"), Some(association)) if is_indirect => {
                let set = if verb == "destroy" {
                    named(self, first)
                } else {
                    rows.clone()
                };
                let set = self.load(&set);
                let destroying = Association {
                    dependent: Some(Dependent::Destroy),
                    ..association.clone()
                };
                self.release(rows, &destroying, set);
            }
            (
                verb @ ("delete" | "delete_all" | "delete_by" | "destroy" | "destroy_all"
                | "destroy_by"),
                _,
            ) => {
                let doomed = if verb.contains('_') {
                    self.restrict(rows.clone(), first)
                } else {
                    named(self, first)
                };
                let set = self.load(&doomed);
                match verb.starts_with("delete") {
                    _ if set.is_none() => {}
                    true => self.write(&rows.models, StmtKind::Delete(set)),
                    false => self.destroy_all(&rows.models, set),
                }
            }
            _ => return None,
        }
        Some(Value::Present)
    }

    fn create(&mut self, rows: &Relation, arguments: &Arguments, raises: bool) -> Value {
        let record = self.build(rows, arguments);
        let &Value::Record(id) = &record else {
            return record;
        };
        if let Some(via) = &rows.via {
            self.state
                .edit(via.owner)
                .children
                .retain(|child| *child != record);
        }
        self.save(id, Checks::All, raises);
        if let Some(via) = &rows.via
            && let Some(association) = self.association_of(via)
            && matches!(association.route, Route::Forward(link) | Route::Backward(link) if self.app.link(link).is_many)
        {
            self.pair_up(
                via,
                association,
                &rows.models,
                self.stored_form(&record),
                "+=",
            );
        }
        record
    }

    fn first_or_new(
        &mut self,
        rows: &Relation,
        arguments: &Arguments,
        saves: bool,
        raises: bool,
    ) -> Value {
        let rows = self.tightened(rows);
        let found = self.first(&rows, false);
        let exists = self.test(&found);
        self.branch(
            exists,
            |_| found,
            |this| match saves {
                true => this.create(&rows, arguments, raises),
                false => this.build(&rows, arguments),
            },
        )
    }

    fn update_all(&mut self, rows: &Relation, changes: Value) {
        self.touch(&rows.models);
        let set = self.load(rows);
        for (name, value) in changes.into_pairs() {
            let Some(attribute) = Attribute::find(self.app, &rows.models, &name) else {
                if name == REST
                    && value
                        .text()
                        .is_none_or(|sql| self.assigns_a_field(&rows.models, sql))
                {
                    self.gap("`update_all` with SQL, or with unknown columns");
                }
                continue;
            };
            if let Some(field) = attribute.field().filter(|_| !set.is_none()) {
                let value = self.settle(attribute, value);
                let held = self.stored_form(&value);
                self.write(
                    &rows.models,
                    StmtKind::SetField(set.clone(), field.to_owned(), "=", held),
                );
            }
        }
    }

    /// Writes a row with no validation and no callback, over one that has the same unique key.
    fn upsert(&mut self, rows: &Relation, attributes: Value) -> Option<Value> {
        let model = *rows.models.first()?;
        let Value::Record(new) = self.build(rows, &Arguments::of([attributes.clone()])) else {
            return None;
        };
        let mut rules = self
            .app
            .model(model)
            .constraints
            .iter()
            .map(|each| &each.rule);
        let key = rules.find_map(|rule| match rule {
            Rule::Unique { fields, .. } => Some(fields),
            Rule::Present(_) => None,
        })?;
        let key: Vec<_> = key
            .iter()
            .map(|field| (field.clone(), self.read_field(new, field)))
            .collect();
        let same = self.restrict(rows.clone(), Value::Hash(key.clone()));
        let mut others = attributes.into_pairs();
        others.retain(|(name, _)| {
            let field = self.attribute(new, name).and_then(Attribute::field);
            key.iter().all(|(known, _)| Some(&**known) != field)
                && (field.is_some() || name == REST)
        });
        let insert = |this: &mut Self| {
            this.store(new, model);
            Value::Present
        };
        // With a guard in place of a branch, a row of such upserts stays easy for the prover.
        if others.is_empty() && same.is_known() {
            return Some(self.when(
                Test::Either(Some("an upsert that may insert nothing")),
                |this| {
                    this.emit(StmtKind::Require(same.set.some().negated()));
                    insert(this)
                },
            ));
        }
        let Value::Record(old) = self.first(&same, false) else {
            return None;
        };
        let exists = self.test(&Value::Record(old));
        Some(self.branch(
            exists,
            |this| this.update_columns(old, Value::Hash(others)),
            insert,
        ))
    }

    /// Takes some rows out of an association, in the way that its `dependent:` says.
    pub fn release(&mut self, rows: &Relation, association: &Association, set: Expr) {
        let Some(via) = rows.via.as_ref().filter(|_| !set.is_none()) else {
            return;
        };
        let owner = self.state.instance(via.owner);
        if owner.row.is_none() {
            return;
        }
        let (models, set, field, dependent) = match association.route {
            Route::Backward(link) if !self.app.link(link).is_many => (
                rows.models.clone(),
                set,
                &*self.app.link(link).field,
                association.dependent,
            ),
            Route::Through(..) => {
                let owners = Relation::of(owner.models.clone(), owner.row.clone());
                let joins = (self.join_of(via.owner, association))
                    .and_then(|(through, field)| Some((self.follow(&owners, through)?, field)));
                let Some((joins, field)) = joins else {
                    self.gap(format!(
                        "a write to `{}`, which goes through no join model",
                        association.name
                    ));
                    return;
                };
                let join = self.name("join");
                let joined = Expr::var(&join)
                    .field(field)
                    .op(Op::Intersection, set)
                    .some();
                let joins = joins.narrowed(|all| all.filter(&join, joined));
                (
                    joins.models.clone(),
                    self.load(&joins),
                    field,
                    association.dependent.or(Some(Dependent::Delete)),
                )
            }
            _ => return self.pair_up(via, association, &rows.models, set, "-="),
        };
        match dependent {
            Some(Dependent::Destroy) => drop(self.destroy(&models, set, true)),
            Some(Dependent::Delete) => self.write(&models, StmtKind::Delete(set)),
            _ => self.write(
                &models,
                StmtKind::SetField(set, field.to_owned(), "=", Expr::none()),
            ),
        }
    }

    /// Each row is destroyed by itself, and one that can't be stays.
    fn destroy_all(&mut self, models: &[ModelId], set: Expr) {
        if !self.destroy_can_return_false(models) {
            self.destroy(models, set, true);
            return;
        }
        self.for_rows(&Relation::of(models.to_vec(), set), &|this, record| {
            let row = this.stored_form(&record);
            this.when(Test::Either(None), |this| this.destroy(models, row, true));
        });
    }
}
