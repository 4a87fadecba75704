//! The primitives by which the prelude reads and writes the store.

mod attributes;
mod columns;
mod constraints;
mod fields;
mod matching;
mod queries;
mod records;
mod sql;
mod sql_text;
mod sql_truth;
mod writes;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use indexmap::IndexMap;

pub use sql::Sql;

use super::clues::Clues;
use super::entries::Entry;
use super::models::{self, Described, Models};
use super::sketch::Calls;
use crate::import::document::Moves;
use crate::import::eval::{Args, ClassId, Eval, Machine, Value};
use crate::import::ruby::Sym;
use crate::import::schema::Schema;
use crate::import::trace::{Tables, Term};
use crate::model::EntityId;

pub type Targets = BTreeSet<(EntityId, Sym, EntityId)>;

/// What the primitives share.
#[derive(Default)]
pub struct Host {
    pub schema: RefCell<Schema>,
    pub entries: RefCell<IndexMap<String, Entry>>,
    pub deferred: RefCell<Calls>,
    /// The classes whose `destroy` some run has got to.
    pub destroyed: RefCell<BTreeSet<ClassId>>,
    /// In a scan.
    pub clues: RefCell<Option<Clues>>,
    /// Whether the database is known to check foreign keys at the end of a statement, and not after each row.
    checks_keys_last: bool,
    models: RefCell<Rc<Models>>,
    pub described: RefCell<Vec<Described>>,
    /// The targets that the code gives polymorphic keys, by table and column.
    pub targets: RefCell<Targets>,
    /// Those that the latest run has found, and the models don't have.
    pub new_targets: RefCell<Targets>,
}

/// What has changed in the models.
pub struct Widening {
    /// The columns and the tables, by name.
    pub premises: BTreeSet<Sym>,
    /// `None` if nothing that was evaluated can be kept.
    pub moves: Option<Moves>,
}

/// What one primitive works with.
pub struct Store<'a> {
    pub machine: &'a mut Machine,
    pub models: &'a Models,
    pub host: &'a Host,
}

impl Host {
    pub fn with_gems(gems: &BTreeMap<String, String>) -> Self {
        let has = |gem: &str| gems.contains_key(gem);
        Self {
            checks_keys_last: has("pg") && !has("mysql2") && !has("trilogy"),
            ..Self::default()
        }
    }

    pub fn models(&self) -> Rc<Models> {
        self.models.borrow().clone()
    }

    pub fn build(&self, machine: &mut Machine, described: Vec<Described>) {
        let models = models::build(
            machine,
            &self.schema.borrow(),
            &described,
            &self.targets.borrow(),
            self.clues.borrow().as_ref(),
        );
        machine.trace.tables = Tables::new(models.document());
        machine.forget_summaries();
        self.models.replace(Rc::new(models));
        self.described.replace(described);
    }

    /// Builds the models again if some polymorphic keys have turned out to have further targets.
    pub fn widen(&self, machine: &mut Machine, all: &Targets) -> Option<Widening> {
        let found = all - &self.targets.borrow();
        found.first()?;
        self.targets.replace(all.clone());
        let old = self.models();
        self.build(machine, self.described.take());
        let new = self.models();
        let mut premises = BTreeSet::from_iter(found.iter().map(|it| it.1));
        // A key's first target gives it a field, and may give its table's other columns theirs.
        if new.fields.len() != old.fields.len() {
            premises.extend(found.iter().map(|it| new.table(it.0).name));
        }
        tracing::info!(?premises, "widened");
        // A primary key of text is a plain column only until a key leads to its rows.
        let moves = Moves::between(&old.fields, &new.fields)
            .filter(|_| old.tables_with_ids() == new.tables_with_ids());
        Some(Widening { premises, moves })
    }
}

pub fn install(machine: &mut Machine, host: &Rc<Host>) {
    let mut define = |name: &str, body: fn(&mut Store, &Args) -> Eval| {
        let host = host.clone();
        machine.primitive(name, move |machine, args| {
            body(
                &mut Store {
                    machine,
                    models: &host.models(),
                    host: &host,
                },
                args,
            )
        });
    };
    attributes::install(&mut define);
    records::install(&mut define);
    queries::install(&mut define);
    writes::install(&mut define);
    sql::install(&mut define);
}

type Define<'a> = dyn FnMut(&str, fn(&mut Store, &Args) -> Eval) + 'a;

impl Store<'_> {
    /// Of a model or a record, which is no choice.
    fn class(&self, value: &Value) -> Option<ClassId> {
        match *value {
            Value::Class(class) => Some(class),
            Value::Object(_, classes) => self.machine.classes.members(classes).first().copied(),
            _ => None,
        }
    }

    fn entity(&self, value: &Value) -> Option<EntityId> {
        self.class(value)
            .and_then(|class| self.machine.classes[class].entity)
            .filter(|_| !self.machine.is_booting())
    }

    /// Runs `body` for each alternative of a value.
    fn each_case(
        &mut self,
        value: &Value,
        mut body: impl FnMut(&mut Store, &Value) -> Eval,
    ) -> Eval {
        let (models, host) = (self.models, self.host);
        self.machine.each_case(value, |machine, value| {
            body(
                &mut Store {
                    machine,
                    models,
                    host,
                },
                value,
            )
        })
    }

    fn when(&mut self, condition: Term, body: impl FnOnce(&mut Store) -> Eval) -> Eval {
        let (models, host) = (self.models, self.host);
        self.machine.when(condition, |machine| {
            body(&mut Store {
                machine,
                models,
                host,
            })
        })
    }

    /// Runs `body` for each table that a model or a record may be of.
    fn each_table(
        &mut self,
        model: &Value,
        mut body: impl FnMut(&mut Store, EntityId, &Value) -> Eval,
    ) -> Eval {
        self.each_case(model, |store, model| match store.entity(model) {
            Some(entity) => body(store, entity, model),
            None if store.machine.is_booting() => Ok(store
                .machine
                .unknown(crate::import::eval::DataKind::Unknown)),
            None => store.machine.unread("a model that has no table of its own"),
        })
    }

    /// The rows that the prelude has passed.
    fn rows(&mut self, value: &Value) -> Term {
        let each = value
            .alternatives()
            .rev()
            .map(|(when, it)| (when, it.term().unwrap_or(Term::EMPTY)));
        each.reduce(|later, (when, rows)| (when, self.machine.trace.ite(when, rows, later.1)))
            .map_or(Term::EMPTY, |it| it.1)
    }
}
