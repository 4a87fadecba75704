//! Following a recursion, and allowing for the part of it that is cut off.

use indexmap::IndexMap;

use super::path::Path;
use super::{Args, ClassId, Eval, Gap, Machine, NoteKind, Value};
use crate::import::document::{Members, Written};
use crate::import::ruby::{Line, sym};
use crate::import::trace::{EventKind, Op, Read, Sort, Term};
use crate::model::{FieldId, WriteOp};

/// A recursion on known data is followed this far, and one under an unknown condition once.
const DEEPEST_RECURSION: usize = 24;
pub const DEEPEST_CALL: usize = 1_500;

/// A method, and the class of its receiver.
pub type Recursion = (Line, ClassId);

pub struct Activation {
    pub key: Recursion,
    /// The guard, and how many loops and summaries were under way, when it began.
    guard: (Term, usize, usize),
}

impl Machine {
    /// The prelude's methods recurse only by way of the application's, or say so themselves.
    pub(super) fn followed(
        &mut self,
        line: Line,
        receiver: &Value,
        args: &Args,
        body: impl FnOnce(&mut Self) -> Eval,
    ) -> Eval {
        let is_watched = !self.sources[line.file].is_prelude;
        match self.guarded(line, receiver, is_watched, body)? {
            Value::Unset => Ok(self.result_of_cut(line, args)),
            value => Ok(value),
        }
    }

    /// Runs `body` unless that would be one recursion too many, in which case the result is unset.
    /// What is then left out is more of what the outermost call does, so it is a gap if that
    /// writes more than plain values.
    pub fn guarded(
        &mut self,
        line: Line,
        receiver: &Value,
        is_watched: bool,
        body: impl FnOnce(&mut Self) -> Eval,
    ) -> Eval {
        let class = receiver
            .alternatives()
            .next()
            .map_or(self.builtin.object, |it| self.class_of(it.1));
        let (key, guard) = (
            (line, class),
            (self.guard(), self.run.watches.len(), self.waiting.len()),
        );
        let (mut depth, mut unknown) = (0, 0);
        if is_watched {
            for earlier in self.calls.iter().filter(|call| call.key == key) {
                depth += 1;
                unknown += usize::from(earlier.guard != guard);
            }
        }
        if self.calls.len() > DEEPEST_CALL {
            return self.unread("calls that are nested too deeply");
        }
        if depth > DEEPEST_RECURSION || unknown > 1 {
            tracing::debug!(at = %self.whereabouts(), "cut");
            self.note(NoteKind::Cut(key));
            return Ok(Value::Unset);
        }
        let (notes, events) = (self.run.notes.len(), self.trace.len());
        let path = self.run.paths.current.clone();
        self.calls.push(Activation { key, guard });
        let result = body(self);
        self.calls.pop();
        if is_watched
            && depth == 0
            && self.run.notes[notes..]
                .iter()
                .any(|it| it.kind == NoteKind::Cut(key))
        {
            self.close_recursion(key, notes, events, path);
            return result.inspect(|value| self.confirm_result_of_cut(line, value));
        }
        result
    }

    fn close_recursion(&mut self, key: Recursion, notes: usize, events: u32, path: Path) {
        let (mut writes, mut values) = (Vec::new(), Vec::new());
        for event in &self.trace.events()[events as usize..] {
            match event.kind {
                EventKind::Update { field, value, .. }
                    if self.trace.tables.targets(field).is_empty() =>
                {
                    values.push((field, value))
                }
                EventKind::Insert { entity, .. } => writes.push(Written::Entity(entity)),
                EventKind::Update { field, .. } | EventKind::Dangle { field, .. } => {
                    writes.push(Written::Field(field))
                }
                EventKind::Delete { rows, .. } => writes.extend(
                    self.trace
                        .entities_of(rows)
                        .iter()
                        .copied()
                        .map(Written::Entity),
                ),
                _ => {}
            }
        }
        let cuts: Vec<_> = self
            .run
            .notes
            .extract_if(notes.., |it| it.kind == NoteKind::Cut(key))
            .collect();
        if writes.is_empty() {
            let is_cut = self
                .trace
                .either(&Vec::from_iter(cuts.iter().map(|it| it.guard)));
            return self.write_again(&values, is_cut, path);
        }
        let mut footprint = Vec::new();
        for each in writes
            .into_iter()
            .chain(values.iter().map(|it| Written::Field(it.0)))
        {
            if !footprint.contains(&each) {
                footprint.push(each);
            }
        }
        let gap = Gap {
            what: "a recursion that writes".into(),
            writes: Some(footprint.into()),
        };
        for mut note in cuts {
            note.kind = NoteKind::Gap(gap.clone());
            self.run.notes.push(note);
        }
    }

    /// Gives any rows values like these, on the runs that began along `path` and were cut off.
    fn write_again(&mut self, values: &[(FieldId, Term)], is_cut: Term, path: Path) {
        let mut fields: IndexMap<FieldId, Vec<Term>> = IndexMap::new();
        for &(field, value) in values {
            fields.entry(field).or_default().push(value);
        }
        let outer = self.state();
        self.run.paths.switch(path);
        for (field, values) in fields {
            _ = self.when(is_cut, |this| {
                let all = this.trace.read_now(
                    Read::All(this.trace.tables.document.fields[field].owner),
                    &[],
                );
                let seed = this.trace.unknown(Sort::Data);
                let rows = this.trace.read_now(Read::Subset, &[all, seed]);
                this.each_row(rows, sym("row"), &mut |this, [_, row]| {
                    let (rows, value) = (
                        row.term().unwrap_or(Term::EMPTY),
                        this.value_like(field, &values),
                    );
                    this.emit(
                        Term::TRUE,
                        EventKind::Update {
                            rows,
                            field,
                            op: WriteOp::Assign,
                            value,
                        },
                    );
                    Ok(Value::Nil)
                })
            });
        }
        self.resume(outer);
    }

    fn value_like(&mut self, field: FieldId, values: &[Term]) -> Term {
        let is_constant = |it: Term| {
            it.known().is_some() || matches!(self.trace.op(it), Op::Empty | Op::Member(_))
        };
        if let [first, ..] = *values
            && is_constant(first)
            && values.iter().all(|&it| it == first)
        {
            return first;
        }
        let is_filled = values
            .iter()
            .all(|&it| self.trace.sort(it) == Sort::Value && self.trace.filled(it) == Term::TRUE);
        match self.trace.tables.document.fields[field].ty.members {
            Members::Bool => self.unknown_truth(),
            Members::Enum(_) => self.trace.any(Sort::Enum(field)),
            _ if is_filled => {
                let text = self.trace.unknown_text();
                self.trace.as_value(text)
            }
            _ => self.trace.any(Sort::Value),
        }
    }
}
