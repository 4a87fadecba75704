//! Reading the store at a moment.
//!
//! A read is dated to the earliest moment that gives the same result, so two reads are one term
//! unless a write between them matters.

use super::tables::Effect;
use super::term::Fields;
use super::{Effects, EventKind, Op, Read, Sort, Term, Trace};
use crate::import::document::Members;
use crate::model::{Comparison, EntityId, FieldId, OnDelete};

pub fn compares(comparison: Comparison, a: i64, b: i64) -> bool {
    match comparison {
        Comparison::Eq => a == b,
        Comparison::Ne => a != b,
        Comparison::Lt => a < b,
        Comparison::Le => a <= b,
        Comparison::Gt => a > b,
        Comparison::Ge => a >= b,
    }
}

impl Trace {
    pub fn read_now(&mut self, read: Read, args: &[Term]) -> Term {
        let now = self.now();
        self.read(read, now, args)
    }

    /// Whether a set has a row in it now.
    pub fn some(&mut self, set: Term) -> Term {
        self.read_now(Read::Some, &[set])
    }

    pub fn pick(&mut self, set: Term) -> Term {
        let seed = self.unknown(Sort::Data);
        self.read_now(Read::Pick, &[set, seed])
    }

    pub(super) fn settle(
        &mut self,
        op: Op,
        sort: Sort,
        args: &[Term],
        work: impl FnOnce(&mut Self) -> Term,
    ) -> Term {
        let node = (op, sort, Box::from(args));
        if let Some(&known) = self.settled.get(&node) {
            return known;
        }
        let term = work(self);
        self.settled.insert(node, term);
        term
    }

    pub fn read(&mut self, read: Read, moment: Term, args: &[Term]) -> Term {
        let all = [&[moment], args].concat();
        self.settle(Op::Read(read), Sort::Nothing, &all, |this| {
            this.dated(read, moment, args)
        })
    }

    fn dated(&mut self, read: Read, moment: Term, args: &[Term]) -> Term {
        let args = match read {
            Read::Inhabited(otherwise) => {
                return match (self.op(args[0]), self.args(args[0])) {
                    (Op::Input(_), _) => self.node(Op::Read(read), Sort::Bool, &[moment, args[0]]),
                    (Op::Ite, sides) if !sides.contains(&Term::EMPTY) => {
                        self.read(Read::Count(Comparison::Ge, 1), moment, args)
                    }
                    _ => Term::truth(otherwise),
                };
            }
            Read::Below(fields) => {
                let all = self
                    .fields(fields)
                    .iter()
                    .flat_map(|&it| self.tables.targets(it));
                let targets: Vec<_> = all.copied().collect();
                vec![self.only(args[0], &targets)]
            }
            Read::Backward(field) => {
                let targets = self.tables.targets(field).to_vec();
                vec![self.only(args[0], &targets)]
            }
            _ => args.to_vec(),
        };
        let sort = self.sort_of_read(read, &args);
        match (read, args.first()) {
            (Read::Count(comparison, n), Some(&Term::EMPTY)) => {
                return Term::truth(compares(comparison, 0, n.into()));
            }
            (_, Some(&Term::EMPTY)) if sort == Sort::Bool => return Term::FALSE,
            (_, Some(&Term::EMPTY)) => return Term::EMPTY,
            _ if sort == Sort::Nothing => return Term::EMPTY,
            (Read::Pick, Some(&set)) if self.is_single(set) => return set,
            _ => {}
        }
        // An object that stands for two has a row and a moment for each.
        if let (Op::Ite, &[condition, first, second], Some(&rows)) =
            (self.op(moment), self.args(moment), args.first())
            && let (Op::Ite, &[same, a, b], 1) = (self.op(rows), self.args(rows), args.len())
            && condition == same
        {
            let sides = [self.read(read, first, &[a]), self.read(read, second, &[b])];
            return self.ite(condition, sides[0], sides[1]);
        }
        if let Some(sides) = self.across(moment, |this, side| this.read(read, side, &args)) {
            return sides;
        }
        if read == Read::Some
            && let Some(sides) = self.across(args[0], |this, side| this.read(read, moment, &[side]))
        {
            return sides;
        }
        let is_pattern = args.iter().any(|&arg| self.has_holes(arg));
        let Some((since, until)) = self.span(moment).filter(|_| !is_pattern) else {
            return self.node(Op::Read(read), sort, &[&[moment], &args[..]].concat());
        };
        let born = args
            .iter()
            .map(|&arg| self.summary(arg).born)
            .max()
            .unwrap_or(0);
        let at = until.max(born);
        let exact = self.exactly(read, sort, at, born, &args);
        match since < at {
            true => self.remembering(read, exact, [since, at], &args),
            false => exact,
        }
    }

    /// The first and the last moment that it may be, unless that is still open.
    pub fn span(&self, moment: Term) -> Option<(u32, u32)> {
        match (self.op(moment), self.args(moment)) {
            (Op::Moment { index, .. }, _) => Some((index, index)),
            (Op::Ite, &[_, a, b]) if self.branches(moment) < 64 => self
                .span(a)
                .zip(self.span(b))
                .map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))),
            (Op::During, &[from, to]) if !self.may_be_callers(from) => {
                Some((self.span(from).map_or(0, |it| it.0), self.span(to)?.1))
            }
            _ => None,
        }
    }

    /// Whether a moment may be before the method that is being summarised, where there are no events yet.
    fn may_be_callers(&self, moment: Term) -> bool {
        self.summaries_open > 0 && self.span(moment).is_none()
    }

    fn exactly(&mut self, read: Read, sort: Sort, at: u32, born: u32, args: &[Term]) -> Term {
        let index = self.earliest(self.needs(read, args), at, born);
        let moment = self.moment(index);
        if read == Read::Some {
            let set = args[0];
            match self.op(set) {
                Op::Created | Op::Given if index == born => return Term::TRUE,
                Op::Bound(_) => return Term::TRUE,
                Op::Read(Read::Pick) if index == born => {
                    return self.read(read, moment, &[self.args(set)[1]]);
                }
                Op::Current if index == born => {
                    let start = self.moment(born - 1);
                    if self.deleted_between(start, moment, set) == Term::FALSE {
                        return Term::TRUE;
                    }
                }
                _ => {}
            }
        }
        self.node(Op::Read(read), sort, &[&[moment], args].concat())
    }

    /// A read that was made at some earlier moment, which the spec can't go back to. It is the
    /// same as `exact`, unless something has changed that since.
    fn remembering(&mut self, read: Read, exact: Term, span: [u32; 2], args: &[Term]) -> Term {
        let effects = match read {
            Read::Below(fields) => self.steps_back(fields),
            Read::All(entity) => vec![Effect::Insert(self.tables.root(entity))],
            Read::Forward(field) | Read::HasKey(field) | Read::Stale(field) => {
                vec![Effect::Write(field)]
            }
            Read::Backward(field) => {
                vec![Effect::Write(field), self.insertion(field)]
            }
            Read::Some | Read::Inhabited(_) | Read::Count(..) => {
                return self.counting_the_gone(read, exact, span, args[0]);
            }
            Read::Pick => {
                let [since, now] = span.map(|index| self.moment(index));
                let was_deleted = self.deleted_between(since, now, args[0]);
                let is_it = self.node(Op::Arbitrary, Sort::Bool, &[exact]);
                let is_gone = self.and(was_deleted, is_it);
                return self.ite(is_gone, Term::EMPTY, exact);
            }
            Read::Subset => return exact,
        };
        let [since, now] = span.map(|index| self.moment(index));
        let row = args.first().copied().unwrap_or(Term::EMPTY);
        let exempt = if matches!(read, Read::Backward(_)) {
            Term::EMPTY
        } else {
            row
        };
        let mut doubts: Vec<_> = effects
            .into_iter()
            .map(|it| self.changed(it, since, now, exempt))
            .collect();
        let deleted = self.deleted_between(since, now, row);
        if deleted != Term::FALSE {
            let is_there = self.read(Read::Some, now, &[row]);
            doubts.push(self.and(deleted, !is_there));
        }
        match self.either(&doubts) {
            Term::FALSE => exact,
            doubt => {
                let seed = self.node(Op::Arbitrary, Sort::Data, &[exact.positive(), since, now]);
                let sort = self.sort_of_read(read, args);
                let other = self.arbitrary(sort, seed, now);
                self.ite(doubt, other, exact)
            }
        }
    }

    /// Rows that have been deleted since may have been in the set then.
    fn counting_the_gone(&mut self, read: Read, exact: Term, span: [u32; 2], set: Term) -> Term {
        let [since, now] = span.map(|index| self.moment(index));
        let mut doubt = self.deleted_between(since, now, set);
        if doubt == Term::FALSE {
            return exact;
        }
        if self.is_single(set) {
            let row = if let Op::Only(_) = self.op(set) {
                self.args(set)[0]
            } else {
                set
            };
            let is_there = self.read(Read::Some, now, &[row]);
            doubt = self.and(doubt, !is_there);
        }
        let other = self.node(Op::Arbitrary, Sort::Bool, &[exact.positive(), since, set]);
        let least = if read == Read::Some {
            exact
        } else {
            Term::FALSE
        };
        let other = self.or(least, other);
        self.ite(doubt, other, exact)
    }

    /// The rows from which some steps along these fields lead to one of `rows`.
    pub fn below(&mut self, fields: Vec<FieldId>, rows: Term) -> Term {
        let fields = Fields(self.fields.insert_full(fields).0 as u32);
        self.read_now(Read::Below(fields), &[rows])
    }

    pub(super) fn fields(&self, fields: Fields) -> &[FieldId] {
        &self.fields[fields.0 as usize]
    }

    fn owners(&self, fields: Fields) -> Vec<EntityId> {
        self.fields(fields)
            .iter()
            .map(|&it| self.tables.document.fields[it].owner)
            .collect()
    }

    fn steps_back(&self, fields: Fields) -> Vec<Effect> {
        self.fields(fields)
            .iter()
            .flat_map(|&it| [Effect::Write(it), self.insertion(it)])
            .collect()
    }

    pub(super) fn insertion(&self, field: FieldId) -> Effect {
        Effect::Insert(self.tables.root(self.tables.document.fields[field].owner))
    }

    /// The writes that can change a read's result, beyond taking deleted rows out of it.
    pub(super) fn needs(&self, read: Read, args: &[Term]) -> Effects {
        let sources = args.first().map_or(Effects::default(), |&set| {
            self.tables.deletions(self.entities_of(set))
        });
        match read {
            Read::All(entity) => Effect::Insert(self.tables.root(entity)).into(),
            Read::Forward(field) | Read::HasKey(field) => sources | Effect::Write(field).into(),
            Read::Backward(field) => {
                sources | Effect::Write(field).into() | self.insertion(field).into()
            }
            Read::Stale(field) => {
                self.tables.deletions(self.tables.targets(field)) | Effect::Write(field).into()
            }
            Read::Below(fields) => {
                let deletions = sources | self.tables.deletions(&self.owners(fields));
                self.steps_back(fields)
                    .into_iter()
                    .fold(deletions, |all, it| all | it.into())
            }
            Read::Some | Read::Inhabited(_) | Read::Count(..) | Read::Pick | Read::Subset => {
                sources
            }
        }
    }

    /// Goes back from `at`, as far as `floor` or the last event with one of these effects.
    fn earliest(&self, needs: Effects, at: u32, floor: u32) -> u32 {
        let mut index = at.min(self.len()).max(floor);
        while index > floor {
            let event = &self.events[index as usize - 1];
            index = match event.kind {
                _ if event.effects.meets(needs) => break,
                EventKind::Loop { end, .. } => {
                    let whole = end.and_then(|end| self.events.get(end as usize));
                    if whole.is_none_or(|whole| whole.effects.meets(needs)) {
                        break;
                    }
                    index - 1
                }
                EventKind::LoopEnd { start, .. } => start.max(floor),
                _ => index - 1,
            };
        }
        index
    }

    /// Whether a read would give the same at a later moment.
    pub(super) fn is_current_at(&self, term: Term, at: u32) -> bool {
        let Op::Read(read) = self.op(term) else {
            return false;
        };
        let born = self.summary(term).born;
        self.span(self.args(term)[0]).is_some()
            && self.earliest(self.needs(read, &self.args(term)[1..]), at, born) == born
    }

    fn sort_of_read(&mut self, read: Read, args: &[Term]) -> Sort {
        let fields = &self.tables.document.fields;
        match read {
            Read::All(entity) => self.rows_sort(&[entity], false),
            Read::Forward(id) => match fields[id].ty.members.clone() {
                Members::Rows(targets) => {
                    self.rows_sort(&targets, !fields[id].ty.is_set && self.is_single(args[0]))
                }
                Members::Value => Sort::Value,
                Members::Bool => Sort::Bool,
                Members::Enum(_) => Sort::Enum(id),
            },
            Read::Backward(id) | Read::Stale(id) => self.rows_sort(&[fields[id].owner], false),
            Read::HasKey(_) | Read::Some | Read::Inhabited(_) | Read::Count(..) => Sort::Bool,
            Read::Below(fields) => self.rows_sort(&self.owners(fields), false),
            Read::Pick => self.member_sort(args[0]),
            Read::Subset => self.sort(args[0]),
        }
    }

    /// The rows whose key is now the id of one of `rows`, which may have been deleted. A term
    /// doesn't say when a set was read, as its rows drop out anyway; `since` does.
    pub fn referrers(&mut self, field: FieldId, rows: Term, since: Option<Term>) -> Term {
        let linked = self.read_now(Read::Backward(field), &[rows]);
        let owner = &self.tables.document.fields[field];
        let (dangles, owner) = (owner.on_delete == OnDelete::Dangle, owner.owner);
        let (sort, now) = (self.rows_sort(&[owner], false), self.now());
        if !dangles {
            return linked;
        }
        let args = Vec::from_iter([now, rows].into_iter().chain(since));
        let orphans = self.node(Op::Orphans(field), sort, &args);
        self.union(&[linked, orphans])
    }

    /// A spec forgets which row a stale key named, so this looks just before each delete. It needs
    /// all loops to have ended.
    pub(super) fn orphans(
        &mut self,
        field: FieldId,
        now: Term,
        rows: Term,
        since: Option<Term>,
    ) -> Term {
        let read_at = since.and_then(|it| self.span(it)).map_or(0, |it| it.0);
        let (born, at) = (self.summary(rows).born.max(read_at), self.summary(now).born);
        let deletes = self.tables.deletions(self.entities_of(rows));
        let rewrites = Effects::from(Effect::Write(field));
        let first = self.moment(born);
        let stale = self.read(Read::Stale(field), now, &[]);
        if self.summary(rows).free != 0 {
            let is_there = self.read(Read::Some, now, &[rows]);
            return self.ite(is_there, Term::EMPTY, stale);
        }
        let (mut found, mut is_exact) = (Vec::new(), true);
        for position in born..at {
            let event = &self.events[position as usize];
            match event.kind {
                EventKind::Delete { .. } if event.effects.meets(deletes) => {
                    let before = self.moment(position);
                    is_exact &= self.summary(before).loops & !self.summary(now).loops == 0;
                    found.push(self.read(Read::Backward(field), before, &[rows]));
                }
                EventKind::Loop { end: Some(end), .. } if end >= at => {
                    is_exact &= !self.events[end as usize].effects.meets(deletes);
                    // An earlier iteration has been through the rest of the body.
                    let mut rest = self.events[at as usize..end as usize].iter();
                    is_exact &= found.is_empty()
                        || !rest.any(|it| {
                            matches!(it.kind, EventKind::Dangle { .. })
                                && it.effects.meets(rewrites)
                        });
                }
                EventKind::Dangle { .. } => {
                    is_exact &= found.is_empty() || !event.effects.meets(rewrites)
                }
                _ => {}
            }
        }
        let seed = self.node(Op::Arbitrary, Sort::Data, &[rows, stale]);
        let any = self.read(Read::Subset, now, &[stale, seed]);
        let (known, moment) = match is_exact {
            true => (self.union(&found), first),
            false => (Term::EMPTY, now),
        };
        let known = self.intersection(known, stale);
        if !self.is_single(rows) {
            return if is_exact { known } else { any };
        }
        let was_there = self.read(Read::Some, moment, &[rows]);
        self.ite(was_there, known, any)
    }
}
