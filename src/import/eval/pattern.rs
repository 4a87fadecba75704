//! Copying values out of a loop's iteration, and making an element from a collection's pattern.
//!
//! The objects of a pattern are *prototypes*: each names its population, and has holes for what
//! differs among the elements.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::heap::Object;
use super::value::Closure;
use super::{Item, Machine, Many, ObjId, Value};
use crate::import::ruby::Sym;
use crate::import::trace::{Leaving, Op, Read, Sort, Substitution, Term, Trace};

/// What is known of one element is forgotten if it is larger.
const LARGEST_CONDITION: usize = 120;
const LARGEST_VALUE: usize = 2_000;

fn is_too_large(trace: &Trace, term: Term) -> bool {
    let limit = match trace.sort(term) {
        Sort::Bool => LARGEST_CONDITION,
        _ => LARGEST_VALUE,
    };
    trace.size(term) > limit && trace.is_closed(term)
}

pub trait Mapper {
    fn term(&mut self, machine: &mut Machine, term: Term) -> Term;
    fn object(&mut self, machine: &mut Machine, id: ObjId) -> Option<ObjId>;

    fn value(&mut self, machine: &mut Machine, value: &Value) -> Value {
        match value {
            Value::Bool(term) => Value::Bool(self.term(machine, *term)),
            Value::Data(kind, term) => Value::Data(*kind, self.term(machine, *term)),
            Value::Term(term) => Value::Term(self.term(machine, *term)),
            Value::Object(id, classes) => self
                .object(machine, *id)
                .map_or(Value::Nil, |id| Value::Object(id, *classes)),
            Value::Proc(closure) => {
                self.object(machine, closure.frame)
                    .map_or(Value::Nil, |frame| {
                        let (routine, context) = (closure.routine.clone(), closure.context.clone());
                        Value::Proc(Rc::new(Closure {
                            routine,
                            frame,
                            context,
                            is_lambda: closure.is_lambda,
                        }))
                    })
            }
            Value::Items(items) => Value::Items(
                items
                    .iter()
                    .filter_map(|item| self.item(machine, item))
                    .collect(),
            ),
            Value::Choice(all) => {
                let mut mapped = Vec::new();
                for (when, value) in all.iter() {
                    match self.term(machine, *when) {
                        Term::FALSE => {}
                        Term::TRUE => return self.value(machine, value),
                        when => match self.value(machine, value) {
                            // An object that has no counterpart here is on no run.
                            Value::Nil if *value != Value::Nil => {}
                            value => mapped.push((when, value)),
                        },
                    }
                }
                machine.choice(mapped)
            }
            other => other.clone(),
        }
    }

    fn item(&mut self, machine: &mut Machine, item: &Item) -> Option<Item> {
        let when = Some(self.term(machine, item.when)).filter(|&it| it != Term::FALSE)?;
        Some(Item {
            when,
            key: item.key.as_ref().map(|key| self.value(machine, key)),
            value: self.value(machine, &item.value),
            many: item.many.map(|many| Many {
                rows: many.rows.map(|rows| rows.map(|it| self.term(machine, it))),
                ..many
            }),
        })
    }
}

/// One element of a population.
#[derive(Clone)]
pub struct Instance {
    pub pair: [Value; 2],
    /// The row that it is for, if the elements have any.
    pub row: Term,
    pub parts: Vec<Part>,
    /// Each of its unknowns, with the hole that it fills.
    pub unknowns: Vec<(Term, Term)>,
}

/// One of an element's objects.
#[derive(Clone, Copy)]
pub struct Part {
    pub id: ObjId,
    pub prototype: ObjId,
    /// Whether it is still a pattern, for a collection inside the element.
    pub is_nested: bool,
}

struct Instantiator {
    population: ObjId,
    is_taken_out: bool,
    /// Whether the holes at hand are this population's.
    is_direct: bool,
    holes: Substitution,
    copies: FxHashMap<ObjId, ObjId>,
    instance: Instance,
}

impl Mapper for Instantiator {
    fn term(&mut self, machine: &mut Machine, term: Term) -> Term {
        if !self.is_direct || !machine.trace.has_holes(term) {
            return term;
        }
        let (row, unknowns) = (self.instance.row, &mut self.instance.unknowns);
        self.holes.apply(
            &mut machine.trace,
            term,
            &mut |trace, part| match trace.op(part) {
                // With no row to start from, a spec can only now choose what was read back then.
                Op::Moment { .. } if row == Term::EMPTY && part != trace.now() => {
                    let span = [part, trace.now()];
                    Some(trace.node(Op::During, Sort::Moment, &span))
                }
                _ if !trace.has_holes(part) => Some(part),
                Op::Element => Some(row),
                Op::Since => {
                    let span = [trace.args(part)[0], trace.now()];
                    Some(trace.node(Op::During, Sort::Moment, &span))
                }
                Op::Hole(_) => {
                    let unknown = trace.any(trace.sort(part));
                    unknowns.extend(
                        matches!(trace.op(unknown), Op::Unknown { .. }).then_some((unknown, part)),
                    );
                    Some(unknown)
                }
                _ if is_too_large(trace, part) => Some(trace.any(trace.sort(part))),
                _ => None,
            },
        )
    }

    fn object(&mut self, machine: &mut Machine, id: ObjId) -> Option<ObjId> {
        if let Some(&copy) = self.copies.get(&id) {
            return Some(copy);
        }
        let tag = machine.slots.population;
        let direct = machine.peek(id, tag).object();
        let mut populations = std::iter::successors(direct, |&it| machine.peek(it, tag).object());
        if !populations.any(|it| it == self.population) {
            return Some(id);
        }
        if machine.is_overdue() {
            return None;
        }
        machine.read_any_slot(id);
        machine.rest_on_stamps(id);
        let copy = machine.new_id();
        machine.steps += 4;
        self.copies.insert(id, copy);
        let (names, is_own) = (machine.slot_names(id), direct == Some(self.population));
        let was_direct = std::mem::replace(
            &mut self.is_direct,
            is_own && !names.contains(&machine.slots.value),
        );
        let mut object = Object::default();
        for name in names.into_iter().filter(|&name| !is_own || name != tag) {
            let value = machine.get_to_copy(id, name);
            object.0.push((name, self.value(machine, &value)));
        }
        object.set(machine.slots.is_copy, Value::TRUE);
        self.instance.parts.push(Part {
            id: copy,
            prototype: id,
            is_nested: !self.is_direct,
        });
        if self.is_taken_out {
            let row = self.is_direct.then_some(self.instance.row);
            machine.link_to_prototype(&mut object, id, row);
        }
        self.is_direct = was_direct;
        machine.insert_copy(copy, object);
        Some(copy)
    }
}

impl Instantiator {
    fn new(population: ObjId, row: Term, is_taken_out: bool) -> Self {
        Self {
            population,
            is_taken_out,
            is_direct: true,
            holes: Substitution::default(),
            copies: FxHashMap::default(),
            instance: Instance {
                pair: [Value::Nil, Value::Nil],
                row,
                parts: Vec::new(),
                unknowns: Vec::new(),
            },
        }
    }
}

impl Machine {
    /// A nested pattern has no row, as each of its elements is the prototype's for the same one.
    pub(super) fn link_to_prototype(
        &mut self,
        copy: &mut Object,
        prototype: ObjId,
        row: Option<Term>,
    ) {
        if copy.get(self.slots.value).is_some() {
            return;
        }
        let row = row.unwrap_or_else(|| self.trace.node(Op::Element, Sort::Value, &[]));
        copy.set(self.slots.taken_for, Value::Term(row));
        copy.set(
            self.slots.prototype,
            Value::Object(prototype, self.builtin.object.into()),
        );
    }

    /// What a slot of an element that was taken out now holds, going by the first collection that had it.
    pub(super) fn take_again(&mut self, id: ObjId, slot: Sym) -> Option<Value> {
        let mut prototype = self.peek(id, self.slots.prototype).object()?;
        let mut row = self.peek(id, self.slots.taken_for).term()?;
        loop {
            let population = self.peek(prototype, self.slots.population).object()?;
            let mut instantiator = Instantiator::new(population, row, true);
            let Some(earlier) = self.peek(prototype, self.slots.prototype).object() else {
                instantiator.copies.insert(prototype, id);
                let pattern = self.get_to_copy(prototype, slot);
                // A nested one may name the objects of an outer element, and which one is not known.
                let mut has_objects = false;
                pattern.each_object(&mut |_| has_objects = true);
                let is_nested = self.peek(population, self.slots.population) != Value::Unset;
                return (!is_nested || !has_objects).then(|| instantiator.value(self, &pattern));
            };
            let pattern = self.peek(prototype, self.slots.taken_for).term()?;
            (prototype, row) = (earlier, instantiator.term(self, pattern));
        }
    }

    pub(super) fn instantiate(
        &mut self,
        population: ObjId,
        row: Term,
        is_taken_out: bool,
    ) -> Instance {
        let mut instantiator = Instantiator::new(population, row, is_taken_out);
        let pair = [self.slots.key, self.slots.value].map(|slot| {
            let pattern = self.get(population, slot);
            instantiator.value(self, &pattern)
        });
        Instance {
            pair,
            ..instantiator.instance
        }
    }
}

/// Copies what one iteration has made, for use outside it. What is known on the current path is kept.
pub struct Exporter<'a> {
    pub each: &'a Leaving,
    /// The objects from this one on are the iteration's own.
    pub floor: u32,
    /// The population that the copies are to be prototypes of, if any.
    pub population: Option<ObjId>,
    /// What stands for the loop's member, directly and inside further patterns.
    pub members: [Term; 2],
    /// Whether the loop is over.
    pub is_closed: bool,
    pub element: Option<&'a Instance>,
    /// Whether the element's objects stand for their prototypes, and are not copied.
    pub is_update: bool,
    pub copies: FxHashMap<ObjId, ObjId>,
    pub made: Vec<(ObjId, Object)>,
    pub substitutions: [Substitution; 2],
    pub is_nested: bool,
}

impl Mapper for Exporter<'_> {
    fn term(&mut self, machine: &mut Machine, term: Term) -> Term {
        let (each, side) = (
            self.each,
            usize::from(self.is_nested && self.population.is_some()),
        );
        let (is_pattern, is_closed, member) = (
            self.population.is_some(),
            self.is_closed,
            self.members[side],
        );
        let holes = self
            .element
            .filter(|_| self.is_update && side == 0)
            .map(|it| &it.unknowns[..])
            .unwrap_or_default();
        let paths = &machine.run.paths;
        self.substitutions[side].apply(&mut machine.trace, term, &mut |trace, part| {
            if !trace.varies_in(part, each.depth) {
                return Some(part);
            }
            let sort = trace.sort(part);
            if sort == Sort::Bool
                && let Some(known) = paths.known(trace, part)
            {
                return Some(Term::truth(known));
            }
            let anything = |trace: &mut Trace| {
                if is_pattern {
                    trace.hole(sort)
                } else {
                    trace.any(sort)
                }
            };
            let sometime = |trace: &mut Trace| match (is_closed && each.end.is_none(), is_pattern) {
                (true, _) => each.entry,
                (_, true) => trace.node(Op::Since, Sort::Moment, &[each.entry]),
                _ => {
                    let span = [each.entry, trace.now()];
                    trace.node(Op::During, Sort::Moment, &span)
                }
            };
            Some(match trace.op(part) {
                _ if part == each.current => member,
                Op::Moment { .. } => sometime(trace),
                Op::Created if is_closed && trace.depth_of(part) == each.depth => {
                    let (all, at) = (trace.gathered(each, part), trace.now());
                    let seed = if is_pattern {
                        trace.hole(Sort::Data)
                    } else {
                        trace.unknown(Sort::Data)
                    };
                    trace.read(Read::Pick, at, &[all, seed])
                }
                Op::Unknown { .. } => holes
                    .iter()
                    .find(|it| it.0 == part)
                    .map_or_else(|| anything(trace), |it| it.1),
                Op::Created | Op::Blocked | Op::Tally(_) | Op::Current => anything(trace),
                _ if is_too_large(trace, part) => anything(trace),
                _ => return None,
            })
        })
    }

    fn object(&mut self, machine: &mut Machine, id: ObjId) -> Option<ObjId> {
        let part = (self.element).and_then(|it| it.parts.iter().find(|it| it.id == id));
        if let Some(known) = self
            .copies
            .get(&id)
            .copied()
            .or(part.filter(|_| self.is_update).map(|it| it.prototype))
        {
            return Some(known);
        }
        if id.0 < self.floor || machine.run.heap.own.get(id).is_none() {
            return Some(id);
        }
        let original = Object(
            machine
                .slot_names(id)
                .into_iter()
                .map(|slot| (slot, machine.peek(id, slot)))
                .collect(),
        );
        if machine.is_overdue() {
            return None;
        }
        let copy = machine.new_id();
        machine.steps += 4;
        self.copies.insert(id, copy);
        let has_population = original.get(machine.slots.population).is_some();
        let was_nested = std::mem::replace(
            &mut self.is_nested,
            has_population || original.get(machine.slots.value).is_some(),
        );
        let mut object = Object::default();
        for (slot, value) in &original.0 {
            let value = machine.narrow(value);
            object.0.push((*slot, self.value(machine, &value)));
        }
        self.is_nested = was_nested;
        if let Some(population) = self.population.filter(|_| !has_population) {
            let population = Value::Object(population, machine.builtin.object.into());
            object.set(machine.slots.population, population);
        }
        if let Some((element, part)) = self.element.zip(part) {
            let row = (!part.is_nested).then(|| self.term(machine, element.row));
            machine.link_to_prototype(&mut object, part.prototype, row);
        }
        self.made.push((copy, object));
        Some(copy)
    }
}
