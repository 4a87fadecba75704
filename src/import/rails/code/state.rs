//! What is known of Ruby's memory at one point of a run.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::value::{Arguments, Value};
use crate::import::rails::app::ModelId;
use crate::import::ruby::Method;
use crate::import::spec::{Expr, Op};

/// Of a frame or an object. A later one has a larger id.
pub type Id = u32;

/// The frame that an exception leaves.
pub const WHOLE_ACTION: Id = 0;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Local(Id, String),
    /// Whether a frame has been left, so that the rest of it is skipped.
    Exited(Id),
    Result(Id),
    /// Whether the controller has rendered or redirected.
    Performed,
}

#[derive(Clone, Debug, Default)]
pub struct State {
    pub slots: BTreeMap<Slot, Value>,
    pub heap: BTreeMap<Id, Rc<Instance>>,
    /// The value of each request parameter that has been read as one.
    pub inputs: BTreeMap<String, Expr>,
    /// The conditions that hold on this path.
    pub facts: Vec<Expr>,
    /// How many writes may lie on this path.
    pub writes: usize,
    /// Whether no run that commits gets here.
    pub is_dead: bool,
}

/// A record, or with no models a plain object.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    pub models: Vec<ModelId>,
    /// Empty until it is saved, and after it is destroyed.
    pub row: Expr,
    /// False where the value is nil.
    pub exists: Expr,
    pub is_new: Expr,
    /// Whether a save has been tried since it was last changed.
    pub was_tried: bool,
    /// What has been assigned and not yet saved, by field.
    pub pending: BTreeMap<String, Value>,
    pub ivars: BTreeMap<String, Value>,
    /// The single associations that have been read.
    pub cached: BTreeMap<String, Value>,
    /// Records that are saved along with it.
    pub children: Vec<Value>,
}

impl Instance {
    pub fn new(models: Vec<ModelId>, row: Expr, exists: Expr) -> Self {
        Self {
            models,
            row,
            exists,
            is_new: Expr::Bool(false),
            was_tried: false,
            pending: BTreeMap::new(),
            ivars: BTreeMap::new(),
            cached: BTreeMap::new(),
            children: Vec::new(),
        }
    }

    pub fn nil() -> Self {
        Self::new(Vec::new(), Expr::none(), Expr::Bool(false))
    }
}

/// What is known of the branch that was taken, once a variable that tells the branches apart is.
#[derive(Clone, Default)]
pub struct Outcome {
    pub facts: Vec<Expr>,
    /// The records that it left with nothing to save, and what the other branch left them.
    pub saved: Vec<(Id, BTreeMap<String, Value>)>,
}

/// One call of a method or a block.
#[derive(Clone, Debug)]
pub struct Frame {
    pub id: Id,
    /// The method whose locals it uses, and that `return` leaves.
    pub home: Id,
    pub receiver: Value,
    /// Where constants are looked up.
    pub scope: String,
    pub name: String,
    pub arguments: Arguments,
    /// What `super` calls, in order.
    pub overridden: Vec<Method>,
}

impl State {
    pub fn instance(&self, id: Id) -> Rc<Instance> {
        let found = self.heap.get(&id).cloned();
        found.unwrap_or_else(|| Rc::new(Instance::nil()))
    }

    pub fn edit(&mut self, id: Id) -> &mut Instance {
        let entry = self.heap.entry(id);
        Rc::make_mut(entry.or_insert_with(|| Rc::new(Instance::nil())))
    }

    pub fn flag(&self, slot: &Slot) -> Expr {
        match self.slots.get(slot) {
            Some(Value::Truth(flag)) => flag.clone(),
            _ => Expr::Bool(false),
        }
    }

    pub fn learn(&mut self, fact: Expr, outcomes: &BTreeMap<String, Outcome>) {
        if self.facts.contains(&fact) {
            return;
        }
        self.facts.push(fact.clone());
        if let Expr::Binary(Op::And, parts) = &fact {
            parts
                .iter()
                .for_each(|part| self.learn(part.clone(), outcomes));
        }
        let Some(outcome) = outcomes.get(&fact.to_string()) else {
            return;
        };
        for implied in &outcome.facts {
            self.learn(implied.clone(), outcomes);
        }
        for (id, unsaved) in &outcome.saved {
            if self.instance(*id).pending == *unsaved {
                self.edit(*id).pending.clear();
            }
        }
    }

    /// The condition, or its truth if the path settles that.
    pub fn simplify(&self, condition: Expr) -> Expr {
        if self.facts.contains(&condition) {
            Expr::Bool(true)
        } else if self.facts.contains(&condition.clone().negated()) {
            Expr::Bool(false)
        } else {
            condition
        }
    }
}
