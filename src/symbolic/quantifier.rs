//! Quantifiers as Booleans.
//!
//! That some member passes a test is a new Boolean, with the lemma that it is true if the class's
//! *probe* passes. A probe is an arbitrary constant, which an obligation may point at its witness.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Evaluator;
use super::member::{Class, Clock, Member, Source};
use super::sets::{Lazy, Part, Set};
use crate::logic::Prop;

/// About how many parts of a condition are searched for its quantifiers.
const MOST_SEARCHED: usize = 1_024;

#[derive(Default)]
pub struct Quantifiers<'a> {
    /// Each class has a probe for each depth of its quantifiers.
    probes: RefCell<FxHashMap<usize, Source>>,
    /// The classes whose probes the present values may mention, one entry for each probe.
    bound: RefCell<Vec<Class>>,
    /// Tests that agree on an arbitrary member are one test.
    known: RefCell<FxHashMap<(Member, Prop), Prop>>,
    /// Those that lie inside no other.
    outermost: RefCell<Vec<(Existential, Lazy<'a, Prop>)>>,
    /// Those of them whose witness a probe may be pointed at, by their Booleans.
    free: RefCell<IndexMap<Prop, Existential, FxBuildHasher>>,
    latest: RefCell<FxHashMap<Prop, Option<Prop>>>,
    /// The classes of which a rule relates two members.
    paired: RefCell<BTreeSet<Class>>,
    /// Whether the present values may mention any probe.
    are_opaque: Cell<bool>,
}

#[derive(Clone, Copy)]
struct Existential {
    class: Class,
    holds: Prop,
    at_probe: Prop,
}

impl<'a> Evaluator<'a> {
    pub(super) fn exists(
        &self,
        set: &Set<'a>,
        test: impl Fn(&Self, Member) -> Prop + Clone + 'a,
    ) -> Prop {
        self.non_empty(&self.filter(set, test))
    }

    pub(super) fn non_empty(&self, set: &Set<'a>) -> Prop {
        let cases = set.parts().iter().map(|(guard, part)| match part {
            Part::One(_) => *guard,
            Part::Many(class, test) => self.logic.and([*guard, self.some_pass(*class, test)]),
        });
        self.logic.or(cases)
    }

    fn some_pass(&self, class: Class, test: &Lazy<'a, Prop>) -> Prop {
        let own = &self.quantifiers;
        if own.are_opaque.get() {
            return self.fresh_flag();
        }
        let (probe, at_probe) = self.with_probe(class, |probe| (probe, test.at(self, probe)));
        if at_probe == Prop::FALSE {
            return at_probe;
        }
        let known = own.known.borrow().get(&(probe, at_probe)).copied();
        let holds = known.unwrap_or_else(|| self.fresh_flag());
        let existential = Existential {
            class,
            holds,
            at_probe,
        };
        let is_outermost = own.bound.borrow().is_empty();
        (own.free.borrow_mut()).extend(is_outermost.then_some((holds, existential)));
        if is_outermost {
            self.comparison.note_test(holds, class, test);
        }
        if known.is_none() {
            own.known.borrow_mut().insert((probe, at_probe), holds);
            self.lemma(self.logic.implies(at_probe, holds));
            (own.outermost.borrow_mut()).extend(is_outermost.then(|| (existential, test.clone())));
        }
        holds
    }

    /// That a set has so many members, or more.
    pub(super) fn has_several(&self, set: &Set<'a>, count: usize) -> Prop {
        let (own, holds) = (&self.quantifiers, self.fresh_flag());
        if own.bound.borrow().is_empty() {
            self.comparison.note_count(count, holds, set);
        }
        self.logic.and([self.non_empty(set), holds])
    }

    /// With a probe that no present value mentions.
    pub(super) fn with_probe<T>(&self, class: Class, work: impl FnOnce(Member) -> T) -> T {
        let own = &self.quantifiers;
        let depth = own.bound.borrow().iter().filter(|it| **it == class).count();
        let source = *(own.probes.borrow_mut().entry(depth)).or_insert_with(|| self.source());
        own.bound.borrow_mut().push(class);
        let result = work(self.any(source, class, &[], Clock::MAX));
        own.bound.borrow_mut().pop();
        result
    }

    /// The same, for a witness of a rule's being false.
    pub(super) fn with_witness<T>(&self, class: Class, work: impl FnOnce(Member) -> T) -> T {
        let own = &self.quantifiers;
        let is_second = own.bound.borrow().contains(&class);
        own.paired.borrow_mut().extend(is_second.then_some(class));
        self.with_probe(class, work)
    }

    /// Says of a second witness what has been said of the first.
    pub(super) fn instantiate_pairs(&self) {
        let paired = self.quantifiers.paired.take();
        for (Existential { class, holds, .. }, test) in self.quantifiers.outermost.take() {
            if paired.contains(&class) {
                let at_second = |_| self.with_probe(class, |second| test.at(self, second));
                self.lemma(self.logic.implies(self.with_probe(class, at_second), holds));
            }
        }
    }

    /// That a second probe is the first of the set's named members, if it has one. It can always be so.
    pub(super) fn is_second_witness(&self, set: &Set<'a>) -> Prop {
        let members = set.named().unwrap_or_default().into_iter();
        members.rfold(Prop::TRUE, |otherwise, (is_in, member)| {
            let second = |_| self.with_probe(member.class, |second| self.same(second, member));
            (self.logic).ite(is_in, self.with_probe(member.class, second), otherwise)
        })
    }

    /// From now on nothing is known of a quantifier, so any member may be asked about.
    pub(super) fn make_quantifiers_opaque(&self) {
        self.quantifiers.are_opaque.set(true);
    }

    /// For work on an iteration that the probes choose, which therefore can't choose them.
    pub(super) fn without_witnesses<T>(&self, work: impl FnOnce() -> T) -> T {
        let earlier = self.quantifiers.free.borrow().len();
        let result = work();
        self.quantifiers.free.borrow_mut().truncate(earlier);
        result
    }

    /// The condition, with each class's first probe as a witness of the latest quantifier that makes
    /// it true. It can always be so.
    pub(super) fn witnessed(&self, condition: Prop) -> Prop {
        self.pointed(condition, &mut BTreeSet::new(), MOST_SEARCHED)
    }

    /// The probes of the classes that are `taken` point elsewhere.
    fn pointed(&self, condition: Prop, taken: &mut BTreeSet<Class>, mut fuel: usize) -> Prop {
        let (logic, free) = (&self.logic, self.quantifiers.free.borrow());
        if let Some(own) = free.get(&condition).filter(|own| taken.insert(own.class)) {
            return own.at_probe;
        }
        if fuel == 0 || self.latest_in(condition).is_none_or(|it| it == condition) {
            return condition;
        }
        if let Some(ways) = logic.disjuncts(condition) {
            let (before, share) = (taken.clone(), fuel / ways.len());
            return logic.or(ways.into_iter().map(|way| {
                let mut own = before.clone();
                let way = self.pointed(way, &mut own, share);
                taken.append(&mut own);
                way
            }));
        }
        let mut parts = logic.conjuncts(condition);
        parts.sort_by_cached_key(|&part| Reverse(self.latest_in(part)));
        logic.and(parts.into_iter().map(|part| {
            fuel /= 2;
            self.pointed(part, taken, fuel)
        }))
    }

    /// The Boolean of the latest quantifier whose truth favours a condition.
    fn latest_in(&self, condition: Prop) -> Option<Prop> {
        let (logic, own) = (&self.logic, &self.quantifiers);
        if own.free.borrow().contains_key(&condition) {
            return Some(condition);
        }
        if let Some(&known) = own.latest.borrow().get(&condition) {
            return known;
        }
        let parts = (logic.disjuncts(condition)).unwrap_or_else(|| logic.conjuncts(condition));
        let proper = parts.into_iter().filter(|&part| part != condition);
        let latest = proper.filter_map(|part| self.latest_in(part)).max();
        own.latest.borrow_mut().insert(condition, latest);
        latest
    }
}
