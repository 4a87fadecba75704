//! Copies a summary into a call that fits it.

use super::heap::{Heap, Object};
use super::memory::Slot;
use super::pattern::Mapper;
use super::shape::Fit;
use super::summary::{Outcome, Summary};
use super::{Eval, Machine, Note, NoteKind, ObjId, Value};
use crate::import::trace::{EventKind, Op, Sort, Substitution, Term, Trace};
use rustc_hash::FxHashMap;

/// How many conditions are kept of those on which a method that writes nothing ends in some way.
const MOST_CONJUNCTS: usize = 16;

impl Machine {
    pub(super) fn apply(&mut self, summary: &Summary, fit: Fit) -> Eval {
        if let Some(inputs) = &mut self.run.inputs {
            inputs.constants.extend(&summary.constants);
        }
        // A constant call lists the slots that it rests on, and a summary can't.
        self.constant_calls.impurities += 1;
        self.run.premises.extend(&summary.premises);
        let (shift, depth, guard) = (self.trace.len(), self.trace.depth(), self.guard());
        let writes = summary
            .events
            .iter()
            .any(|it| !matches!(it.kind, EventKind::Begin | EventKind::End { .. }));
        let mut copier = Copier {
            summary,
            fit,
            shift,
            depth,
            writes,
            terms: Substitution::default(),
            heap: None,
            copies: FxHashMap::default(),
        };
        let mut loops = 0;
        for event in summary.events.iter().filter(|_| writes) {
            loops -= usize::from(matches!(event.kind, EventKind::LoopEnd { .. }));
            let own = copier.term(self, event.guard);
            let guard = if loops == 0 {
                self.trace.and(guard, own)
            } else {
                own
            };
            let kind = event
                .kind
                .mapped(shift, &mut |term| copier.term(self, term));
            self.trace.push(guard, event.site.or(self.site), kind);
            loops += usize::from(matches!(event.kind, EventKind::Loop { .. }));
        }
        self.steps += summary.events.len() as u64 + 1;
        for note in &summary.notes {
            let own = if matches!(
                note.kind,
                NoteKind::Gap(_) | NoteKind::Cut(_) | NoteKind::Arrival
            ) {
                copier.term(self, note.guard)
            } else {
                Term::TRUE
            };
            if own != Term::FALSE {
                let guard = self.trace.and(guard, own);
                self.run.notes.push(Note {
                    guard,
                    site: note.site.or(self.site),
                    kind: note.kind.clone(),
                    label: note.label.or(self.label),
                });
            }
        }
        let mut cases: Vec<_> = summary
            .outcomes
            .iter()
            .map(|it| (copier.outcome(self, it.when), it))
            .collect();
        cases.retain(|it| it.0 != Term::FALSE);
        let known = copier.terms.clone();
        self.cases(&cases, &mut |this, outcome| {
            // What is known on one way out is not known on the others.
            (copier.terms, copier.heap) = (known.clone(), Some(&outcome.heap));
            copier.copies.clear();
            let floor = this.objects;
            let written = copier.write_back(this, outcome);
            let value = copier.value(this, &outcome.value);
            match outcome.exit {
                None => this.fuse_newcomers(&written, floor, value),
                Some(kind) => this.leave(kind, value),
            }
        })
    }
}

struct Copier<'a> {
    summary: &'a Summary,
    fit: Fit,
    shift: u32,
    depth: u8,
    writes: bool,
    terms: Substitution,
    heap: Option<&'a Heap>,
    copies: FxHashMap<ObjId, ObjId>,
}

impl Copier<'_> {
    fn write_back(&mut self, machine: &mut Machine, outcome: &Outcome) -> Vec<Slot> {
        let mut written = Vec::new();
        for (id, object) in outcome.heap.changes.objects() {
            let Some(own) = self.object(machine, id) else {
                continue;
            };
            for (slot, value) in &object.0 {
                if machine.is_stamp(*slot) {
                    continue;
                }
                let value = self.value(machine, value);
                if *slot == machine.slots.items && self.summary.logs.contains(&id) {
                    let added = machine.held(value);
                    machine.append(&Value::Object(own, machine.builtin.array.into()), added);
                    continue;
                }
                let value = machine.unless_unset(value, |machine| machine.latest(own, *slot));
                written.extend(matches!(value, Value::Choice(_)).then_some((own, *slot)));
                machine.set(own, *slot, value);
            }
        }
        written
    }

    /// The condition on which it ends in some way.
    fn outcome(&mut self, machine: &mut Machine, when: Term) -> Term {
        if self.writes {
            return self.term(machine, when);
        }
        let known = self.summary.coarse.borrow().get(&!when).copied();
        let coarse = known.unwrap_or_else(|| {
            let mut all = machine.trace.conjuncts(when);
            if all.len() > MOST_CONJUNCTS {
                all.sort_by_key(|&it| machine.trace.size(it));
                all.truncate(MOST_CONJUNCTS);
                all.push(machine.trace.unknown_within(Sort::Bool, 0));
            }
            machine.trace.all(&all)
        });
        if when.known().is_none() {
            self.summary.coarse.borrow_mut().insert(!when, coarse);
        }
        self.term(machine, coarse)
    }
}

impl Mapper for Copier<'_> {
    fn term(&mut self, machine: &mut Machine, term: Term) -> Term {
        let term = self.summary.abridger.as_ref().map_or(term, |it| {
            it.borrow_mut().abridged(&mut machine.trace, term)
        });
        let (paths, inputs, floor) = (&machine.run.paths, &self.fit.terms, self.summary.floors[1]);
        let (shift, depth, writes) = (self.shift, self.depth, self.writes);

        let decided = |trace: &mut Trace, term: Term| match trace.sort(term) {
            Sort::Bool => paths.known(trace, term).map_or(term, Term::truth),
            _ => term,
        };
        let replace = &mut |trace: &mut Trace, part: Term| {
            let sort = trace.sort(part);
            Some(match trace.op(part) {
                Op::Input(_) | Op::Hole(_) if inputs.contains_key(&part) => {
                    decided(trace, inputs[&part])
                }
                Op::ORIGIN => trace.origin(),
                Op::Input(_) => trace.nothing(sort),
                Op::Hole(id) if id > floor => trace.hole(sort),
                Op::Unknown { id, depth: own } if id > floor => {
                    trace.unknown_within(sort, depth + own)
                }
                Op::Moment { index, .. } => trace.moment(shift + if writes { index } else { 0 }),
                _ => return None,
            })
        };
        self.terms
            .apply_then(&mut machine.trace, term, replace, &mut { decided })
    }

    fn object(&mut self, machine: &mut Machine, id: ObjId) -> Option<ObjId> {
        if id.0 < machine.base.objects {
            return Some(id);
        }
        if id.0 < self.summary.floors[0] {
            return self.fit.objects.get(&id).copied();
        }
        if let Some(&copy) = self.copies.get(&id) {
            return Some(copy);
        }
        let copy = machine.new_id();
        self.copies.insert(id, copy);
        let original = self
            .heap
            .and_then(|heap| heap.own.get(id))
            .cloned()
            .unwrap_or_default();
        let slots = original
            .0
            .iter()
            .map(|(slot, value)| (*slot, self.value(machine, value)));
        let object = Object(slots.collect());
        machine.insert_copy(copy, object);
        Some(copy)
    }
}
