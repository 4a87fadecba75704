//! Terms, each stored once.

use std::ops::Not;

use super::truth_tables::MOST_LITERALS;
use super::{Op, Read, Tables, Trace};
use crate::model::{EntityId, FieldId};

/// The lowest bit negates a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

/// Entities, each with its subtypes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Types(pub(super) u32);

/// Some fields, by their number in the trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fields(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    /// As in a spec's variables, a row drops out when it is deleted.
    Rows {
        types: Types,
        is_single: bool,
    },
    /// What a `value` field holds.
    Value,
    /// What this enum field holds.
    Enum(FieldId),
    /// The empty set.
    Nothing,
    Moment,
    /// A string, a number or the like, as the program holds it.
    Data,
}

/// What holds of a term through all that it is made of.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    /// A bit for each depth of loop in whose iterations it may differ.
    pub loops: u64,
    /// Those in whose iterations it makes a choice.
    pub choices: u64,
    /// A bit for each filter's variable that is free in it.
    pub free: u64,
    /// The highest number of a filter inside it.
    pub filters: u8,
    /// The first moment at which it can be worked out.
    pub born: u32,
    pub has_holes: bool,
    /// Its size as a tree, up to a limit.
    pub size: u16,
    /// The same for the parts that mention a filter's variable, which a spec can't name and share.
    pub open_size: u16,
    /// How many `ite`s it begins with, as a tree.
    pub branches: u16,
    /// Of a condition: a bit for each of its atoms, which two may share, and how often they occur in all.
    pub atoms: u64,
    pub literals: u16,
}

impl Term {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);
    pub const EMPTY: Self = Self(2);

    #[inline]
    pub fn truth(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    #[inline]
    pub fn known(self) -> Option<bool> {
        (self.0 < 2).then_some(self == Self::TRUE)
    }

    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    pub fn positive(self) -> Self {
        Self(self.0 & !1)
    }

    #[inline]
    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    #[inline]
    pub fn number(self) -> u32 {
        self.0
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize / 2
    }
}

impl Not for Term {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// To what is inside it, a filter is like a loop at this depth.
pub(super) const IN_FILTER: u8 = 63;

pub(super) fn bit(position: u8) -> u64 {
    1 << position.min(63)
}

impl Trace {
    pub fn new(tables: Tables) -> Self {
        let mut trace = Self {
            tables,
            ..Self::default()
        };
        trace.node(Op::True, Sort::Bool, &[]);
        trace.node(Op::Empty, Sort::Nothing, &[]);
        trace
    }

    /// The term just as it is given.
    pub fn node(&mut self, op: Op, sort: Sort, args: &[Term]) -> Term {
        let (index, is_new) = self.nodes.insert(op, sort, args);
        if is_new {
            let mut summary = self.summarise(op, args);
            if op != Op::And || summary.literals > MOST_LITERALS {
                (summary.atoms, summary.literals) = (1 << (index % 61), 1);
            }
            self.summaries.push(summary);
        }
        Term(index as u32 * 2)
    }

    fn summarise(&self, op: Op, args: &[Term]) -> Summary {
        let mut all = Summary {
            size: 1,
            ..Summary::default()
        };
        for part in args.iter().map(|&arg| self.summary(arg)) {
            all.loops |= part.loops;
            all.choices |= part.choices;
            all.free |= part.free;
            all.filters = all.filters.max(part.filters);
            all.born = all.born.max(part.born);
            all.has_holes |= part.has_holes;
            all.atoms |= part.atoms;
            all.literals = all.literals.saturating_add(part.literals);
            all.size = all.size.saturating_add(part.size);
            all.open_size =
                all.open_size
                    .saturating_add(if part.free == 0 { 1 } else { part.open_size });
        }
        let within = |depth| (1..=depth).map(bit).fold(0, |all, one| all | one);
        match op {
            Op::Unknown { depth, .. } => (all.loops, all.choices) = (within(depth), within(depth)),
            Op::Moment { index, depth } => (all.born, all.loops) = (index, within(depth)),
            Op::Ite => {
                all.branches = args[1..].iter().fold(1, |sum: u16, &it| {
                    sum.saturating_add(self.summary(it).branches)
                })
            }
            Op::Hole(_) | Op::Element | Op::Since => all.has_holes = true,
            Op::Bound(number) => (all.free, all.loops) = (bit(number), bit(IN_FILTER)),
            Op::Filter(number) => {
                all.free &= !bit(number);
                all.filters = all.filters.max(number);
                if all.free == 0 {
                    all.loops &= !bit(IN_FILTER);
                }
            }
            Op::Arbitrary
            | Op::Ask(_)
            | Op::AsValue
            | Op::AsRow(_)
            | Op::Read(Read::Pick | Read::Subset) => {
                all.choices |= all.loops;
            }
            _ => {}
        }
        all
    }

    #[inline]
    pub(super) fn summary(&self, term: Term) -> Summary {
        self.summaries[term.index()]
    }

    #[inline]
    pub fn op(&self, term: Term) -> Op {
        self.nodes.get(term).op
    }

    #[inline]
    pub fn sort(&self, term: Term) -> Sort {
        self.nodes.get(term).sort
    }

    #[inline]
    pub fn args(&self, term: Term) -> &[Term] {
        self.nodes.args(term)
    }

    #[inline]
    pub fn size(&self, term: Term) -> usize {
        self.summary(term).size.into()
    }

    pub fn branches(&self, term: Term) -> usize {
        self.summary(term).branches.into()
    }

    #[inline]
    pub fn has_holes(&self, term: Term) -> bool {
        self.summary(term).has_holes
    }

    /// Whether it may differ between the iterations of the loop at this depth.
    pub fn varies_in(&self, term: Term, depth: u8) -> bool {
        self.summary(term).loops & bit(depth) != 0
    }

    #[inline]
    pub fn term_count(&self) -> usize {
        self.nodes.len()
    }

    /// Drops the events, and all but the oldest terms. Nothing may hold one of the others.
    pub fn forget_terms(&mut self, kept: usize) {
        self.truncate(0);
        self.nodes.truncate(kept);
        self.summaries.truncate(kept);
        (self.conjunctions, self.decisions) = Default::default();
    }

    /// A number that no other path has, and that is not 0.
    pub fn number_path(&self) -> u32 {
        self.paths.update(|last| last + 1);
        self.paths.get()
    }

    /// How many unknowns there have been.
    pub fn unknowns(&self) -> u32 {
        self.unknowns
    }

    pub fn unknown(&mut self, sort: Sort) -> Term {
        self.unknown_within(sort, self.depth())
    }

    pub fn unknown_within(&mut self, sort: Sort, depth: u8) -> Term {
        self.unknowns += 1;
        self.node(
            Op::Unknown {
                id: self.unknowns,
                depth,
            },
            sort,
            &[],
        )
    }

    pub fn input(&mut self, sort: Sort) -> Term {
        self.unknowns += 1;
        self.node(Op::Input(self.unknowns), sort, &[])
    }

    /// Something of a sort, for where it doesn't matter what.
    pub fn nothing(&mut self, sort: Sort) -> Term {
        match sort {
            Sort::Bool => Term::FALSE,
            Sort::Moment => self.now(),
            Sort::Data => self.unknown(sort),
            _ => Term::EMPTY,
        }
    }

    /// Whether a term can stand where one of this sort did.
    pub fn fits(&self, term: Term, sort: Sort) -> bool {
        match (self.sort(term), sort) {
            (
                Sort::Rows { types, is_single },
                Sort::Rows {
                    types: wanted,
                    is_single: needs_single,
                },
            ) => {
                let is_wanted = |&it: &EntityId| {
                    self.entities(wanted)
                        .iter()
                        .any(|&up| self.tables.is_a(it, up))
                };
                is_single >= needs_single && self.entities(types).iter().all(is_wanted)
            }
            (Sort::Nothing, Sort::Rows { .. } | Sort::Value) => true,
            (own, _) => own == sort,
        }
    }

    /// The depth of the innermost loop in which it varies.
    pub fn depth_of(&self, term: Term) -> u8 {
        (self.summary(term).loops & !bit(IN_FILTER))
            .checked_ilog2()
            .unwrap_or(0) as u8
    }

    /// Whether it mentions no variable of a filter round it.
    pub fn is_closed(&self, term: Term) -> bool {
        self.summary(term).free == 0
    }

    /// Whether a moment is too early for a term to be worked out.
    pub fn is_before(&self, moment: Term, term: Term) -> bool {
        self.summary(moment).born < self.summary(term).born
    }

    pub fn hole(&mut self, sort: Sort) -> Term {
        self.unknowns += 1;
        self.node(Op::Hole(self.unknowns), sort, &[])
    }

    /// Anything of a sort that the store could hold now.
    pub fn any(&mut self, sort: Sort) -> Term {
        match sort {
            Sort::Bool | Sort::Data => self.unknown(sort),
            Sort::Moment => {
                let (start, now) = (self.origin(), self.now());
                self.node(Op::During, sort, &[start, now])
            }
            _ => {
                let (seed, now) = (self.unknown(Sort::Data), self.now());
                self.arbitrary(sort, seed, now)
            }
        }
    }

    /// The same, but fixed by `seed`.
    pub(super) fn arbitrary(&mut self, sort: Sort, seed: Term, moment: Term) -> Term {
        match sort {
            Sort::Nothing => Term::EMPTY,
            Sort::Rows { types, is_single } => {
                let all: Vec<_> = self.entities(types).to_vec();
                let all: Vec<_> = all
                    .into_iter()
                    .map(|it| self.read(Read::All(it), moment, &[]))
                    .collect();
                let all = self.union(&all);
                if !is_single {
                    return self.read(Read::Subset, moment, &[all, seed]);
                }
                let one = self.read(Read::Pick, moment, &[all, seed]);
                // It is chosen anew whenever the row is, as that may have been deleted since.
                let is_there = self.node(Op::Arbitrary, Sort::Bool, &[seed, one]);
                self.ite(is_there, one, Term::EMPTY)
            }
            _ => self.node(Op::Arbitrary, sort, &[seed]),
        }
    }

    pub fn entities(&self, types: Types) -> &[EntityId] {
        &self.types[types.0 as usize]
    }

    /// The entities of a set of rows.
    pub fn entities_of(&self, term: Term) -> &[EntityId] {
        match self.sort(term) {
            Sort::Rows { types, .. } => self.entities(types),
            _ => &[],
        }
    }

    pub fn rows_sort(&mut self, entities: &[EntityId], is_single: bool) -> Sort {
        let tops = self.tables.tops(entities);
        if tops.is_empty() {
            return Sort::Nothing;
        }
        let types = Types(self.types.insert_full(tops).0 as u32);
        Sort::Rows { types, is_single }
    }

    pub fn is_single(&self, term: Term) -> bool {
        !matches!(
            self.sort(term),
            Sort::Rows {
                is_single: false,
                ..
            }
        )
    }

    /// The sort of one member of a set.
    pub fn member_sort(&self, set: Term) -> Sort {
        match self.sort(set) {
            Sort::Rows { types, .. } => Sort::Rows {
                types,
                is_single: true,
            },
            other => other,
        }
    }

    pub fn given(&mut self, entity: EntityId) -> Term {
        let sort = self.rows_sort(&[entity], true);
        self.node(Op::Given, sort, &[])
    }

    /// The variable of a filter.
    pub fn variable(&mut self, number: u8, entity: EntityId) -> Term {
        let sort = self.rows_sort(&[entity], true);
        self.node(Op::Bound(number), sort, &[])
    }

    /// Whether it follows from the store and from filters' variables alone.
    pub fn is_exact(&self, term: Term) -> bool {
        let is_choice = matches!(
            self.op(term),
            Op::Unknown { .. }
                | Op::Arbitrary
                | Op::Ask(_)
                | Op::AsValue
                | Op::Changed(_)
                | Op::Read(Read::Pick | Read::Subset)
        );
        let is_given = self.is_closed(term)
            && matches!(
                self.sort(term),
                Sort::Rows {
                    is_single: true,
                    ..
                } | Sort::Moment
            );
        is_given || !is_choice && self.args(term).iter().all(|&arg| self.is_exact(arg))
    }
}
