//! Sets of rows and values, apart from any moment.

use super::term::{IN_FILTER, bit};
use super::{Op, Read, Sort, Term, Trace};
use crate::model::{EntityId, EnumId, FieldId};

/// A larger test of a row goes either way.
const LARGEST_TEST: u16 = 300;

impl Trace {
    pub fn union(&mut self, sets: &[Term]) -> Term {
        let mut sets: Vec<_> = sets
            .iter()
            .copied()
            .filter(|&set| set != Term::EMPTY)
            .collect();
        sets.sort();
        sets.dedup();
        match sets[..] {
            [] => Term::EMPTY,
            [only] => only,
            _ => {
                let sort = self.joint_sort(&sets, false);
                self.node(Op::Union, sort, &sets)
            }
        }
    }

    pub fn intersection(&mut self, a: Term, b: Term) -> Term {
        if a == b {
            return a;
        }
        let common = self.tables.common(self.entities_of(a), self.entities_of(b));
        match self.rows_sort(&common, self.is_single(a) || self.is_single(b)) {
            Sort::Nothing => Term::EMPTY,
            sort => self.node(Op::Intersection, sort, &[a.min(b), a.max(b)]),
        }
    }

    pub fn difference(&mut self, a: Term, b: Term) -> Term {
        if a == b {
            return Term::EMPTY;
        }
        match self.intersection(a, b) {
            Term::EMPTY => a,
            _ => self.node(Op::Difference, self.sort(a), &[a, b]),
        }
    }

    /// The members of these types.
    pub fn only(&mut self, set: Term, entities: &[EntityId]) -> Term {
        let own = self.entities_of(set);
        if own
            .iter()
            .all(|&it| entities.iter().any(|&up| self.tables.is_a(it, up)))
        {
            return set;
        }
        let common = self.tables.tops(&self.tables.common(own, entities));
        if let Some(sides) = self.remembered(Op::Only(EntityId(u32::MAX)), set, &common) {
            return sides;
        }
        let parts = common.iter().map(|&entity| {
            let sort = self.rows_sort(&[entity], self.is_single(set));
            self.node(Op::Only(entity), sort, &[set])
        });
        let parts: Vec<_> = parts.collect();
        if parts.len() < 2 || !self.is_single(set) {
            return self.union(&parts);
        }
        // A union is never single by its form.
        let wide = self.union(&parts);
        self.intersection(set, wide)
    }

    /// The members of these types in each side of an `ite`.
    fn remembered(&mut self, op: Op, set: Term, entities: &[EntityId]) -> Option<Term> {
        let sort = self.rows_sort(entities, true);
        (self.op(set) == Op::Ite).then(|| {
            self.settle(op, sort, &[set], |this| {
                this.across(set, |this, side| this.only(side, entities))
                    .unwrap_or(set)
            })
        })
    }

    pub fn member(&mut self, field: FieldId, value: EnumId) -> Term {
        self.node(Op::Member(value), Sort::Enum(field), &[])
    }

    pub fn same(&mut self, a: Term, b: Term) -> Term {
        match [a, b].map(|it| self.op(it)) {
            _ if a == b => Term::TRUE,
            [Op::Empty, _] => !self.filled(b),
            [_, Op::Empty] => !self.filled(a),
            [Op::Member(_), Op::Member(_)] => Term::FALSE,
            _ => self.node(Op::Same, Sort::Bool, &[a.min(b), a.max(b)]),
        }
    }

    pub fn filled(&mut self, value: Term) -> Term {
        match self.op(value) {
            Op::Empty => Term::FALSE,
            Op::Member(_) | Op::AsValue => Term::TRUE,
            _ => self.settle(Op::Filled, Sort::Bool, &[value], |this| {
                let sides = this.across(value, Self::filled);
                sides.unwrap_or_else(|| this.node(Op::Filled, Sort::Bool, &[value]))
            }),
        }
    }

    /// The members of `domain` that meet a condition on the variable with this number.
    pub fn filter(&mut self, number: u8, mut domain: Term, condition: Term) -> Term {
        if domain == Term::EMPTY || condition == Term::FALSE {
            return Term::EMPTY;
        }
        let is_about_it = |this: &Self, term| this.summary(term).free & bit(number) != 0;
        let (mut tests, fixed): (Vec<_>, Vec<_>) = self
            .conjuncts(condition)
            .into_iter()
            .partition(|&it| is_about_it(self, it));
        let since = self.summary(domain).born;
        tests.retain(|&test| match self.satisfying(number, test, since) {
            Some(rows) => {
                domain = self.narrowed(domain, rows);
                false
            }
            None => true,
        });
        // A spec's filter can't make a choice for each member, but a subset allows for any.
        let is_beyond_a_filter = |it: &mut Term| {
            let summary = self.summary(*it);
            let chooses = summary.choices & bit(IN_FILTER) != 0;
            (chooses || summary.open_size > LARGEST_TEST) && summary.free == bit(number)
        };
        if self.is_closed(domain)
            && let Some(test) = tests.extract_if(.., is_beyond_a_filter).max()
        {
            let born = self.summary(test).born.max(self.summary(domain).born);
            let (moment, seed) = (
                self.moment(born),
                self.unknown_within(Sort::Data, self.depth_of(test)),
            );
            domain = self.read(Read::Subset, moment, &[domain, seed]);
        }
        if !tests.is_empty() && domain != Term::EMPTY {
            let test = self.all(&tests);
            domain = self.node(Op::Filter(number), self.sort(domain), &[domain, test]);
        }
        let fixed = self.all(&fixed);
        self.ite(fixed, domain, Term::EMPTY)
    }

    /// An intersection, which is simpler if `domain` is all rows.
    pub fn narrowed(&mut self, domain: Term, rows: Term) -> Term {
        match self.op(domain) {
            Op::Read(Read::All(entity)) if self.is_current_at(domain, self.summary(rows).born) => {
                self.only(rows, &[entity])
            }
            _ => self.intersection(domain, rows),
        }
    }

    /// The rows that pass a test, where it asks whether the variable, or its key, is in some set.
    /// They include those that were inserted before `since`.
    fn satisfying(&mut self, number: u8, test: Term, since: u32) -> Option<Term> {
        if let Some(denied) = self.parts(!test).map(<[Term]>::to_vec) {
            let sets: Option<Vec<_>> = denied
                .iter()
                .map(|&it| self.satisfying(number, !it, since))
                .collect();
            return Some(self.union(&sets?));
        }
        let (false, Op::Read(Read::Some), &[moment, shared]) =
            (test.is_negated(), self.op(test), self.args(test))
        else {
            return None;
        };
        let (Op::Intersection, &[a, b]) = (self.op(shared), self.args(shared)) else {
            return None;
        };
        let is_fixed = |term| self.summary(term).free & bit(number) == 0;
        let (own, fixed) = [(a, b), (b, a)]
            .into_iter()
            .find(|&(_, other)| is_fixed(other))?;
        match (self.op(own), self.args(own)) {
            (Op::Bound(it), _) if it == number => Some(fixed),
            (Op::Read(Read::Forward(field)), &[_, from]) if self.op(from) == Op::Bound(number) => {
                let born = self
                    .summary(moment)
                    .born
                    .max(self.summary(shared).born)
                    .max(since);
                let moment = self.is_current_at(own, born).then(|| self.moment(born))?;
                Some(self.read(Read::Backward(field), moment, &[fixed]))
            }
            _ => None,
        }
    }
}
