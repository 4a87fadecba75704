//! `destroy`: one procedure for each table, with its callbacks and its `dependent:` options.

use std::collections::{BTreeMap, BTreeSet};

use super::branch::Test;
use super::state::Id;
use super::translator::{INPUTS, Translator};
use super::value::{Relation, Value};
use crate::import::rails::app::{
    App, Association, Callback, Dependent, ModelId, Moment, Operation, Route,
};
use crate::import::rails::inflect;
use crate::import::spec::{Expr, Op, Routine, StmtKind, Type};

const ROWS: &str = "rows";

/// By the root of each table's models. `None` while it is being made.
pub type Procedures = BTreeMap<ModelId, Option<Procedure>>;

#[derive(Clone)]
pub struct Procedure {
    pub routine: Routine,
    /// Whether a refusal makes `destroy` return false, rather than raise.
    can_return_false: bool,
}

enum Step<'a> {
    Dependent(&'a Association),
    Callback(&'a Callback),
    /// The row itself goes.
    Delete,
}

impl Translator<'_> {
    pub fn destroy_record(&mut self, id: Id, raises: bool) -> Value {
        let instance = self.state.instance(id);
        self.remember(id);
        if instance.row.is_none() {
            return Value::Record(id);
        }
        match self.destroy(&instance.models, instance.row.clone(), raises) {
            Value::Truth(Expr::Bool(true)) => Value::Record(id),
            succeeded => succeeded,
        }
    }

    /// Returns whether it succeeded.
    pub fn destroy(&mut self, models: &[ModelId], rows: Expr, raises: bool) -> Value {
        let call = |this: &mut Self| {
            for root in BTreeSet::from_iter(models.iter().map(|&id| this.app.root(id))) {
                let own = this
                    .narrow(rows.clone(), models, &[root])
                    .map(|(rows, _)| rows);
                match (this.procedure(root), own) {
                    (Some(Procedure { routine, .. }), Some(rows)) => {
                        let inputs = routine.params.get(1).map(|_| Expr::var(INPUTS));
                        this.gaps.extend(routine.unread);
                        this.write(
                            &[root],
                            StmtKind::Call(
                                routine.name,
                                [rows].into_iter().chain(inputs).collect(),
                            ),
                        );
                    }
                    _ => drop(this.gap(
                        "a callback that destroys rows of a table that is already being destroyed",
                    )),
                }
            }
            Value::bool(true)
        };
        match !raises && self.destroy_can_return_false(models) {
            true => self.branch(
                Test::Either(Some("a destroy that may be refused")),
                call,
                |_| Value::bool(false),
            ),
            false => call(self),
        }
    }

    pub fn destroy_can_return_false(&mut self, models: &[ModelId]) -> bool {
        let mut procedures = models
            .iter()
            .filter_map(|&id| self.procedure(self.app.root(id)));
        procedures.any(|procedure| procedure.can_return_false)
    }

    fn procedure(&self, root: ModelId) -> Option<Procedure> {
        if let Some(known) = self.shared.procedures.borrow().get(&root) {
            return known.clone();
        }
        let (app, model) = (self.app, self.app.model(root));
        let cycle = cycle_of(app, root);
        self.shared.procedures.borrow_mut().insert(root, None);
        let mut maker = Translator::new(self.shared, model.place.clone());
        maker.context.transaction = Some(0);
        // An earlier write may have to be rolled back, so no refusal in here can be left out.
        maker.state.writes = 1;
        let can_return_false = match cycle.is_empty() {
            true => maker.destroy_table(root),
            false => maker.destroy_cycle(root, &cycle),
        };
        let family = app
            .ids()
            .filter(|&id| app.root(id) == root || cycle.contains(&app.root(id)));
        maker
            .gaps
            .extend(family.flat_map(|id| app.model(id).unread_on_destroy.clone()));
        let params = vec![(
            ROWS.to_owned(),
            Type::Written(format!("set {}", model.entity)),
        )];
        let name = format!("destroy_{}", inflect::underscore(&model.entity));
        let routine = maker.finish(name, model.place.clone(), params);
        let procedure = Some(Procedure {
            routine,
            can_return_false,
        });
        self.shared
            .procedures
            .borrow_mut()
            .insert(root, procedure.clone());
        procedure
    }

    /// All the rows at once, unless the order between them could matter.
    fn destroy_table(&mut self, root: ModelId) -> bool {
        let (rows, steps) = (
            Relation::of(vec![root], Expr::var(ROWS)),
            steps(self.app, root),
        );
        let takes_turns = steps.iter().any(|step| self.has_effect(root, step));
        let run = |this: &mut Self, rows: &Relation, record: Option<Id>| {
            let parents = this.parents(rows, &steps);
            for step in &steps {
                match (step, record) {
                    (Step::Delete, _) => {
                        record.into_iter().for_each(|id| this.remember(id));
                        this.place = this.app.model(root).place.clone();
                        this.write(&[root], StmtKind::Delete(rows.set.clone()));
                        parents
                            .iter()
                            .for_each(|(association, rows)| this.apply(association, rows));
                    }
                    (Step::Dependent(association), _) => this.dependent(rows, association),
                    (Step::Callback(callback), Some(id)) => this.destroy_callback(id, callback),
                    (Step::Callback(_), None) => {}
                }
            }
        };
        match takes_turns {
            false => run(self, &rows, None),
            true => self.for_rows(&rows, &|this, record| {
                let one = Relation::of(vec![root], this.stored_form(&record));
                run(
                    this,
                    &one,
                    if let Value::Record(id) = record {
                        Some(id)
                    } else {
                        None
                    },
                );
            }),
        }
        steps.iter().any(|step| match step {
            Step::Dependent(association) => {
                association.dependent == Some(Dependent::RestrictWithError)
            }
            Step::Callback(callback) => {
                callback.moment == Moment::BeforeWrite && self.can_refuse(root, callback)
            }
            Step::Delete => false,
        })
    }

    /// Tables that destroy each other's rows: all that the cycle reaches goes together.
    fn destroy_cycle(&mut self, root: ModelId, cycle: &BTreeSet<ModelId>) -> bool {
        let app = self.app;
        let all: Vec<_> = cycle
            .iter()
            .flat_map(|&table| steps(app, table).into_iter().map(move |step| (table, step)))
            .collect();
        let inside = |association: &Association| {
            destroyed_by(app, association).any(|table| cycle.contains(&table))
        };
        let mut edges = BTreeSet::new();
        for (_, step) in &all {
            if let Step::Dependent(association) = step
                && inside(association)
            {
                self.place = association.place.clone();
                let entity = &app.model(association.declared_by).entity;
                let edge = match association.route {
                    Route::Forward(link) => Some(&app.link(link).field),
                    Route::Backward(link) => Some(&app.link(link).inverse),
                    _ => None,
                };
                edges.extend(edge.map(|edge| format!("{entity}.{edge}")));
                let leaves = destroyed_by(app, association).any(|table| !cycle.contains(&table));
                let owners = Relation::of(
                    vec![association.declared_by],
                    self.table(&[association.declared_by]),
                );
                let (_, reached) = self.aside(|this| this.follow(&owners, association));
                if edge.is_none()
                    || leaves
                    || !reached.is_some_and(|rows| {
                        rows.is_known() && !matches!(rows.set, Expr::Filter(..))
                    })
                {
                    self.gap("a recursive `dependent: :destroy` with a scope, a `through` or several classes");
                }
            }
        }
        self.place = app.model(root).place.clone();
        let reached = Expr::Closure(Box::new(Expr::var(ROWS)), edges.into_iter().collect());
        let doomed = self.freeze("doomed", Expr::var(ROWS).op(Op::Union, reached));
        let tables: Vec<_> = cycle.iter().copied().collect();
        let rows_of = |this: &Self, table| {
            Relation::of(
                vec![table],
                doomed.clone().op(Op::Intersection, this.table(&[table])),
            )
        };
        let mut parents = Vec::new();
        for (table, step) in &all {
            let rows = rows_of(self, *table);
            match step {
                Step::Dependent(association) if inside(association) => {}
                Step::Dependent(association) if is_parent(association) => {
                    parents.extend(self.parents(&rows, std::slice::from_ref(step)))
                }
                Step::Dependent(association) => self.dependent(&rows, association),
                Step::Callback(callback) if self.has_effect(*table, step) => {
                    self.for_rows(&rows, &|this, record| {
                        if let Value::Record(id) = record {
                            this.destroy_callback(id, callback);
                        }
                    })
                }
                Step::Callback(_) | Step::Delete => {}
            }
        }
        self.write(&tables, StmtKind::Delete(doomed.clone()));
        parents
            .iter()
            .for_each(|(association, rows)| self.apply(association, rows));
        all.iter()
            .any(|(table, step)| self.has_effect(*table, step))
    }

    /// Whether a step refuses, or runs code that matters.
    fn has_effect(&mut self, root: ModelId, step: &Step) -> bool {
        match step {
            Step::Dependent(association) => matches!(
                association.dependent,
                Some(Dependent::RestrictWithError | Dependent::RestrictWithException)
            ),
            Step::Callback(callback) => {
                self.try_out(root, callback).0 || self.can_refuse(root, callback)
            }
            Step::Delete => false,
        }
    }

    fn can_refuse(&mut self, root: ModelId, callback: &Callback) -> bool {
        self.try_out(root, callback).1
    }

    /// Whether a callback writes, and whether it can refuse.
    fn try_out(&mut self, root: ModelId, callback: &Callback) -> (bool, bool) {
        let raised = self.raises;
        let (side, ()) = self.aside(|this| {
            if let Value::Record(id) = this.any_record(&[root], &Value::Present) {
                this.destroy_callback(id, callback);
            }
        });
        (side.state.writes > self.state.writes, self.raises > raised)
    }

    fn destroy_callback(&mut self, id: Id, callback: &Callback) {
        let instance = self.state.instance(id);
        if instance.models == [callback.declared_by] {
            return self.run_callback(&Value::Record(id), callback);
        }
        let own = instance
            .row
            .clone()
            .op(Op::Intersection, self.table(&[callback.declared_by]));
        let record = self.record(&[callback.declared_by], own);
        let is_own = self.test(&record);
        self.when(is_own, |this| {
            this.run_callback(&record, callback);
            Value::Nil
        });
    }

    /// What each `belongs_to` with `dependent:` leads to. It goes after the rows that lead there.
    fn parents<'s>(
        &mut self,
        rows: &Relation,
        steps: &[Step<'s>],
    ) -> Vec<(&'s Association, Relation)> {
        let associations = steps.iter().filter_map(|step| match step {
            Step::Dependent(association) if is_parent(association) => Some(*association),
            _ => None,
        });
        let reached = associations.filter_map(|association| {
            let reached = self.dependents(rows, association)?;
            Some((
                association,
                Relation::of(reached.models.clone(), self.load(&reached)),
            ))
        });
        reached.collect()
    }

    fn dependents(&mut self, rows: &Relation, association: &Association) -> Option<Relation> {
        self.place = association.place.clone();
        let (set, models) =
            self.narrow(rows.set.clone(), &rows.models, &[association.declared_by])?;
        // With `through`, it is the join rows that go.
        let followed = match (&association.route, association.dependent) {
            (_, Some(Dependent::RestrictWithError | Dependent::RestrictWithException)) => {
                association
            }
            (Route::Through(through, _), _) => self
                .app
                .model(association.declared_by)
                .association(through)?,
            _ => association,
        };
        let reached = self.follow(&Relation::of(models, set), followed);
        if reached.is_none() {
            self.gap(format!(
                "`dependent:` on `{}`, which was not read",
                association.name
            ));
        }
        reached
    }

    fn dependent(&mut self, rows: &Relation, association: &Association) {
        if !is_parent(association)
            && let Some(reached) = self.dependents(rows, association)
        {
            self.apply(association, &reached);
        }
    }

    fn apply(&mut self, association: &Association, reached: &Relation) {
        self.place = association.place.clone();
        let set = self.load(reached);
        match (association.dependent, &association.route) {
            (Some(Dependent::Destroy), _) => drop(self.destroy(&reached.models, set, true)),
            (Some(Dependent::Delete), _) => self.write(&reached.models, StmtKind::Delete(set)),
            (Some(Dependent::Nullify), &Route::Backward(link)) => {
                let field = self.app.link(link).field.clone();
                self.write(
                    &reached.models,
                    StmtKind::SetField(set, field, "=", Expr::none()),
                );
            }
            (Some(Dependent::Nullify), _) => drop(self.gap("`dependent: :nullify` with `through`")),
            _ => self.emit(StmtKind::Require(set.some().negated())),
        }
    }
}

fn is_parent(association: &Association) -> bool {
    matches!(association.route, Route::Forward(_)) && !association.is_collection
}

/// What destroying a row of a table does, in order. Dependents are callbacks too, where declared.
fn steps(app: &App, root: ModelId) -> Vec<Step<'_>> {
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for id in app.ids().filter(|&id| app.root(id) == root) {
        let model = app.model(id);
        let dependents = model
            .associations
            .iter()
            .filter(|each| each.declared_by == id && each.dependent.is_some());
        let mut own: Vec<_> = dependents
            .map(|each| (each.rank, Step::Dependent(each)))
            .collect();
        for callback in model
            .callbacks
            .iter()
            .filter(|each| each.declared_by == id && each.is_on(Operation::Destroy))
        {
            match callback.moment {
                Moment::BeforeWrite => own.push((callback.rank, Step::Callback(callback))),
                Moment::AfterWrite | Moment::AfterCommit => after.push(Step::Callback(callback)),
                _ => {}
            }
        }
        own.sort_by_key(|(rank, _)| *rank);
        before.extend(own.into_iter().map(|(_, step)| step));
    }
    before
        .into_iter()
        .chain([Step::Delete])
        .chain(after)
        .collect()
}

/// The tables whose rows an association destroys.
fn destroyed_by<'a>(
    app: &'a App,
    association: &'a Association,
) -> impl Iterator<Item = ModelId> + 'a {
    let followed = match &association.route {
        Route::Through(through, _) => app.model(association.declared_by).association(through),
        _ => Some(association),
    };
    let destroyed = followed.filter(|_| association.dependent == Some(Dependent::Destroy));
    destroyed
        .into_iter()
        .flat_map(|each| &each.targets)
        .map(|&id| app.root(id))
}

/// The tables that `root` destroys and that destroy it in turn. Empty if there is no cycle.
fn cycle_of(app: &App, root: ModelId) -> BTreeSet<ModelId> {
    let reach = |from: ModelId| {
        let (mut found, mut pending) = (BTreeSet::new(), vec![from]);
        while let Some(table) = pending.pop() {
            for step in steps(app, table) {
                if let Step::Dependent(association) = step {
                    pending
                        .extend(destroyed_by(app, association).filter(|&next| found.insert(next)));
                }
            }
        }
        found
    };
    reach(root)
        .into_iter()
        .filter(|&table| reach(table).contains(&root))
        .collect()
}
