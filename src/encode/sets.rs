//! Symbolic sets, and quantifying over them.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Encoder;
use super::reference::{Origin, Ref};
use crate::logic::{Definition, Prop, Var};

/// The union of its parts, which may overlap. Each statement copies all the variables' sets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Set(Rc<Vec<Part>>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    /// A known member, present if the guard holds. It spares the solver a quantifier.
    One(Prop, Ref),
    Many(Origin, Definition),
}

/// One part of a set, opened: `member` is in the set for all values of `vars` where `guard` holds.
#[derive(Clone)]
pub struct Member {
    pub vars: Vec<Var>,
    pub guard: Prop,
    pub member: Ref,
}

impl Part {
    fn origin(&self) -> &Origin {
        match self {
            Self::One(_, member) => &member.origin,
            Self::Many(origin, _) => origin,
        }
    }
}

impl Set {
    pub fn of(member: Ref) -> Self {
        Self(vec![Part::One(Prop::TRUE, member)].into())
    }

    pub fn add_one(&mut self, guard: Prop, member: Ref) {
        if guard != Prop::FALSE {
            self.parts_mut().push(Part::One(guard, member));
        }
    }

    fn parts_mut(&mut self) -> &mut Vec<Part> {
        Rc::make_mut(&mut self.0)
    }

    /// Its members of one origin.
    fn only(&self, origin: &Origin) -> Self {
        let own = self.0.iter().filter(|part| part.origin() == origin);
        Self(Rc::new(own.cloned().collect()))
    }

    pub fn origins(&self) -> Vec<Origin> {
        let distinct: BTreeSet<&Origin> = self.0.iter().map(Part::origin).collect();
        distinct.into_iter().cloned().collect()
    }

    /// Its possible members, if they are all known.
    pub fn known_members(&self) -> Option<Vec<(Prop, Ref)>> {
        let known = self.0.iter().map(|part| match part {
            Part::One(guard, member) => Some((*guard, member.clone())),
            Part::Many(..) => None,
        });
        known.collect()
    }
}

impl Encoder<'_> {
    /// The members of `origins` for which `holds` does.
    pub(super) fn comprehension(&self, origins: &[Origin], holds: impl Fn(&Ref) -> Prop) -> Set {
        let mut set = Set::default();
        for origin in origins {
            let (vars, member) = self.arbitrary(origin);
            let guard = holds(&member);
            self.close(&mut set, vars, guard, member);
        }
        set
    }

    fn close(&self, set: &mut Set, vars: Vec<Var>, guard: Prop, member: Ref) {
        if vars.is_empty() || guard == Prop::FALSE {
            set.add_one(guard, member);
        } else {
            let definition = self.logic.define("set", &vars, guard);
            set.parts_mut().push(Part::Many(member.origin, definition));
        }
    }

    pub fn members(&self, set: &Set) -> Vec<Member> {
        let open = |part: &Part| match part {
            Part::One(guard, member) => Member {
                vars: Vec::new(),
                guard: *guard,
                member: member.clone(),
            },
            Part::Many(origin, definition) => {
                let (vars, member) = self.arbitrary(origin);
                let guard = self.logic.call(*definition, &member.args);
                Member {
                    vars,
                    guard,
                    member,
                }
            }
        };
        if self.exhausted() {
            return Vec::new();
        }
        set.0.iter().map(open).collect()
    }

    pub fn contains(&self, set: &Set, candidate: &Ref) -> Prop {
        let parts = set.0.iter().filter(|p| *p.origin() == candidate.origin);
        self.logic.or(parts.map(|part| match part {
            Part::One(guard, member) => self.logic.and([*guard, self.same(member, candidate)]),
            Part::Many(_, definition) => self.logic.call(*definition, &candidate.args),
        }))
    }

    pub(super) fn exists(&self, set: &Set, holds: impl Fn(&Ref) -> Prop) -> Prop {
        let logic = self.logic;
        let cases = self.members(set).into_iter();
        logic.or(cases.map(|m| logic.exists(&m.vars, logic.and([m.guard, holds(&m.member)]))))
    }

    pub(super) fn forall(&self, set: &Set, holds: impl Fn(&Ref) -> Prop) -> Prop {
        let logic = self.logic;
        let cases = self.members(set).into_iter();
        logic.and(cases.map(|m| logic.forall(&m.vars, logic.implies(m.guard, holds(&m.member)))))
    }

    pub(super) fn non_empty(&self, set: &Set) -> Prop {
        self.exists(set, |_| Prop::TRUE)
    }

    pub(super) fn subset(&self, small: &Set, large: &Set) -> Prop {
        self.forall(small, |member| self.contains(large, member))
    }

    pub(super) fn filter(&self, set: &Set, keep: impl Fn(&Ref) -> Prop) -> Set {
        let mut kept = Set::default();
        for m in self.members(set) {
            let guard = self.logic.and([m.guard, keep(&m.member)]);
            self.close(&mut kept, m.vars, guard, m.member);
        }
        kept
    }

    pub(super) fn difference(&self, set: &Set, removed: &Set) -> Set {
        self.filter(set, |member| self.logic.not(self.contains(removed, member)))
    }

    pub(super) fn intersection(&self, a: &Set, b: &Set) -> Set {
        let b_is_known = b.known_members().is_some();
        let (base, other) = if b_is_known { (b, a) } else { (a, b) };
        self.filter(base, |member| self.contains(other, member))
    }

    /// Parts of one origin are fused, since a quantifier repeats its body for each part.
    pub(super) fn union(&self, sets: impl IntoIterator<Item = Set>) -> Set {
        let parts = sets.into_iter().flat_map(|set| Rc::unwrap_or_clone(set.0));
        let all = Set(Rc::new(parts.collect()));
        let mut fused = Set::default();
        for origin in all.origins() {
            let mut own = all.only(&origin);
            if own.0.len() > 1 {
                own = self.comprehension(&[origin], |m| self.contains(&all, m));
            }
            fused.parts_mut().extend(Rc::unwrap_or_clone(own.0));
        }
        fused
    }

    /// Counts each origin apart and then adds up, which keeps the formula small.
    pub(super) fn at_least(&self, set: &Set, count: usize) -> Prop {
        let logic = self.logic;
        let mut totals = vec![Prop::FALSE; count + 1];
        totals[0] = Prop::TRUE;
        for origin in set.origins() {
            let parts = set.only(&origin);
            let own: Vec<Prop> = (0..=count).map(|n| self.at_least_of(&parts, n)).collect();
            let sum = |n: usize| logic.or((0..=n).map(|k| logic.and([own[k], totals[n - k]])));
            totals = (0..=count).map(sum).collect();
        }
        totals[count]
    }

    /// For a set of one origin.
    fn at_least_of(&self, set: &Set, count: usize) -> Prop {
        match (count, set.0.as_slice()) {
            (0, _) => Prop::TRUE,
            (1, _) => self.non_empty(set),
            (_, [] | [Part::One(..)]) => Prop::FALSE,
            (_, [first, ..]) => {
                let (vars, member) = self.arbitrary(first.origin());
                let body = self.contains(set, &member);
                self.logic.at_least(count, &vars, body)
            }
        }
    }
}
