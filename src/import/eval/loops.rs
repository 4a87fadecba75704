//! Loops. The body is evaluated for one arbitrary iteration, and again if that shows that one
//! iteration reads what another has changed.

use std::mem::{self, Discriminant};

use super::carried::{Effects, Pass};
use super::changes::Change;
use super::flow::{ExitKind, State};
use super::memory::{Slot, Watch};
use super::pattern::Part;
use super::{ClassId, DataKind, Dead, Eval, Item, Machine, Many, Value};
use crate::import::ruby::{Node, Sym, sym};
use crate::import::trace::{EventKind, Leaving, Op, Read, Sort, Term};

const MOST_PASSES: usize = 4;
const DEEPEST: u8 = 40;
/// A `while` whose condition is known is just run, this many times at most.
const MOST_KNOWN_TURNS: usize = 200;

/// What the iterations are for.
#[derive(Clone, Copy)]
enum Turns {
    /// Each of these rows.
    Each(Term),
    /// Any number of times, each for any of these rows.
    Any(Term),
    /// Any number of times, each for a row that was among these and is gone.
    Gone(Term),
}

/// Gets an element's key and value, or for a loop over plain rows, nil and the row.
type Body<'a> = dyn FnMut(&mut Machine, &[Value; 2]) -> Eval + 'a;

/// The sorts of value that the slots are given, which must settle for the passes to end.
type Signature = Vec<(Slot, Discriminant<Value>, ClassId, Option<Value>)>;

impl Machine {
    pub fn each_item(&mut self, items: &[Item], name: Sym, body: &mut Body) -> Eval<()> {
        self.hold(&Value::Items(items.into()));
        let held = self.run.held.len();
        for item in items {
            self.run.held.truncate(held);
            self.when(item.when, |this| match item.many {
                None => body(
                    this,
                    &[item.key.clone().unwrap_or(Value::Nil), item.value.clone()],
                ),
                Some(many) => this.each_of_many(item, many, name, body),
            })?;
        }
        Ok(())
    }

    fn each_of_many(&mut self, item: &Item, many: Many, name: Sym, body: &mut Body) -> Eval {
        let Some([rows, _]) = many.rows else {
            return self.repeat(Turns::Any(Term::EMPTY), Some(item), name, body);
        };
        let (has_lost_rows, events) = (self.has_lost_rows(many), self.trace.len());
        let some = Item {
            many: Some(Many {
                is_whole: false,
                ..many
            }),
            ..item.clone()
        };
        // A spec's loop skips the rows that are gone, and takes each of the others once.
        let taken = if has_lost_rows == Term::FALSE {
            item
        } else {
            &some
        };
        let further = |this: &mut Self, is_needed: Term, turns: Turns, body: &mut Body| {
            if is_needed == Term::FALSE {
                return Ok(Value::Nil);
            }
            let (is_there, happens) = (this.presence(item), this.unknown_truth());
            let happens = this.trace.all(&[is_needed, is_there, happens]);
            this.when(happens, |this| this.repeat(turns, Some(&some), name, body))
        };
        let entry = (has_lost_rows != Term::FALSE).then(|| self.state());
        let (exits, notes) = (self.run.exits.len(), self.run.notes.len());
        let mut result = self.repeat(Turns::Each(rows), Some(taken), name, body);
        // A search may find one that is gone before it comes to the others.
        if let Some(entry) = entry.filter(|_| self.has_found_an_object(exits)) {
            self.trace.truncate(events);
            self.run.exits.truncate(exits);
            self.run.notes.truncate(notes);
            self.resume(entry);
            further(self, has_lost_rows, Turns::Gone(rows), body)?;
            result = self.repeat(Turns::Each(rows), Some(taken), name, body);
        }
        result?;
        let inserts = self.trace.events()[events as usize..]
            .iter()
            .any(|it| matches!(it.kind, EventKind::Insert { .. }));
        further(self, has_lost_rows, Turns::Gone(rows), body)?;
        further(
            self,
            Term::truth(many.repeats && inserts),
            Turns::Any(rows),
            body,
        )?;
        Ok(Value::Nil)
    }

    /// Whether one of the exits from this one on is a `break` or a `return` with an object.
    fn has_found_an_object(&self, first: usize) -> bool {
        self.run.exits[first..].iter().any(|exit| {
            matches!(exit.kind, ExitKind::Break(..) | ExitKind::Return(_))
                && exit
                    .edge
                    .value
                    .alternatives()
                    .any(|it| matches!(it.1, Value::Object(..)))
        })
    }

    /// Whether the rows of some of its elements may have been deleted.
    pub fn has_lost_rows(&mut self, many: Many) -> Term {
        let Some([rows, at]) = many.rows.filter(|_| !many.has_lost_rows) else {
            return Term::truth(many.has_lost_rows);
        };
        let (start, now) = (self.trace.moment(0), self.trace.now());
        self.trace.deleted_between(
            if self.trace.span(at).is_some() {
                at
            } else {
                start
            },
            now,
            rows,
        )
    }

    pub fn each_row(&mut self, rows: Term, name: Sym, body: &mut Body) -> Eval {
        self.repeat(Turns::Each(rows), None, name, body)
    }

    /// Runs `body` once or more.
    pub fn any_times(&mut self, body: &mut dyn FnMut(&mut Self) -> Eval) -> Eval {
        self.repeat(
            Turns::Any(Term::EMPTY),
            None,
            sym("turn"),
            &mut |this, _| body(this),
        )
    }

    pub(super) fn repeat_while(&mut self, condition: &Node, body: &Node) -> Eval {
        let (line, exit) = (
            condition.line,
            ExitKind::Break(self.scope.frame, condition.line),
        );
        self.catching(exit, |this| {
            let guard = this.guard();
            for _ in 0..MOST_KNOWN_TURNS {
                if matches!(condition.kind, crate::import::ruby::Kind::Bool(true))
                    || this.guard() != guard
                {
                    break;
                }
                let holds = this.condition(condition)?;
                this.branch(
                    holds,
                    |this| this.in_loop_body(line, |this| this.eval(body)),
                    |this| this.leave(exit, Value::Nil),
                )?;
            }
            this.any_times(&mut |this| {
                let holds = this.condition(condition)?;
                this.branch(
                    holds,
                    |this| this.in_loop_body(line, |this| this.eval(body)),
                    |this| this.leave(exit, Value::Nil),
                )
            })?;
            Err(Dead)
        })
    }

    fn repeat(&mut self, turns: Turns, source: Option<&Item>, name: Sym, body: &mut Body) -> Eval {
        if matches!(turns, Turns::Each(Term::EMPTY)) {
            return Ok(Value::Nil);
        }
        if self.trace.depth() >= DEEPEST {
            return self.unread("loops that are nested too deeply");
        }
        self.settle_boot();
        let (start, entry, position, notes) = (
            self.start(),
            self.state(),
            self.trace.len(),
            self.run.notes.len(),
        );
        let (guard, site, entry_floor) = (self.guard(), self.site, self.objects);
        let domain = match turns {
            Turns::Each(rows) => rows,
            Turns::Any(_) | Turns::Gone(_) => {
                let seed = self.trace.unknown(Sort::Data);
                self.trace.node(Op::Turns, Sort::Value, &[seed])
            }
        };
        let (mut earlier, mut signature) = (Vec::<Effects>::new(), Signature::new());
        let mut kept = Vec::new();
        let population = source.and_then(|it| it.value.object());
        // Whether what is done to an element shows in its collection at once, and not only after the loop.
        let mut writes_through = false;
        loop {
            let before = self.trace.now();
            self.trace.push(
                guard,
                site,
                EventKind::Loop {
                    domain,
                    name,
                    end: None,
                },
            );
            let current = self.trace.member_of(position, domain);
            let each = Leaving {
                depth: self.trace.depth(),
                entry: before,
                domain,
                current,
                end: None,
            };
            self.begin_iteration();
            self.run.raising.last = None;
            self.run.watches.push(Watch::default());
            earlier
                .iter()
                .for_each(|effects| self.apply_effects(effects));
            self.run.watches.pop();
            let floor = self.objects;
            self.run.watches.push(Watch {
                floor,
                ..Watch::default()
            });
            let row = match turns {
                Turns::Each(_) => current,
                Turns::Any(rows) => self.trace.pick(rows),
                // Not the empty set as such, of which every read is known to be empty too.
                Turns::Gone(rows) => {
                    let seed = self.trace.unknown(Sort::Data);
                    let some = self.trace.read_now(Read::Subset, &[rows, seed]);
                    self.trace.pick(some)
                }
            };
            let element = population.map(|it| self.instantiate(it, row, writes_through));
            let pattern = population.map(|it| (it, self.slots.value));
            if let Some((watch, pattern)) = self.run.watches.last_mut().zip(pattern) {
                watch.reads.remove(&pattern);
            }
            for part in element.iter().flat_map(|it| &it.parts) {
                self.hold(&Value::Object(part.id, self.builtin.object.into()));
            }
            let has_rows = matches!(turns, Turns::Each(_));
            let mut pass = Pass {
                kept: kept.clone(),
                entry_floor,
                each,
                floor,
                start: self.state(),
                source: source.cloned(),
                element,
                is_closed: false,
                has_rows,
                is_own: false,
            };
            let pair = pass
                .element
                .as_ref()
                .map_or([Value::Nil, Value::Term(row)], |it| it.pair.clone());
            let is_due = if let Turns::Gone(_) = turns {
                !self.trace.some(row)
            } else {
                Term::TRUE
            };
            let result = self.when(is_due, |this| body(this, &pair));
            let mut watch = self.run.watches.pop().unwrap_or_default();
            pass.is_own = watch.is_own;
            let is_read_again = pattern.is_some_and(|it| !watch.reads.insert(it));
            let is_stale = !writes_through
                && (self.has_twin_among(&pass, watch.writes.keys())
                    || (is_read_again || self.has_twin_among(&pass, watch.reads.iter()))
                        && self.has_changed_element(&pass, start.exits));
            writes_through |= is_stale;
            // An element is read with whichever slots it has by then.
            let prototypes = pass
                .element
                .iter()
                .flat_map(|it| &it.parts)
                .map(|it| it.prototype);
            let is_of_pattern = |slot: &&Slot| prototypes.clone().any(|it| it == slot.0);
            let written = watch.writes.keys().filter(is_of_pattern);
            watch.reads.extend(written.filter(|_| writes_through));
            Self::find_kept(&watch.spares, entry_floor, &mut kept);
            pass.kept.clone_from(&kept);
            let ended = (result.is_ok() && !is_stale).then(|| self.observed(&pass, &watch));
            let unsettled = ended.as_ref().and_then(|(_, changes)| {
                self.unsettled(changes, &watch, &mut signature, earlier.len())
            });
            let unsettled = unsettled.filter(|_| earlier.len() < MOST_PASSES);
            if let Some(changes) = &unsettled {
                tracing::debug!(slots = ?changes.iter().map(|it| it.0.1).collect::<Vec<_>>(), at = %self.whereabouts(), "another pass");
                self.trace.truncate(position + 1);
                let pass = Pass {
                    floor: entry_floor,
                    ..pass.clone()
                };
                let mut effects = [self.effects(&pass, changes, false)];
                self.pair_twins(&pass, &mut effects);
                earlier.extend(effects);
            }
            if is_stale || unsettled.is_some() {
                self.trace.truncate(position);
                self.run.exits.truncate(start.exits);
                self.run.notes.truncate(notes);
                self.resume(entry.clone());
                continue;
            }
            if let Some(outer) = self.run.watches.last_mut() {
                outer.reads.extend(&watch.reads);
            }
            self.site = site;
            let pass = Pass {
                floor: entry_floor,
                ..pass
            };
            return self.finish(
                pass,
                ended,
                &watch,
                (start, entry),
                [position, notes as u32],
            );
        }
    }

    /// Whether the body has set one of the element's variables, however it ended.
    fn has_changed_element(&self, pass: &Pass, exits: usize) -> bool {
        let left = self.run.exits[exits..].iter().map(|it| &it.edge.state.heap);
        let parts = pass.element.iter().flat_map(|it| &it.parts);
        left.chain([&self.run.heap]).any(|heap| {
            parts.clone().any(|&Part { id, .. }| {
                heap.slots(id).any(|(slot, value)| {
                    self.is_telling(*slot)
                        && !self.is_spare(value)
                        && pass.start.heap.slot(id, *slot) != Some(value)
                })
            })
        })
    }

    fn observed(&mut self, pass: &Pass, watch: &Watch) -> (State, Vec<(Slot, Change)>) {
        let mut changes = self.changes(pass, watch);
        self.flatten(&mut changes);
        (self.state(), changes)
    }

    fn may_be_read(&self, slot: Slot, watch: &Watch) -> bool {
        watch.reads.contains(&slot)
            || watch.reads.contains(&(slot.0, self.slots.population)) && self.is_telling(slot.1)
            || self.shows_in_a_twin(slot, watch.reads.iter().copied())
    }

    /// The changes that a later iteration may read, unless the last pass allowed for their like.
    fn unsettled(
        &mut self,
        changes: &[(Slot, Change)],
        watch: &Watch,
        known: &mut Signature,
        passes: usize,
    ) -> Option<Vec<(Slot, Change)>> {
        let mut found = Vec::new();
        for (slot, change) in changes {
            if !self.may_be_read(*slot, watch) {
                continue;
            }
            let mut change = change.clone();
            let values: Vec<&mut Value> = match &mut change {
                Change::Append(items) => items.iter_mut().map(|it| &mut it.value).collect(),
                Change::Scramble(item) => vec![&mut item.value],
                Change::Assign { value, .. } => vec![value],
            };
            let before = known.len();
            let is_growing = known.iter().any(|it| it.0 == *slot);
            for value in values {
                let sorts = |this: &Self, value: &Value| -> Signature {
                    let sort = |it: &Value| {
                        (
                            *slot,
                            mem::discriminant(it),
                            this.class_of(it),
                            it.name().map(|_| it.clone()),
                        )
                    };
                    value.alternatives().map(|it| sort(it.1)).collect()
                };
                let plain = self.widened(value, false);
                if sorts(self, &plain).iter().any(|sort| !known.contains(sort)) {
                    *value = if passes + 1 < MOST_PASSES {
                        self.widened(value, is_growing)
                    } else {
                        self.unknown(DataKind::Unknown)
                    };
                    let new: Vec<_> = sorts(self, value)
                        .into_iter()
                        .filter(|sort| !known.contains(sort))
                        .collect();
                    known.extend(new);
                }
            }
            if known.len() > before {
                found.push((*slot, change));
            }
        }
        (!found.is_empty()).then_some(found)
    }
}
