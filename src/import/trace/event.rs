//! Events, and the moments between them.

use super::tables::Effect;
use super::{Effects, Op, Sort, Term, Trace};
use crate::import::ruby::{Line, Sym};
use crate::model::{EntityId, FieldId, WriteOp};

/// The application's code that is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub line: Line,
    pub method: Sym,
}

#[derive(Clone, Debug)]
pub struct Event {
    /// Within one iteration of the innermost loop.
    pub guard: Term,
    /// In a summary, `None` stands for its caller's.
    pub site: Option<Site>,
    pub kind: EventKind,
    pub(super) effects: Effects,
    /// How many loops are under way after it.
    pub(super) depth: u8,
}

#[derive(Clone, Debug)]
pub enum EventKind {
    Insert {
        entity: EntityId,
        values: Vec<(FieldId, Term)>,
    },
    Update {
        rows: Term,
        field: FieldId,
        op: WriteOp,
        value: Term,
    },
    /// Gives rows a key that no row has.
    Dangle {
        rows: Term,
        field: FieldId,
    },
    /// If a foreign key stops it, that is a finding unless the code expects it.
    Delete {
        rows: Term,
        is_expected: bool,
    },
    Lock(Term),
    /// The database rejects a write, which is a finding under this name.
    Reject(Sym),
    Loop {
        domain: Term,
        name: Sym,
        end: Option<u32>,
    },
    /// `exits` are the conditions on which an iteration is the last.
    LoopEnd {
        start: u32,
        exits: Vec<Term>,
        tallies: Vec<Tally>,
    },
    Begin,
    /// The writes since `start` are undone unless `commits`.
    End {
        start: u32,
        commits: Term,
    },
}

/// Whether some iteration met a condition, or the rows of those that did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tally {
    pub when: Term,
    pub rows: Option<Term>,
}

impl EventKind {
    pub fn is_write(&self) -> bool {
        matches!(
            self,
            Self::Insert { .. } | Self::Update { .. } | Self::Dangle { .. } | Self::Delete { .. }
        )
    }

    /// With each term replaced, and each event that it names so much later.
    pub fn mapped(&self, shift: u32, map: &mut dyn FnMut(Term) -> Term) -> Self {
        let mut kind = self.clone();
        match &mut kind {
            Self::Insert { values, .. } => values.iter_mut().for_each(|it| it.1 = map(it.1)),
            Self::Update { rows, value, .. } => (*rows, *value) = (map(*rows), map(*value)),
            Self::Dangle { rows, .. } | Self::Delete { rows, .. } | Self::Lock(rows) => {
                *rows = map(*rows)
            }
            Self::Loop { domain, end, .. } => {
                (*domain, *end) = (map(*domain), end.map(|end| end + shift))
            }
            Self::LoopEnd {
                start,
                exits,
                tallies,
            } => {
                *start += shift;
                exits.iter_mut().for_each(|exit| *exit = map(*exit));
                for tally in tallies {
                    (tally.when, tally.rows) = (map(tally.when), tally.rows.map(&mut *map));
                }
            }
            Self::End { start, commits } => (*start, *commits) = (*start + shift, map(*commits)),
            Self::Reject(_) | Self::Begin => {}
        }
        kind
    }
}

impl Trace {
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn len(&self) -> u32 {
        self.events.len() as u32
    }

    /// Returns its position.
    pub fn push(&mut self, guard: Term, site: Option<Site>, mut kind: EventKind) -> u32 {
        let (position, mut depth) = (self.len(), self.depth());
        let effects = match &mut kind {
            EventKind::Loop { end, .. } => {
                (depth, *end) = (depth + 1, None);
                Effects::default()
            }
            &mut EventKind::LoopEnd { start, .. } => {
                depth -= 1;
                if let EventKind::Loop { end, .. } = &mut self.events[start as usize].kind {
                    *end = Some(position);
                }
                self.effects_between(start, position)
            }
            &mut EventKind::End { start, commits } if commits != Term::TRUE => self.undoing(start),
            _ if guard == Term::FALSE => Effects::default(),
            kind => self.effects_of(kind),
        };
        self.settled.clear();
        self.events.push(Event {
            guard,
            site,
            kind,
            effects,
            depth,
        });
        position
    }

    fn effects_of(&self, kind: &EventKind) -> Effects {
        let mut effects = Effects::default();
        match *kind {
            EventKind::Insert { entity, .. } => {
                effects = Effect::Insert(self.tables.root(entity)).into()
            }
            EventKind::Update { field, .. } | EventKind::Dangle { field, .. } => {
                effects = Effect::Write(field).into()
            }
            EventKind::Delete { rows, .. } => {
                for &entity in self.entities_of(rows) {
                    effects |= self.tables.reach(entity).effects;
                }
            }
            _ => {}
        }
        effects
    }

    /// A rollback takes away the rows that were inserted, and brings back those that were deleted.
    fn undoing(&self, start: u32) -> Effects {
        let done = self.effects_between(start, self.len());
        let mut effects = done;
        for entity in self.tables.document.entities.ids() {
            let both = Effects::from(Effect::Insert(entity)) | Effect::Delete(entity).into();
            if done.meets(both) {
                effects |= both;
            }
        }
        effects
    }

    pub fn effects_between(&self, from: u32, to: u32) -> Effects {
        let events = &self.events[from as usize..to as usize];
        events
            .iter()
            .fold(Effects::default(), |all, event| all | event.effects)
    }

    pub fn truncate(&mut self, length: u32) {
        self.settled.clear();
        self.events.truncate(length as usize);
    }

    /// Goes on with other events, and hands back these.
    pub fn replace_events(&mut self, events: Vec<Event>) -> Vec<Event> {
        self.settled.clear();
        std::mem::replace(&mut self.events, events)
    }

    /// Starts the events of a summary, and hands back its caller's.
    pub fn open_summary(&mut self) -> Vec<Event> {
        self.summaries_open += 1;
        self.replace_events(Vec::new())
    }

    /// Goes back to the caller's events, and hands back the summary's.
    pub fn close_summary(&mut self, callers: Vec<Event>) -> Vec<Event> {
        self.summaries_open -= 1;
        self.replace_events(callers)
    }

    /// When the action began, which a summary leaves to its caller.
    pub fn origin(&mut self) -> Term {
        match self.summaries_open {
            0 => self.moment(0),
            _ => self.node(Op::ORIGIN, Sort::Moment, &[]),
        }
    }

    pub fn depth(&self) -> u8 {
        self.events.last().map_or(0, |event| event.depth)
    }

    pub fn moment(&mut self, index: u32) -> Term {
        let before = index
            .checked_sub(1)
            .and_then(|it| self.events.get(it as usize));
        let depth = before.map_or(0, |event| event.depth);
        self.node(Op::Moment { index, depth }, Sort::Moment, &[])
    }

    pub fn now(&mut self) -> Term {
        self.moment(self.len())
    }

    /// The row of the insert that was just pushed.
    pub fn created(&mut self, entity: EntityId) -> Term {
        let (sort, now) = (self.rows_sort(&[entity], true), self.now());
        self.node(Op::Created, sort, &[now])
    }

    /// Whether a foreign key stopped the delete that was just pushed.
    pub fn blocked(&mut self, rows: Term) -> Term {
        if self.restricts(rows).is_empty() {
            return Term::FALSE;
        }
        let now = self.now();
        self.node(Op::Blocked, Sort::Bool, &[now])
    }

    pub fn restricts(&self, rows: Term) -> Vec<FieldId> {
        let all = self.entities_of(rows).iter();
        let mut fields: Vec<_> = all
            .flat_map(|&it| &self.tables.reach(it).restricts)
            .copied()
            .collect();
        fields.sort();
        fields.dedup();
        fields
    }
}
