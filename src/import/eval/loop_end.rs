//! What holds after a loop, for each way in which it may have ended.

use super::carried::{Effects, Pass};
use super::changes::Change;
use super::flow::{Edge, Exit, ExitKind, Start, State};
use super::memory::{Slot, Watch};
use super::pattern::Mapper;
use super::{Eval, Item, Machine, NoteKind, Value};
use crate::import::trace::{EventKind, Leaving, Term};

impl Machine {
    pub(super) fn finish(
        &mut self,
        mut pass: Pass,
        ended: Option<(State, Vec<(Slot, Change)>)>,
        watch: &Watch,
        (start, entry): (Start, State),
        [position, notes]: [u32; 2],
    ) -> Eval {
        let mut exits = Vec::new();
        for Exit {
            kind,
            edge: Edge { state, value },
        } in self.merged_exits(&start, |_| true)
        {
            self.resume(state);
            let changes = if kind == ExitKind::Fatal {
                Vec::new()
            } else {
                self.changes(&pass, watch)
            };
            exits.push((
                kind,
                self.guard(),
                Edge {
                    state: self.state(),
                    value,
                },
                changes,
            ));
        }
        let guard = entry.path.conjunction();
        self.close(
            &mut pass,
            guard,
            position,
            notes as usize,
            exits.iter().map(|it| it.1).collect(),
        );
        let mut effects: [Vec<Effects>; 2] = Default::default();
        if let Some((state, changes)) = ended {
            self.resume(state);
            let has_exits = exits.iter().any(|it| it.0 != ExitKind::Fatal);
            for is_exact in [true, false].into_iter().filter(|&it| it || has_exits) {
                let mut all = vec![
                    self.effects(&pass, &changes, is_exact),
                    self.element_effects(&pass, is_exact),
                ];
                self.pair_twins(&pass, &mut all);
                effects[usize::from(is_exact)] = all;
            }
        }
        let conditions: Vec<_> = exits.iter().map(|it| it.1).collect();
        let taken = self.exits_taken(&pass.each, &conditions);
        let exits: Vec<_> = exits
            .into_iter()
            .map(|(kind, when, edge, changes)| {
                (kind, self.last_iteration(&pass, kind, when, edge, changes))
            })
            .collect();
        self.resume(entry);
        for ((kind, (value, own)), taken) in exits.into_iter().zip(taken) {
            self.when(taken, |this| {
                effects[0]
                    .iter()
                    .filter(|_| kind != ExitKind::Fatal)
                    .chain(&own)
                    .for_each(|it| this.apply_effects(it));
                this.leave(kind, value)
            })?;
        }
        effects[1].iter().for_each(|it| self.apply_effects(it));
        Ok(Value::Nil)
    }

    /// Ends the loop in the trace, or takes it out if it does nothing to the store.
    fn close(
        &mut self,
        pass: &mut Pass,
        guard: Term,
        position: u32,
        notes: usize,
        exits: Vec<Term>,
    ) {
        let inside = &self.trace.events()[position as usize + 1..];
        if inside
            .iter()
            .all(|event| matches!(event.kind, EventKind::Begin | EventKind::End { .. }))
        {
            self.trace.truncate(position);
        } else {
            pass.each.end = Some(self.trace.push(
                guard,
                self.site,
                EventKind::LoopEnd {
                    start: position,
                    exits,
                    tallies: Vec::new(),
                },
            ));
        }
        pass.is_closed = true;
        let inside = &mut self.run.notes[notes..];
        inside.iter_mut().for_each(|note| note.guard = guard);
        let is_read = !inside
            .iter()
            .any(|note| matches!(note.kind, NoteKind::Gap(_)));
        if !is_read
            || inside
                .iter()
                .any(|note| matches!(note.kind, NoteKind::Write(_)))
        {
            self.run.notes.push(super::Note {
                guard,
                site: self.site,
                label: self.label,
                kind: NoteKind::Loop(is_read),
            });
        }
    }

    /// For each way out, whether the loop took it if it took none before it in the list.
    fn exits_taken(&mut self, each: &Leaving, conditions: &[Term]) -> Vec<Term> {
        let possible: Vec<_> = conditions
            .iter()
            .map(|&when| self.trace.ever(each, when))
            .collect();
        if each.end.is_some() {
            return possible;
        }
        // Which comes first depends on the order.
        let each = possible.iter().enumerate().map(|(at, &is_possible)| {
            let (others, is_first) = (self.trace.either(&possible[at + 1..]), self.unknown_truth());
            let is_first = self.trace.or(!others, is_first);
            self.trace.and(is_possible, is_first)
        });
        each.collect()
    }

    /// The value with which an iteration leaves the loop, and what it has done itself.
    fn last_iteration(
        &mut self,
        pass: &Pass,
        kind: ExitKind,
        when: Term,
        edge: Edge,
        mut changes: Vec<(Slot, Change)>,
    ) -> (Value, Vec<Effects>) {
        if kind == ExitKind::Fatal {
            return (Value::Nil, Vec::new());
        }
        self.resume(edge.state);
        let mut exporter = self.exporter(pass, None, when);
        let value = self.narrow(&edge.value);
        let value = exporter.value(self, &value);
        for (_, change) in &mut changes {
            *change = match &*change {
                Change::Append(items) => Change::Append(
                    items
                        .iter()
                        .filter_map(|it| exporter.item(self, it))
                        .collect(),
                ),
                Change::Scramble(item) => {
                    Change::Scramble(exporter.item(self, item).unwrap_or(Item {
                        when: Term::FALSE,
                        ..item.clone()
                    }))
                }
                Change::Assign {
                    when,
                    value,
                    is_final,
                } => Change::Assign {
                    when: exporter.term(self, *when),
                    value: exporter.value(self, value),
                    is_final: *is_final,
                },
            };
        }
        let mut own = Effects {
            changes,
            ..Effects::default()
        };
        own.take_copies(self.scope.frame, exporter);
        let mut all = vec![
            self.kept_effects(pass),
            own,
            self.element_effects(pass, false),
        ];
        self.pair_twins(pass, &mut all);
        (value, all)
    }
}
