//! Whether the events between two moments have had some effect.

use super::tables::Effect;
use super::{EventKind, Op, Sort, Term, Trace};
use crate::model::FieldId;

impl Trace {
    /// Whether the action may so far have given some row this key.
    pub fn may_have_linked(&mut self, field: FieldId) -> Term {
        let (origin, now) = (self.origin(), self.now());
        let effects = [Effect::Write(field), self.insertion(field)];
        let each = effects.map(|it| self.changed(it, origin, now, Term::EMPTY));
        self.either(&each)
    }

    /// Whether something that can take a row of this set has run between two moments.
    pub fn deleted_between(&mut self, since: Term, now: Term, rows: Term) -> Term {
        let tables: Vec<_> = self
            .entities_of(rows)
            .iter()
            .map(|&it| self.tables.root(it))
            .collect();
        let each: Vec<_> = tables
            .into_iter()
            .map(|it| self.changed(Effect::Delete(it), since, now, rows))
            .collect();
        self.either(&each)
    }

    pub fn changed(&mut self, effect: Effect, since: Term, now: Term, row: Term) -> Term {
        self.looks += 1;
        let undecided =
            |this: &mut Self| this.node(Op::Changed(effect), Sort::Bool, &[since, now, row]);
        let (Some((from, _)), Some((_, at))) = (self.span(since), self.span(now)) else {
            return undecided(self);
        };
        // The iterations of a loop have different members, so what one does to its own is nothing
        // to the next.
        let own_loop = (self.op(row) == Op::Current).then(|| self.summary(row).born);
        let (mut position, mut end, mut is_open) = (from, at.min(self.len()), false);
        while position < end {
            let event = &self.events[position as usize];
            let is_own = match event.kind {
                EventKind::Loop {
                    end: Some(last), ..
                } => {
                    end = end.max(last).min(self.len());
                    false
                }
                EventKind::Loop { end: None, .. } => {
                    is_open = true;
                    false
                }
                EventKind::Update { rows, .. } | EventKind::Dangle { rows, .. } => rows == row,
                EventKind::Delete { rows, .. } => {
                    let comes_back = |&it| self.tables.reach(it).comes_back;
                    rows == row
                        && matches!(effect, Effect::Delete(_))
                        && !self.entities_of(row).iter().any(comes_back)
                }
                _ => false,
            };
            // A rollback also undoes what was done before `since`.
            let is_summary = match event.kind {
                EventKind::End { start, .. } => start >= from,
                ref kind => matches!(kind, EventKind::LoopEnd { .. }),
            };
            let is_exempt = is_summary || is_own && own_loop.is_some() && position >= at;
            if !is_exempt && event.effects.meets(effect.into()) {
                return Term::TRUE;
            }
            position += 1;
        }
        if is_open {
            undecided(self)
        } else {
            Term::FALSE
        }
    }
}
