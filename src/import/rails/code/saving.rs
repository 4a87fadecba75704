//! Saving a record: its callbacks, its validations and its write.

use super::attributes::Attribute;
use super::branch::Test;
use super::state::Id;
use super::translator::Translator;
use super::value::{Arguments, Value};
use crate::import::rails::app::{Callback, ModelId, Moment, OnDelete, Operation, Rule, Validation};
use crate::import::ruby::{Kind, Node};
use crate::import::spec::{Expr, Op, StmtKind};

/// How many saves of one model may be under way, each from a callback of the last.
const DEEPEST_SAVE: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Checks {
    All,
    /// No validations.
    Callbacks,
}

impl Translator<'_> {
    pub fn transaction(&mut self, arguments: &Arguments) -> Value {
        let Some(block) = &arguments.block else {
            return Value::Unknown;
        };
        let is_quiet = matches!(block, Value::Block(closure) if rolls_back(&closure.routine.body));
        self.atomically(
            |this| this.call_block(block, Vec::new()),
            |this| if is_quiet { Value::Nil } else { this.raise() },
        )
    }

    /// A save can always fail, for a reason that the spec leaves out.
    pub fn save(&mut self, id: Id, checks: Checks, raises: bool) -> Value {
        let instance = self.state.instance(id);
        let [model] = instance.models[..] else {
            return self.gap("a save of a record of an unknown class");
        };
        let same = |other: &&Id| self.state.instance(**other).models == instance.models;
        let depth = self.context.saving.iter().filter(same).count();
        // Its callbacks are being translated already.
        if depth > 0 && instance.pending.is_empty() {
            return Value::bool(true);
        }
        if self.context.saving.len() >= self.deepest_save {
            self.gap("a save from a callback, in an action that is too large to follow it");
            return Value::Unknown;
        }
        if depth >= DEEPEST_SAVE {
            self.gap("callbacks that save their own model again");
            self.store(id, model);
            return Value::bool(true);
        }
        self.state.edit(id).was_tried = true;
        let work = |this: &mut Self| {
            if instance.was_tried {
                this.assume(instance.is_new.clone().negated());
            }
            this.within(
                |context| {
                    context.saving.push(id);
                    context.is_validating = false;
                },
                |this| {
                    this.by_operation(id, &|this, operation| {
                        this.save_as(id, model, operation, checks)
                    })
                },
            );
            Value::bool(true)
        };
        let can_fail = checks == Checks::All
            || self
                .app
                .model(model)
                .callbacks
                .iter()
                .any(|each| each.moment == Moment::BeforeSave);
        self.atomically(work, |this| match raises || !can_fail {
            true => this.raise(),
            false => Value::bool(false),
        })
    }

    pub fn is_valid(&mut self, id: Id) -> Value {
        let validate = |this: &mut Self| {
            this.by_operation(id, &|this, operation| this.validate(id, operation));
            Value::bool(true)
        };
        self.branch(Test::Either(None), validate, |_| Value::bool(false))
    }

    fn by_operation(&mut self, id: Id, run: &dyn Fn(&mut Self, Operation)) {
        let is_new = Test::Holds(self.state.instance(id).is_new.clone());
        let run = |this: &mut Self, operation| {
            run(this, operation);
            Value::Nil
        };
        self.branch(
            is_new,
            |this| run(this, Operation::Create),
            |this| run(this, Operation::Update),
        );
    }

    fn save_as(&mut self, id: Id, model: ModelId, operation: Operation, checks: Checks) {
        if checks == Checks::All {
            self.validate(id, operation);
        }
        self.callbacks(id, Moment::BeforeSave, operation);
        let parents = self
            .state
            .instance(id)
            .pending
            .values()
            .cloned()
            .collect::<Vec<_>>();
        self.save_if_new(&parents);
        self.callbacks(id, Moment::BeforeWrite, operation);
        self.store(id, model);
        let children = std::mem::take(&mut self.state.edit(id).children);
        self.save_if_new(&children);
        self.add_waiting(id);
        for moment in [Moment::AfterWrite, Moment::AfterSave, Moment::AfterCommit] {
            self.callbacks(id, moment, operation);
        }
    }

    /// A record that has failed to save would fail again, and take with it what needs it saved.
    pub fn is_yet_to_be_saved(&mut self, id: Id) -> Test {
        let instance = self.state.instance(id);
        if instance.was_tried {
            self.assume(instance.is_new.clone().negated());
        }
        Test::Holds(instance.is_new.clone())
    }

    pub fn save_if_new(&mut self, values: &[Value]) {
        for value in values {
            if let Value::Record(id) = *value
                && !self.context.saving.contains(&id)
            {
                let is_new = self.is_yet_to_be_saved(id);
                self.when(is_new, |this| this.save(id, Checks::All, true));
            }
        }
    }

    fn validate(&mut self, id: Id, operation: Operation) {
        self.callbacks(id, Moment::BeforeValidation, operation);
        let models = self.state.instance(id).models.clone();
        for validation in models
            .iter()
            .flat_map(|&model| &self.app.model(model).validations)
        {
            let holds = self.passes(id, validation);
            self.within(
                |_| {},
                |this| {
                    this.place = validation.place.clone();
                    match this.state.simplify(holds) {
                        Expr::Bool(holds) => this.state.is_dead |= !holds,
                        holds => this.emit(StmtKind::Require(holds)),
                    }
                },
            );
        }
        self.within(
            |context| context.is_validating = true,
            |this| this.callbacks(id, Moment::Validation, operation),
        );
        self.callbacks(id, Moment::AfterValidation, operation);
    }

    /// What is not assigned passes, since the invariants say so.
    fn passes(&mut self, id: Id, validation: &Validation) -> Expr {
        let instance = self.state.instance(id);
        match &validation.rule {
            Rule::Present(field) => match instance.pending.get(field) {
                Some(Value::Record(target)) => {
                    let target = self.state.instance(*target);
                    target.is_new.clone().or(target.row.clone().some())
                }
                Some(Value::Truth(truth)) => truth.clone(),
                Some(value) => self.stored_form(value).some(),
                None => Expr::Bool(true),
            },
            Rule::Unique { fields, .. }
                if !fields
                    .iter()
                    .any(|field| instance.pending.contains_key(field)) =>
            {
                Expr::Bool(true)
            }
            Rule::Unique {
                fields,
                exempt_if_empty,
            } => {
                let (other, mut others) =
                    (self.name("other"), self.table(&[validation.declared_by]));
                let mut clashes = Vec::new();
                for field in fields {
                    let value = self.read_field(id, field);
                    let held = self.stored_form(&value);
                    if exempt_if_empty.contains(field) {
                        clashes.push(held.clone().some());
                    }
                    if let Value::Record(target) = value {
                        clashes.push(self.state.instance(target).is_new.clone().negated());
                    }
                    if let Some(Attribute::Link(link)) = self.attribute(id, field)
                        && link.on_delete == OnDelete::Dangle
                    {
                        let owner = &self.app.model(link.owner).entity;
                        others = others.op(
                            Op::Difference,
                            Expr::word(format!("stale({owner}.{field})")),
                        );
                    }
                    clashes.push(Expr::var(&other).field(field).op(Op::Equal, held));
                }
                let others = others.op(Op::Difference, instance.row.clone());
                others.filter(&other, Expr::all(clashes)).some().negated()
            }
        }
    }

    /// Inserts or updates the row.
    pub fn store(&mut self, id: Id, model: ModelId) {
        let instance = self.state.instance(id);
        let values = instance
            .pending
            .iter()
            .map(|(field, value)| (field.clone(), self.stored_form(value)));
        let values: Vec<_> = values.collect();
        self.touch(&[model]);
        let insert = |this: &mut Self| {
            let var = this.name(&this.hint(&[model]));
            let mut with = values.clone();
            with.retain(|(_, value)| !value.is_none() && *value != Expr::Bool(false));
            let (entity, binds) = (this.app.model(model).entity.clone(), Some(var.clone()));
            this.write(
                &[model],
                StmtKind::Create {
                    entity,
                    binds,
                    with,
                },
            );
            this.state.edit(id).row = Expr::Var(var);
            Value::Nil
        };
        let update = |this: &mut Self| {
            for (field, value) in values.iter().filter(|_| !instance.row.is_none()) {
                this.write(
                    &[model],
                    StmtKind::SetField(instance.row.clone(), field.clone(), "=", value.clone()),
                );
            }
            Value::Nil
        };
        self.branch(Test::Holds(instance.is_new.clone()), insert, update);
        let saved = self.state.edit(id);
        saved.is_new = Expr::Bool(false);
        saved.cached.append(&mut saved.pending);
    }

    /// Writes some attributes at once, with no validation and no callback.
    pub fn update_columns(&mut self, id: Id, attributes: Value) -> Value {
        let instance = self.state.instance(id);
        let [model] = instance.models[..] else {
            return Value::Nil;
        };
        self.state.edit(id).pending.clear();
        self.assign_all(id, attributes, true);
        let written: Vec<_> = self.state.instance(id).pending.keys().cloned().collect();
        self.assume(instance.is_new.clone().negated());
        self.store(id, model);
        let others = instance
            .pending
            .iter()
            .filter(|(field, _)| !written.contains(field));
        self.state.edit(id).pending = others
            .map(|(field, value)| (field.clone(), value.clone()))
            .collect();
        Value::bool(true)
    }

    pub fn callbacks(&mut self, id: Id, moment: Moment, operation: Operation) {
        let models = self.state.instance(id).models.clone();
        for callback in models
            .iter()
            .flat_map(|&model| &self.app.model(model).callbacks)
        {
            if callback.moment == moment && callback.is_on(operation) {
                self.run_callback(&Value::Record(id), callback);
            }
        }
    }

    pub fn run_callback(&mut self, record: &Value, callback: &Callback) {
        self.guarded(record, &callback.scope, &callback.conditions, &|this| {
            this.place = callback.place.clone();
            match &callback.body.kind {
                Kind::Text(_) | Kind::Lambda(_) => {
                    this.run_hook(record, &callback.scope, &callback.body)
                }
                _ => match this.eval(&callback.body) {
                    object @ (Value::Object(..) | Value::Class(_)) => {
                        this.send(&object, &callback.hook, &Arguments::of([record.clone()]))
                    }
                    _ => this.gap("a callback object of an unknown class"),
                },
            }
        });
    }

    /// Runs some code if the `if:` and `unless:` of a callback or a filter allow it.
    pub fn guarded(
        &mut self,
        receiver: &Value,
        scope: &str,
        conditions: &[(Node, bool)],
        run: &dyn Fn(&mut Self) -> Value,
    ) -> Value {
        self.unless_exited(|this| {
            let Some(((condition, wanted), others)) = conditions.split_first() else {
                return this.within(|_| {}, run);
            };
            let value = this.run_hook(receiver, scope, condition);
            let test = this.test(&value);
            let test = if *wanted { test } else { test.negated() };
            this.when(test, |this| this.guarded(receiver, scope, others, run))
        })
    }

    /// A method's name, or a lambda.
    pub fn run_hook(&mut self, receiver: &Value, scope: &str, hook: &Node) -> Value {
        match &hook.kind {
            Kind::Text(name) => self.send(receiver, name, &Arguments::default()),
            Kind::Lambda(routine) => {
                self.run_on(receiver, scope, routine, &Arguments::of([receiver.clone()]))
            }
            _ => Value::Unknown,
        }
    }
}

impl Callback {
    pub fn is_on(&self, operation: Operation) -> bool {
        self.on.is_empty() || self.on.contains(&operation)
    }
}

/// Whether it names the exception that ends a transaction and goes no further.
fn rolls_back(node: &Node) -> bool {
    matches!(&node.kind, Kind::Constant(name) if name.ends_with("ActiveRecord::Rollback"))
        || node.parts().into_iter().any(rolls_back)
}
