//! A method that has proved costly is evaluated once for each shape of what it reads, apart from
//! any caller, and the result is copied into each call that fits.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::mem;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::classes::Method;
use super::core::has_plural_key;
use super::exceptions::Raising;
use super::flow::{Exit, ExitKind};
use super::heap::Heap;
use super::memory::Slot;
use super::recursion::Recursion;
use super::shape::{Bloom, Fit, Inputs, Probe};
use super::{Args, ClassId, DataKind, Eval, Machine, Note, NoteKind, ObjId, Run, Value};
use crate::import::ruby::{Routine, Sym};
use crate::import::trace::{Abridger, Event, Limit, Op, Term};

/// In steps.
const COSTLY: u64 = 800;
const MOST_SHAPES: usize = 16;
/// How many summaries may go unused: of a method on one class, and on all of them.
const PATIENCE: i32 = 3;
const SHARED_PATIENCE: i32 = 12;
/// A summary that took more terms than this to make is abridged, to this limit.
const MOST_TERMS: usize = 1_500;
const LIMIT: Limit = Limit::new(20, 3);

/// One that writes nothing always is, to this limit.
const LIMIT_IF_READING: Limit = Limit::new(48, 3);

/// A method by its address, and the class of its receiver.
pub type Key = (*const Method, ClassId);

#[derive(Default)]
pub struct Summaries {
    /// `None` for one that can't be summarised.
    costly: FxHashMap<Key, Option<Vec<Rc<Summary>>>>,
    /// In place of `COSTLY`.
    threshold: Option<u64>,
    /// The slots that have turned out not to be constant, in order.
    unsettled: Vec<Slot>,
    /// The steps inside costly methods, which don't make their callers costly too.
    covered: u64,
    /// How often all have been forgotten.
    generation: u32,
    /// How many more calls have fitted a summary than have needed a new one.
    credit: FxHashMap<Key, i32>,
    /// The same over all of a method's receivers.
    shared_credit: FxHashMap<*const Method, i32>,
}

pub struct Summary {
    pub arguments: Vec<Value>,
    pub probes: Vec<Probe>,
    /// Of the caller. Its outcomes have only what it has added to each.
    pub logs: Vec<ObjId>,
    pub constants: Bloom,
    pub premises: BTreeSet<Sym>,
    /// The calls that it left out, which must be under way again.
    pub cuts: Vec<Recursion>,
    /// The objects and the unknowns from these on are its own.
    pub floors: [u32; 2],
    is_spoilt: bool,
    pub events: Vec<Event>,
    pub notes: Vec<Note>,
    pub outcomes: Vec<Outcome>,
    pub coarse: RefCell<FxHashMap<Term, Term>>,
    pub abridger: Option<RefCell<Abridger>>,
}

pub struct Outcome {
    /// `None` for a return.
    pub exit: Option<ExitKind>,
    pub value: Value,
    pub heap: Heap,
    pub when: Term,
}

impl Summaries {
    pub fn forget_readers(&mut self, slot: Slot) {
        self.unsettled.push(slot);
        for known in self.costly.values_mut().flatten() {
            known.retain(|summary| !summary.constants.may_have(slot));
        }
    }
}

impl Machine {
    pub fn set_summary_threshold(&mut self, steps: Option<u64>) {
        self.summaries.threshold = steps;
    }

    /// For when what the primitives know has changed.
    pub fn forget_summaries(&mut self) {
        let all = self.summaries.costly.values_mut();
        all.flatten().for_each(Vec::clear);
        self.summaries.generation += 1;
        self.summaries.credit.clear();
        self.summaries.shared_credit.clear();
        self.constant_calls.clear();
    }

    pub(super) fn summarised(
        &mut self,
        method: &Rc<Method>,
        receiver: &Value,
        args: &Args,
    ) -> Eval {
        if self.is_booting || args.block.is_some() || !args.spread.is_empty() {
            return self.run_method(method, receiver, args);
        }
        let class = receiver
            .alternatives()
            .last()
            .map_or(self.builtin.object, |it| self.class_of(it.1));
        let key = (Rc::as_ptr(method), class);
        let is_own = |it: &Rc<Routine>| !self.sources[it.line.file].is_prelude;
        let call = |this: &mut Self| this.directly_or_by_summary(method, receiver, args, key);
        match method.routine().is_some_and(is_own) {
            true => self.unless_endless(key, call),
            false => self.unless_detour(key, call),
        }
    }

    fn directly_or_by_summary(
        &mut self,
        method: &Rc<Method>,
        receiver: &Value,
        args: &Args,
        key: Key,
    ) -> Eval {
        let Some(Some(known)) = self.summaries.costly.get(&key).cloned() else {
            let before = self.steps - self.summaries.covered;
            let result = self.run_method(method, receiver, args);
            let own = self.steps - self.summaries.covered - before;
            if own > self.summaries.threshold.unwrap_or(COSTLY)
                && self
                    .summaries
                    .costly
                    .entry(key)
                    .or_insert(Some(Vec::new()))
                    .is_some()
            {
                self.summaries.covered += own;
            }
            return result;
        };
        if self.reads_text(method, args) || self.is_given_an_inner_list(args) {
            return self.run_method(method, receiver, args);
        }
        if let Some(result) = self.for_each_object(method, receiver, args) {
            return result;
        }
        let (steps, covered) = (self.steps, self.summaries.covered);
        let result = self.by_summary(method, receiver, args, key, &known);
        self.summaries.covered = covered + self.steps - steps;
        result
    }

    /// The prelude reads SQL from the known parts of a computed text, which a summary would not see.
    fn reads_text(&self, method: &Method, args: &Args) -> bool {
        let is_joined = |value: &Value| matches!(*value, Value::Data(_, term) if self.trace.op(term) == Op::Joined);
        let mut given = args.values.iter().flat_map(Value::alternatives);
        given.any(|it| is_joined(it.1))
            && method
                .routine()
                .is_some_and(|it| self.sources[it.line.file].is_prelude)
    }

    /// Nor would it see the key that tells a list in the request, if that has no path.
    fn is_given_an_inner_list(&self, args: &Args) -> bool {
        let mut given = args.values.iter().flat_map(Value::alternatives);
        given.any(|it| {
            matches!(*it.1, Value::Data(DataKind::Param, part)
                if self.trace.op(part) == Op::Arbitrary && has_plural_key(self, part))
        })
    }

    /// A summary for a choice among objects is seldom of use again, and loses track of which is which.
    fn for_each_object(
        &mut self,
        method: &Rc<Method>,
        receiver: &Value,
        args: &Args,
    ) -> Option<Eval> {
        let mut is_several = |value: &Value| {
            let value = self.narrow(value);
            let objects = value.alternatives().filter_map(|it| it.1.object());
            objects.count() > 1
        };
        let (are_receivers, at) = (
            is_several(receiver),
            args.values.iter().position(is_several),
        );
        // An array's own methods take a choice of arrays as one.
        let is_arrays = method.owner == self.builtin.array;
        if is_arrays && (are_receivers || at.is_some()) {
            return Some(self.run_method(method, receiver, args));
        }
        if are_receivers {
            return Some(self.each_case(receiver, |this, one| this.summarised(method, one, args)));
        }
        let at = at?;
        // A handler is given an exception from each place that raises, and does the same for most.
        if self.is_exception(&args.values[at]) {
            return Some(self.run_method(method, receiver, args));
        }
        Some(self.each_case(&args.values[at], |this, one| {
            let mut args = args.clone();
            args.values[at] = one.clone();
            this.summarised(method, receiver, &args)
        }))
    }

    fn by_summary(
        &mut self,
        method: &Rc<Method>,
        receiver: &Value,
        args: &Args,
        key: Key,
        known: &[Rc<Summary>],
    ) -> Eval {
        let given = [receiver]
            .into_iter()
            .chain(&args.values)
            .chain([args.keywords.as_ref().unwrap_or(&Value::Unset)]);
        let given: Vec<_> = given.map(|value| self.narrow(value)).collect();
        for summary in known.iter().rev() {
            if let Some(fit) = self.fit(summary, &given) {
                *self.summaries.credit.entry(key).or_default() += 1;
                *self.summaries.shared_credit.entry(key.0).or_default() += 1;
                return self.apply(summary, fit);
            }
        }
        let credit = self.summaries.credit.entry(key).or_default();
        let shared = self.summaries.shared_credit.entry(key.0).or_default();
        if *credit < -PATIENCE || *shared < -SHARED_PATIENCE {
            return self.run_method(method, receiver, args);
        }
        (*credit, *shared) = (*credit - 1, *shared - 1);
        let (unsettled, generation) = (self.summaries.unsettled.len(), self.summaries.generation);
        let Some(summary) = self.summarise(method, &given).map(Rc::new) else {
            self.summaries.costly.insert(key, None);
            return self.run_method(method, receiver, args);
        };
        if summary.is_spoilt {
            return self.run_method(method, receiver, args);
        }
        let is_lasting = !self.is_overdue()
            && self.summaries.generation == generation
            && self.summaries.unsettled[unsettled..]
                .iter()
                .all(|&it| !summary.constants.may_have(it));
        if let Some(Some(known)) = self.summaries.costly.get_mut(&key).filter(|_| is_lasting) {
            known.drain(..known.len().saturating_sub(MOST_SHAPES));
            known.push(summary.clone());
        }
        match self.fit(&summary, &given) {
            Some(fit) => self.apply(&summary, fit),
            None => self.run_method(method, receiver, args),
        }
    }

    fn fit(&mut self, summary: &Summary, given: &[Value]) -> Option<Fit> {
        let mut fit = Fit::default();
        let fits = summary.arguments.len() == given.len()
            && summary
                .cuts
                .iter()
                .all(|cut| self.calls.iter().any(|call| call.key == *cut))
            && summary
                .arguments
                .iter()
                .zip(given)
                .all(|(pattern, value)| fit.value(self, pattern, value))
            && summary.probes.iter().all(|probe| fit.probe(self, probe));
        (fits && !self.writes_to_a_twin(summary, &fit)).then_some(fit)
    }

    /// A summary takes its caller's objects to be apart, so it doesn't see in one what it has given another.
    fn writes_to_a_twin(&self, summary: &Summary, fit: &Fit) -> bool {
        let own = |(id, slot): Slot| Some((*fit.objects.get(&id)?, slot));
        let reads = summary.probes.iter().filter_map(|probe| match probe {
            Probe::Slot(slot, _) => own(*slot),
            _ => None,
        });
        let changed = summary
            .outcomes
            .iter()
            .flat_map(|it| it.heap.changes.objects());
        let writes = changed.flat_map(|(id, object)| object.0.iter().map(move |it| (id, it.0)));
        (writes.filter_map(own)).any(|slot| self.shows_in_a_twin(slot, reads.clone()))
    }

    /// `None` if it jumps out of a block that its caller made.
    fn summarise(&mut self, method: &Method, given: &[Value]) -> Option<Summary> {
        let (floors, terms) = (
            [self.objects, self.trace.unknowns()],
            self.trace.term_count(),
        );
        let own = Run {
            inputs: Some(Inputs::default()),
            raising: Raising {
                floor: self.objects,
                last: None,
            },
            ..Run::default()
        };
        self.waiting.push(mem::replace(&mut self.run, own));
        let outer = (
            self.trace.open_summary(),
            self.site.take(),
            mem::take(&mut self.rescuing),
        );
        let label = self.label.take();
        let arguments: Vec<_> = given.iter().map(|value| self.import(value)).collect();
        let (keywords, values) = arguments[1..].split_last()?;
        let args = Args {
            keywords: Some(keywords.clone()).filter(|it| *it != Value::Unset),
            ..Args::of(values.to_vec())
        };
        let start = self.start();
        let result = self
            .run_method(method, &arguments[0], &args)
            .map(|value| self.narrow(&value));
        let returned = self.edge(result).map(|edge| (None, edge));
        let exits = self
            .merged_exits(&start, |_| true)
            .into_iter()
            .map(|Exit { kind, edge }| (Some(kind), edge));
        let outcomes = returned
            .into_iter()
            .chain(exits)
            .map(|(exit, edge)| Outcome {
                exit,
                value: edge.value,
                when: edge.state.path.conjunction(),
                heap: edge.state.heap,
            });
        let outcomes: Vec<_> = outcomes.collect();
        let events = self.trace.close_summary(outer.0);
        (self.site, self.rescuing, self.label) = (outer.1, outer.2, label);
        let run = mem::replace(&mut self.run, self.waiting.pop()?);
        let (inputs, mut notes) = (run.inputs?, run.notes);
        let mut seen = Vec::new();
        notes.retain(|note| {
            !matches!(note.kind, NoteKind::Write(_) | NoteKind::Loop(_))
                || !seen.contains(&(note.site, note.kind.clone(), note.label)) && {
                    seen.push((note.site, note.kind.clone(), note.label));
                    true
                }
        });
        let is_local = |it: &Outcome| {
            matches!(
                it.exit,
                None | Some(ExitKind::Raise(_) | ExitKind::Throw(_) | ExitKind::Fatal)
            )
        };
        let writes = events.iter().any(|it| it.kind.is_write());
        let limit = if self.trace.term_count() - terms > MOST_TERMS {
            Some(LIMIT)
        } else {
            (!writes).then_some(LIMIT_IF_READING)
        };
        let abridger = limit.map(|limit| {
            let returns = outcomes
                .iter()
                .filter(|it| it.exit.is_none())
                .map(|it| it.when);
            let gaps = notes
                .iter()
                .filter(|it| matches!(it.kind, NoteKind::Gap(_)));
            let returns = returns.chain(gaps.map(|it| it.guard));
            RefCell::new(Abridger::new(
                &self.trace,
                &events,
                &Vec::from_iter(returns),
                limit,
            ))
        });
        outcomes.iter().all(is_local).then(|| Summary {
            abridger,
            arguments,
            probes: inputs.probes,
            logs: inputs.logs,
            constants: inputs.constants,
            premises: run.premises,
            cuts: notes
                .iter()
                .filter_map(|it| {
                    if let NoteKind::Cut(key) = it.kind {
                        Some(key)
                    } else {
                        None
                    }
                })
                .collect(),
            floors,
            is_spoilt: inputs.is_spoilt,
            events,
            notes,
            outcomes,
            coarse: RefCell::default(),
        })
    }
}
