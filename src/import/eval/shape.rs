//! What a summarised method reads from its caller, with the terms taken out, and whether another
//! call fits that.

use std::mem;

use rustc_hash::FxHashMap;

use super::memory::Slot;
use super::pattern::Mapper;
use super::{Awaited, DataKind, Item, Machine, ObjId, Value};
use crate::import::ruby::Sym;
use crate::import::trace::{Op, Sort, Term};

/// A larger term with holes is one hole to the method.
const LARGEST_PATTERN: usize = 12;

#[derive(Default)]
pub struct Inputs {
    /// In the order in which they were read.
    pub probes: Vec<Probe>,
    pub constants: Bloom,
    /// The caller's logs that it has added to, and has taken to be empty.
    pub logs: Vec<ObjId>,
    /// Whether it has read one of those, or a read has made objects in the caller, which would pass for its own.
    pub is_spoilt: bool,
    pub awaited: FxHashMap<Awaited, bool>,
    slots: FxHashMap<Slot, Value>,
    names: FxHashMap<ObjId, Vec<Sym>>,
    terms: FxHashMap<Term, Term>,
}

pub enum Probe {
    Slot(Slot, Value),
    Names(ObjId, Vec<Sym>),
    Awaits(Awaited, bool),
}

/// The slots that were taken to hold what they did at boot, and perhaps others.
#[derive(Clone)]
pub struct Bloom([u64; 128]);

impl Default for Bloom {
    fn default() -> Self {
        Self([0; 128])
    }
}

impl Bloom {
    fn position(slot: Slot) -> (usize, u64) {
        let hash = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, slot);
        ((hash >> 6) as usize % 128, 1 << (hash % 64))
    }

    pub fn add(&mut self, slot: Slot) {
        let (word, bit) = Self::position(slot);
        self.0[word] |= bit;
    }

    pub fn may_have(&self, slot: Slot) -> bool {
        let (word, bit) = Self::position(slot);
        self.0[word] & bit != 0
    }

    pub fn extend(&mut self, other: &Self) {
        self.0
            .iter_mut()
            .zip(other.0)
            .for_each(|(own, theirs)| *own |= theirs);
    }
}

impl Mapper for Inputs {
    fn term(&mut self, machine: &mut Machine, term: Term) -> Term {
        let (trace, plain) = (&mut machine.trace, term.positive());
        let (op, sort, has_holes) = (trace.op(plain), trace.sort(plain), trace.has_holes(plain));
        if matches!(
            op,
            Op::True | Op::Empty | Op::Param(_) | Op::Literal(_) | Op::Element
        ) {
            return term;
        }
        let input = self
            .terms
            .get(&plain)
            .copied()
            .filter(|_| sort != Sort::Moment || has_holes)
            .unwrap_or_else(|| {
                let is_kept = matches!(op, Op::Key | Op::Stored | Op::Size | Op::Positive)
                    || has_holes
                        && !matches!(op, Op::Hole(_) | Op::Filter(_))
                        && (machine.trace.size(plain) <= LARGEST_PATTERN || sort != Sort::Bool);
                if is_kept {
                    let args: Vec<_> = machine
                        .trace
                        .args(plain)
                        .to_vec()
                        .into_iter()
                        .map(|it| self.term(machine, it))
                        .collect();
                    return machine.trace.node(op, sort, &args);
                }
                if has_holes {
                    machine.trace.hole(sort)
                } else {
                    machine.trace.input(sort)
                }
            });
        self.terms.insert(plain, input);
        input.negated_if(term.is_negated())
    }

    fn object(&mut self, _: &mut Machine, id: ObjId) -> Option<ObjId> {
        Some(id)
    }
}

impl Machine {
    /// Runs `read` in the caller's state.
    pub(super) fn in_caller<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let Some(caller) = self.waiting.pop() else {
            return T::default();
        };
        let own = mem::replace(&mut self.run, caller);
        let result = read(self);
        self.waiting.push(mem::replace(&mut self.run, own));
        result
    }

    /// A value without what is ruled out here, down to its items.
    pub(super) fn sharpened(&mut self, value: &Value) -> Value {
        match self.narrow(value) {
            items @ Value::Items(_) => {
                let mut items = self.held(items);
                for many in items.iter_mut().filter_map(|it| it.many.as_mut()) {
                    many.has_lost_rows = self.has_lost_rows(*many) != Term::FALSE;
                }
                Value::Items(items.into())
            }
            other => other,
        }
    }

    pub(super) fn import(&mut self, value: &Value) -> Value {
        let Some(mut inputs) = self.run.inputs.take() else {
            return value.clone();
        };
        let value = inputs.value(self, value);
        self.run.inputs = Some(inputs);
        value
    }

    pub(super) fn import_slot(&mut self, id: ObjId, slot: Sym) -> Value {
        if let Some(known) = self
            .run
            .inputs
            .as_ref()
            .and_then(|it| it.slots.get(&(id, slot)))
        {
            return known.clone();
        }
        let objects = self.objects;
        let theirs = self.in_caller(|this| {
            let value = this.get(id, slot);
            Some(this.sharpened(&value))
        });
        let value = self.import(&theirs.unwrap_or(Value::Unset));
        if let Some(inputs) = &mut self.run.inputs {
            inputs.is_spoilt |= self.objects != objects;
            inputs.slots.insert((id, slot), value.clone());
            inputs.probes.push(Probe::Slot((id, slot), value.clone()));
        }
        value
    }

    /// A log, such as a transaction's list of its records, grows with each call. A summary that only
    /// adds to one doesn't rest on what it holds, or none would fit twice.
    pub(super) fn begin_adding(&mut self, array: ObjId) {
        let slot = (array, self.slots.items);
        let is_unread = (self.run.inputs.as_ref()).is_some_and(|it| !it.slots.contains_key(&slot));
        if is_unread
            && self.run.heap.own.get(array).is_none()
            && self.is_aside(array)
            && let Some(inputs) = &mut self.run.inputs
        {
            inputs.slots.insert(slot, Value::Items([].into()));
            inputs.logs.push(array);
        }
    }

    pub(super) fn import_slot_names(&mut self, id: ObjId) -> Vec<Sym> {
        if let Some(known) = self.run.inputs.as_ref().and_then(|it| it.names.get(&id)) {
            return known.clone();
        }
        let names = self.in_caller(|this| this.slot_names(id));
        if let Some(inputs) = &mut self.run.inputs {
            inputs.names.insert(id, names.clone());
            inputs.probes.push(Probe::Names(id, names.clone()));
        }
        names
    }
}

/// What a summary's inputs and objects are in one call.
#[derive(Default)]
pub struct Fit {
    pub terms: FxHashMap<Term, Term>,
    pub objects: FxHashMap<ObjId, ObjId>,
    taken: FxHashMap<ObjId, ObjId>,
    matched: rustc_hash::FxHashSet<(Term, Term)>,
}

impl Fit {
    pub fn probe(&mut self, machine: &mut Machine, probe: &Probe) -> bool {
        machine.steps += 1;
        // An object that this call doesn't have is read only on paths that it doesn't take.
        let own = |id: &ObjId| {
            let is_base = id.0 < machine.base.objects;
            self.objects.get(id).copied().or(is_base.then_some(*id))
        };
        match probe {
            Probe::Slot((id, slot), pattern) => own(id).is_none_or(|id| {
                let value = machine.get(id, *slot);
                let value = machine.sharpened(&value);
                self.value(machine, pattern, &value)
            }),
            Probe::Names(id, names) => own(id).is_none_or(|id| {
                let own = machine.slot_names(id);
                own.len() == names.len() && own.iter().all(|it| names.contains(it))
            }),
            &Probe::Awaits(awaited, answer) => machine.awaits(awaited) == answer,
        }
    }

    fn term(&mut self, machine: &mut Machine, pattern: Term, term: Term) -> bool {
        let trace = &machine.trace;
        match trace.op(pattern) {
            _ if !trace.args(pattern).is_empty() && !self.matched.insert((pattern, term)) => true,
            op @ (Op::Input(_) | Op::Hole(_)) => {
                let term = term.negated_if(pattern.is_negated());
                trace.fits(term, trace.sort(pattern))
                    && (matches!(op, Op::Hole(_)) || !trace.has_holes(term))
                    && *self.terms.entry(pattern.positive()).or_insert(term) == term
            }
            op if op == trace.op(term)
                && pattern.is_negated() == term.is_negated()
                && trace.sort(pattern) == trace.sort(term) =>
            {
                let (ours, theirs) = (trace.args(pattern).to_vec(), trace.args(term).to_vec());
                ours.len() == theirs.len()
                    && ours
                        .into_iter()
                        .zip(theirs)
                        .all(|(a, b)| self.term(machine, a, b))
            }
            _ => false,
        }
    }

    fn object(&mut self, machine: &Machine, pattern: ObjId, id: ObjId) -> bool {
        if pattern.0.min(id.0) < machine.base.objects {
            return pattern == id;
        }
        *self.objects.entry(pattern).or_insert(id) == id
            && *self.taken.entry(id).or_insert(pattern) == pattern
    }

    pub fn value(&mut self, machine: &mut Machine, pattern: &Value, value: &Value) -> bool {
        match (pattern, value) {
            (Value::Choice(all), _) => {
                let mut rest: Vec<_> = value.alternatives().collect();
                all.iter().all(|(when, pattern)| {
                    match rest.iter().position(|it| self.is_like(pattern, it.1)) {
                        Some(at) => {
                            let (theirs, value) = rest.remove(at);
                            self.term(machine, *when, theirs) && self.value(machine, pattern, value)
                        }
                        None => self.term(machine, *when, Term::FALSE),
                    }
                }) && rest.is_empty()
            }
            _ if !self.is_like(pattern, value) => false,
            // What is known of a part of the request is kept under its path.
            (&Value::Data(DataKind::Param, a), &Value::Data(_, b))
                if matches!(machine.trace.op(b), Op::Param(_)) =>
            {
                a == b
            }
            (&Value::Bool(a), &Value::Bool(b))
            | (&Value::Term(a), &Value::Term(b))
            | (&Value::Data(_, a), &Value::Data(_, b)) => self.term(machine, a, b),
            (&Value::Object(a, _), &Value::Object(b, _)) => self.object(machine, a, b),
            (Value::Proc(a), Value::Proc(b)) => self.object(machine, a.frame, b.frame),
            (Value::Items(a), Value::Items(b)) => {
                a.len() == b.len()
                    && a.iter()
                        .zip(b.iter())
                        .all(|(a, b)| self.item(machine, a, b))
            }
            _ => true,
        }
    }

    fn is_like(&self, pattern: &Value, value: &Value) -> bool {
        match (pattern, value) {
            (Value::Bool(_), Value::Bool(_))
            | (Value::Term(_), Value::Term(_))
            | (Value::Items(_), Value::Items(_)) => true,
            (Value::Data(a, _), Value::Data(b, _)) => a == b,
            (Value::Object(a, ours), Value::Object(b, theirs)) => {
                ours == theirs && self.objects.get(a).is_none_or(|known| known == b)
            }
            (Value::Proc(a), Value::Proc(b)) => std::rc::Rc::ptr_eq(&a.routine, &b.routine),
            _ => pattern == value,
        }
    }

    fn item(&mut self, machine: &mut Machine, pattern: &Item, item: &Item) -> bool {
        let is_as_many = match (pattern.many, item.many) {
            (Some(a), Some(b)) if a.form() == b.form() => a
                .rows
                .into_iter()
                .flatten()
                .zip(b.rows.into_iter().flatten())
                .all(|(a, b)| self.term(machine, a, b)),
            (a, b) => a.is_none() && b.is_none(),
        };
        let [ours, theirs] = [pattern, item].map(|it| it.key.as_ref().unwrap_or(&Value::Unset));
        is_as_many
            && self.term(machine, pattern.when, item.when)
            && self.value(machine, ours, theirs)
            && self.value(machine, &pattern.value, &item.value)
    }
}
