//! The methods that an association gives to its owner.

use std::collections::BTreeMap;
use std::mem;

use super::choices::Finding;
use super::saving::Checks;
use super::state::Id;
use super::translator::Translator;
use super::value::{Arguments, Relation, Value, Via};
use crate::import::rails::app::{Association, Model, ModelId, Route};
use crate::import::rails::inflect;
use crate::import::spec::{Expr, Op, StmtKind};

/// `through` can go round in a circle.
const LONGEST_ROUTE: usize = 8;

impl<'a> Translator<'a> {
    pub fn association_of(&self, via: &Via) -> Option<&'a Association> {
        let model = *self.state.instance(via.owner).models.first()?;
        self.app.model(model).association(&via.name)
    }

    /// The rows that an association gives to any of `owners`.
    pub fn follow(&mut self, owners: &Relation, association: &Association) -> Option<Relation> {
        self.follow_within(owners, association, LONGEST_ROUTE)
    }

    fn follow_within(
        &mut self,
        owners: &Relation,
        association: &Association,
        steps: usize,
    ) -> Option<Relation> {
        let from = if owners.set.is_none() {
            self.no_row(&owners.models)
        } else {
            owners.set.clone()
        };
        let mut reached = match &association.route {
            &Route::Forward(id) => {
                let link = self.app.link(id);
                let (from, _) = self.narrow(from, &owners.models, &[link.owner])?;
                Relation::of(link.targets.clone(), from.field(&link.field))
            }
            &Route::Backward(id) => {
                let link = self.app.link(id);
                let (from, _) = self.narrow(from, &owners.models, &link.targets)?;
                Relation::of(vec![link.owner], from.field(&link.inverse))
            }
            Route::Through(through, source) => {
                let step = |this: &mut Self, rows: &Relation, name: &str| {
                    let association = this.app.model(*rows.models.first()?).association(name)?;
                    this.follow_within(rows, association, steps.checked_sub(1)?)
                };
                let joins = step(self, owners, through)?;
                step(self, &joins, source)?
            }
            Route::Unread => return None,
        };
        (reached.set, reached.models) =
            self.narrow(reached.set, &reached.models, &association.targets)?;
        reached.is_exact &= owners.is_known();
        reached = self.default_scoped(reached);
        Some(match &association.scope {
            Some(scope) => self.scoped(reached, scope, &Arguments::default()),
            None => reached,
        })
    }

    fn collection(&mut self, owner: Id, association: &Association) -> Option<Relation> {
        let instance = self.state.instance(owner);
        let mut rows = self.follow(
            &Relation::of(instance.models.clone(), instance.row.clone()),
            association,
        )?;
        let name = association.name.clone();
        rows.via = Some(Via {
            owner,
            name,
            is_whole: true,
        });
        Some(rows)
    }

    pub fn association_method(
        &mut self,
        id: Id,
        model: &Model,
        method: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let stem = method.trim_end_matches(['=', '!']);
        let (verb, name) = match stem.split_once('_') {
            _ if model.association(stem).is_some() => ("", stem.to_owned()),
            Some((verb @ ("build" | "create" | "reload"), name)) => (verb, name.to_owned()),
            _ => ("ids", inflect::pluralize(stem.strip_suffix("_ids")?)),
        };
        let association = model.association(&name)?;
        let is_write = method.ends_with('=');
        if let (Route::Forward(link), false, "" | "reload") =
            (&association.route, association.is_collection, verb)
        {
            let field = &self.app.link(*link).field;
            if is_write {
                self.assign_field(id, field, arguments.at(0));
            }
            return Some(self.read_field(id, field));
        }
        let Some(rows) = self.collection(id, association) else {
            return Some(match is_write || verb == "create" {
                true => self.gap(format!("`{method}`, on an association that was not read")),
                false => Value::Unknown,
            });
        };
        Some(match verb {
            _ if is_write => self.replace(&rows, association, arguments.at(0)),
            "ids" => Value::Keys(rows),
            "build" | "create" => {
                if matches!(association.route, Route::Backward(_)) {
                    self.release(&rows, association, rows.set.clone());
                }
                let record = self.build(&rows, arguments);
                self.state.edit(id).cached.insert(name, record.clone());
                if let (Value::Record(new), "create") = (&record, verb) {
                    self.save(*new, Checks::All, method.ends_with('!'));
                }
                record
            }
            _ if association.is_collection => Value::Rows(rows),
            _ => match self.state.instance(id).cached.get(&name) {
                Some(cached) if verb.is_empty() => cached.clone(),
                _ => {
                    let finding = if rows.is_known() {
                        Finding::IfAny
                    } else {
                        Finding::Perhaps
                    };
                    let record = self.pick_record(&rows.models, rows.set, finding, None);
                    self.state.edit(id).cached.insert(name, record.clone());
                    record
                }
            },
        })
    }

    /// Ties a new record to the owner of the association that built it.
    pub fn adopt(&mut self, via: &Via, record: &Value) {
        let (Some(association), &Value::Record(id)) = (self.association_of(via), record) else {
            return;
        };
        let owner = Value::Record(via.owner);
        match &association.route {
            &Route::Forward(link) if !association.is_collection => {
                self.assign_field(via.owner, &self.app.link(link).field, record.clone());
            }
            &Route::Backward(link) if !self.app.link(link).is_many => {
                self.assign_field(id, &self.app.link(link).field, owner);
                self.state.edit(via.owner).children.push(record.clone());
            }
            // The join row is made once the record is saved.
            Route::Through(..) => {
                let join = self.build_join(via, association, record);
                self.state.edit(id).children.extend(join);
            }
            _ => {}
        }
    }

    /// The association to the join model of a `through`, and that model's link to the other side.
    pub fn join_of(
        &self,
        owner: Id,
        association: &Association,
    ) -> Option<(&'a Association, &'a str)> {
        let Route::Through(through, source) = &association.route else {
            return None;
        };
        let through = self
            .app
            .model(*self.state.instance(owner).models.first()?)
            .association(through)?;
        let source = self
            .app
            .model(*through.targets.first()?)
            .association(source)?;
        match (&through.route, &source.route) {
            (Route::Backward(_), &Route::Forward(link)) => {
                Some((through, &self.app.link(link).field))
            }
            _ => None,
        }
    }

    fn build_join(
        &mut self,
        via: &Via,
        association: &Association,
        record: &Value,
    ) -> Option<Value> {
        let joins = (self.join_of(via.owner, association))
            .and_then(|(through, field)| Some((self.collection(via.owner, through)?, field)));
        let Some((joins, field)) = joins else {
            self.gap(format!(
                "a write to `{}`, which goes through no join model",
                association.name
            ));
            return None;
        };
        Some(self.build(
            &joins,
            &Arguments::of([Value::Hash(vec![(field.to_owned(), record.clone())])]),
        ))
    }

    /// `<<`
    pub fn add(&mut self, via: &Via, association: &Association, models: &[ModelId], record: Value) {
        let record = match record {
            Value::Record(_) => record,
            other => self.any_record(models, &other),
        };
        let Value::Record(id) = record else {
            return;
        };
        let exists = self.test(&record);
        let is_saved = self.is_yet_to_be_saved(via.owner).negated();
        self.when(exists, |this| match association.route {
            Route::Backward(link) if !this.app.link(link).is_many => {
                this.adopt(via, &record);
                this.when(is_saved, |this| {
                    this.state.edit(via.owner).children.pop();
                    this.save(id, Checks::All, false)
                })
            }
            Route::Through(..) => match this.build_join(via, association, &record) {
                Some(Value::Record(join)) => this.when(is_saved, |this| {
                    this.state.edit(via.owner).children.pop();
                    this.save(join, Checks::All, true)
                }),
                _ => Value::Nil,
            },
            _ => {
                this.save_if_new(std::slice::from_ref(&record));
                let added = this.state.instance(id);
                this.pair_up(via, association, &added.models, added.row.clone(), "+=");
                Value::Nil
            }
        });
    }

    /// Adds or removes rows of a join table that has no model.
    pub fn pair_up(
        &mut self,
        via: &Via,
        association: &Association,
        models: &[ModelId],
        rows: Expr,
        op: &'static str,
    ) {
        let owner = self.state.instance(via.owner);
        let Some((rows, _)) = self.narrow(rows, models, &association.targets) else {
            return;
        };
        let (link, holders, held) = match association.route {
            Route::Forward(link) => (link, owner.row.clone(), rows),
            Route::Backward(link) => (link, rows, owner.row.clone()),
            Route::Through(..) | Route::Unread => return,
        };
        // No rule is about a join table, so pairs that wait for their owner's save change no verdict.
        if !holders.is_none() && !held.is_none() {
            let link = self.app.link(link);
            self.write(
                &[link.owner],
                StmtKind::SetField(holders, link.field.clone(), op, held),
            );
        }
    }

    /// `tags = …`, `tag_ids = …` and the assignment of a `has_one`.
    fn replace(&mut self, rows: &Relation, association: &Association, given: Value) -> Value {
        let Some(via) = &rows.via else {
            return Value::Unknown;
        };
        let current = self.load(rows);
        let given = match given {
            Value::Nil => Value::Array(Vec::new()),
            Value::Record(_) => Value::Array(vec![given]),
            Value::Array(ref items)
                if items.iter().all(|item| matches!(item, Value::Record(_))) =>
            {
                given
            }
            other => {
                let all = Relation::of(rows.models.clone(), self.table(&rows.models));
                let wanted = self.restrict(all, Value::Hash(vec![("id".to_owned(), other)]));
                Value::Rows(Relation::of(rows.models.clone(), self.load(&wanted)))
            }
        };
        let (kept, added) = match &given {
            Value::Array(items) => {
                let each = items.iter().map(|item| self.stored_form(item));
                (
                    Expr::union(each.filter(|row| !row.is_none())),
                    given.clone(),
                )
            }
            Value::Rows(wanted) => {
                let new = wanted
                    .clone()
                    .narrowed(|set| set.op(Op::Difference, current.clone()));
                (wanted.set.clone(), Value::Rows(new))
            }
            _ => return Value::Unknown,
        };
        if self.state.instance(via.owner).is_new == Expr::Bool(true)
            && matches!(added, Value::Rows(_))
        {
            return self.add_later(via, added);
        }
        self.release(rows, association, current.op(Op::Difference, kept));
        self.add_each(via, &added);
        given
    }

    /// Keeps rows for an association until its owner is saved.
    fn add_later(&mut self, via: &Via, rows: Value) -> Value {
        self.state
            .edit(via.owner)
            .ivars
            .insert(format!("+{}", via.name), rows.clone());
        rows
    }

    /// Adds what [`Self::add_later`] has kept.
    pub fn add_waiting(&mut self, owner: Id) {
        let ivars = &mut self.state.edit(owner).ivars;
        let waiting: BTreeMap<_, _>;
        (waiting, *ivars) = mem::take(ivars)
            .into_iter()
            .partition(|(name, _)| name.starts_with('+'));
        for (name, rows) in waiting {
            let name = name[1..].to_owned();
            self.add_each(
                &Via {
                    owner,
                    name,
                    is_whole: true,
                },
                &rows,
            );
        }
    }

    pub fn add_each(&mut self, via: &Via, records: &Value) {
        let Some(association) = self.association_of(via) else {
            return;
        };
        let is_join_table = matches!(association.route, Route::Forward(link) | Route::Backward(link) if self.app.link(link).is_many);
        match records {
            Value::Rows(rows) if is_join_table => {
                let set = self.load(rows);
                self.pair_up(via, association, &rows.models, set, "+=");
            }
            _ => self.for_each(records, &|this, record| {
                this.add(via, association, &association.targets, record)
            }),
        }
    }
}
