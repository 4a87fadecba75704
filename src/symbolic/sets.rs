//! Sets, as the members that are known by name and tests for the others.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Evaluator;
use super::member::{Class, Clock, Member, Source};
use crate::logic::Prop;
use crate::model::{Kind, Multiplicity, Type};

/// More parts of one class become one, since a quantifier repeats its body for each.
const MOST_PARTS: usize = 32;

/// The union of its parts, which may overlap. Each counts only where its guard holds.
#[derive(Clone, Default, PartialEq)]
pub struct Set<'a>(Rc<Vec<(Prop, Part<'a>)>>);

#[derive(Clone, PartialEq)]
pub enum Part<'a> {
    One(Member),
    Many(Class, Lazy<'a, Prop>),
}

/// A function of a member, worked out once for each.
#[derive(Clone)]
pub struct Lazy<'a, T>(Rc<Memoised<T, Build<'a, T>>>);

type Build<'a, T> = dyn Fn(&Evaluator<'a>, Member) -> T + 'a;

struct Memoised<T, F: ?Sized> {
    built: RefCell<FxHashMap<Member, T>>,
    build: F,
}

impl<'a, T: Clone + Default> Lazy<'a, T> {
    pub fn new(build: impl Fn(&Evaluator<'a>, Member) -> T + 'a) -> Self {
        let built = RefCell::default();
        Self(Rc::new(Memoised { built, build }))
    }

    pub fn at(&self, evaluator: &Evaluator<'a>, member: Member) -> T {
        if let Some(known) = self.0.built.borrow().get(&member) {
            return known.clone();
        }
        if evaluator.is_exhausted() {
            return T::default();
        }
        let value = (self.0.build)(evaluator, member);
        self.0.built.borrow_mut().insert(member, value.clone());
        value
    }
}

impl<T> PartialEq for Lazy<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Part<'_> {
    pub fn class(&self) -> Class {
        match self {
            Self::One(member) => member.class,
            Self::Many(class, _) => *class,
        }
    }
}

impl<'a> Set<'a> {
    pub fn of(member: Member) -> Self {
        Self::from_iter([(Prop::TRUE, Part::One(member))])
    }

    pub fn parts(&self) -> &[(Prop, Part<'a>)] {
        &self.0
    }

    pub fn classes(&self) -> BTreeSet<Class> {
        self.0.iter().map(|(_, part)| part.class()).collect()
    }

    /// Its possible members, if they all have names.
    pub fn named(&self) -> Option<Vec<(Prop, Member)>> {
        let named = self.0.iter().map(|(guard, part)| match part {
            Part::One(member) => Some((*guard, *member)),
            Part::Many(..) => None,
        });
        named.collect()
    }
}

impl<'a> FromIterator<(Prop, Part<'a>)> for Set<'a> {
    fn from_iter<I: IntoIterator<Item = (Prop, Part<'a>)>>(parts: I) -> Self {
        let possible = parts.into_iter().filter(|(guard, _)| *guard != Prop::FALSE);
        Self(Rc::new(possible.collect()))
    }
}

impl<'a> Evaluator<'a> {
    /// The members of a class that pass a test.
    pub(super) fn those(&self, class: Class, test: impl Fn(&Self, Member) -> Prop + 'a) -> Set<'a> {
        Set::from_iter([match class.only_member() {
            Some(member) => (test(self, member), Part::One(member)),
            None => (Prop::TRUE, Part::Many(class, Lazy::new(test))),
        }])
    }

    /// Any value of a type, live or not, that depends on `owner` alone.
    pub(super) fn arbitrary(
        &self,
        source: Source,
        ty: &'a Type,
        owner: Option<Member>,
        known_by: Clock,
    ) -> Set<'a> {
        let classes = self.classes(&ty.kind);
        let any = match ty.multiplicity {
            Multiplicity::One | Multiplicity::AtMostOne => {
                self.at_most_one(source, classes, owner, known_by)
            }
            Multiplicity::Set | Multiplicity::List => {
                self.union(classes.into_iter().map(|class| {
                    self.those(class, move |it, member| {
                        match member.is_created_after(known_by) {
                            true => Prop::FALSE,
                            false => {
                                it.flag(source, class, &[owner.as_slice(), &[member]].concat())
                            }
                        }
                    })
                }))
            }
        };
        match &ty.kind {
            Kind::Objects(types) => self.filter(&any, |it, row| it.has_type(row, types)),
            _ => any,
        }
    }

    pub(super) fn at_most_one(
        &self,
        source: Source,
        classes: impl IntoIterator<Item = Class>,
        owner: Option<Member>,
        known_by: Clock,
    ) -> Set<'a> {
        let (logic, mut is_taken) = (&self.logic, Prop::FALSE);
        let part = |class| {
            let wants = self.flag(source, class, owner.as_slice());
            let guard = logic.and([wants, logic.not(is_taken)]);
            is_taken = logic.or([is_taken, wants]);
            let member = self.any(source, class, owner.as_slice(), known_by);
            (guard, Part::One(member))
        };
        classes.into_iter().map(part).collect()
    }

    pub(super) fn contains(&self, set: &Set<'a>, candidate: Member) -> Prop {
        let own = (set.0.iter()).filter(|(_, part)| part.class() == candidate.class);
        self.logic.or(own.map(|(guard, part)| {
            let is_in = match part {
                Part::One(member) => self.same(*member, candidate),
                Part::Many(_, test) => test.at(self, candidate),
            };
            self.logic.and([*guard, is_in])
        }))
    }

    pub(super) fn filter(
        &self,
        set: &Set<'a>,
        keeps: impl Fn(&Self, Member) -> Prop + Clone + 'a,
    ) -> Set<'a> {
        let kept = set.0.iter().map(|(guard, part)| match part {
            Part::One(member) => (self.logic.and([*guard, keeps(self, *member)]), part.clone()),
            Part::Many(class, test) => {
                let (test, keeps) = (test.clone(), keeps.clone());
                let both = Lazy::new(move |it: &Self, member| match test.at(it, member) {
                    Prop::FALSE => Prop::FALSE,
                    is_in => it.logic.and([is_in, keeps(it, member)]),
                });
                (*guard, Part::Many(*class, both))
            }
        });
        kept.collect()
    }

    pub(super) fn only_if(&self, condition: Prop, set: &Set<'a>) -> Set<'a> {
        let guarded =
            |(guard, part): &(Prop, Part<'a>)| (self.logic.and([condition, *guard]), part.clone());
        set.0.iter().map(guarded).collect()
    }

    pub(super) fn difference(&self, set: &Set<'a>, removed: Set<'a>) -> Set<'a> {
        self.filter(set, move |it, member| {
            it.logic.not(it.contains(&removed, member))
        })
    }

    pub(super) fn intersection(&self, a: Set<'a>, b: Set<'a>) -> Set<'a> {
        let (base, other) = if b.named().is_some() { (b, a) } else { (a, b) };
        self.filter(&base, move |it, member| it.contains(&other, member))
    }

    pub(super) fn union(&self, sets: impl IntoIterator<Item = Set<'a>>) -> Set<'a> {
        let mut parts: Vec<(Prop, Part)> = Vec::new();
        for (guard, part) in sets.into_iter().flat_map(|set| Rc::unwrap_or_clone(set.0)) {
            match parts.iter_mut().find(|(_, other)| *other == part) {
                Some((known, _)) => *known = self.logic.or([*known, guard]),
                None => parts.push((guard, part)),
            }
        }
        parts.sort_by_key(|(_, part)| part.class());
        let classes = parts.chunk_by(|(_, a), (_, b)| a.class() == b.class());
        let fused = classes.flat_map(|own| match own {
            [(_, first), ..] if own.len() > MOST_PARTS => {
                let all = Set::from_iter(own.iter().cloned());
                let one = self.those(first.class(), move |it, member| it.contains(&all, member));
                Rc::unwrap_or_clone(one.0)
            }
            _ => own.to_vec(),
        });
        fused.collect()
    }

    /// Only the guards depend on the condition. A new term for either of two members would make the
    /// formula shorter, and Z3 several times slower, as it merges their classes again and again.
    pub(super) fn merge(&self, condition: Prop, then: &Set<'a>, otherwise: &Set<'a>) -> Set<'a> {
        if condition == Prop::FALSE || then == otherwise {
            return otherwise.clone();
        }
        if condition == Prop::TRUE {
            return then.clone();
        }
        let (logic, mut others) = (&self.logic, otherwise.0.to_vec());
        let mut paired = |(guard, part): &(Prop, Part<'a>)| {
            let found = others.iter().position(|(_, other)| other == part);
            let other_guard = found.map_or(Prop::FALSE, |at| others.remove(at).0);
            let guard = match other_guard {
                Prop::FALSE => logic.and([condition, *guard]),
                _ => logic.ite(condition, *guard, other_guard),
            };
            (guard, part.clone())
        };
        let merged = Set::from_iter(then.0.iter().map(&mut paired));
        let rest = self.only_if(logic.not(condition), &Set::from_iter(others));
        self.union([merged, rest])
    }
}
