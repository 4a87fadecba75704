//! The sequential model: an order on any number of iterations, and a store between each two.
//!
//! It is the baseline that coexecution is measured against, so it gets every fact that holds
//! with no induction: what the body can't write stays, objects exist only after the iteration
//! that creates them, deleted objects stay deleted, and no link appears that no iteration can make.

use super::Encoder;
use super::havoc::{Additions, Havoc};
use super::iteration::LoopSite;
use super::reference::{Origin, Ref, args_of};
use super::sets::{Member, Set};
use super::stmt::PostState;
use super::store::Store;
use crate::logic::Prop;
use crate::model::Relation;

/// An inner loop over objects that the outer one creates can make new origins for ever.
const ROUNDS: usize = 4;

impl Encoder<'_> {
    /// Runs `keys` one after another, in any order.
    pub(super) fn sequence(&self, site: &LoopSite, keys: &Set) -> PostState {
        let logic = self.logic;
        let additions = self.additions_of(site, keys);
        let created: Vec<Origin> = additions.origins.iter().cloned().collect();
        let order = self.fresh_family();
        let precedes =
            |a: &Ref, b: &Ref| self.flag(order, &[site.within, &[a.clone(), b.clone()]].concat());
        let between = Havoc::adding(self, site, additions.clone());
        let before = |key: &Ref| between.store(self, site.entry, &site.inside(key));
        let exit = Havoc::adding(self, site, additions).store(self, site.entry, site.within);
        let equal = |a: &Store, b: &Store| logic.not(self.differ(a, b));

        let each = self.forall(keys, |key| {
            let start = before(key);
            let PostState {
                store: end,
                completes,
            } = self.iterate(site, key, &start);
            let is_first = logic.not(self.exists(keys, |other| precedes(other, key)));
            let is_last = logic.not(self.exists(keys, |other| precedes(key, other)));
            let later = self.filter(keys, |other| precedes(key, other));
            let is_next =
                |other: &Ref| self.forall(&later, |third| logic.not(precedes(third, other)));
            let earlier = self.filter(keys, |other| precedes(other, key));
            let is_previous =
                |other: &Ref| self.forall(&earlier, |third| logic.not(precedes(other, third)));
            let stays_deleted =
                |later: &Store, done: &Set| self.deletions_last(site, &created, &end, done, later);
            let done = self.union([earlier.clone(), Set::of(key.clone())]);
            logic.and([
                completes,
                self.made_only_by(site, &created, &start, &earlier),
                logic.ite(
                    is_first,
                    equal(&start, site.entry),
                    self.exists(&earlier, is_previous),
                ),
                logic.ite(is_last, equal(&end, &exit), self.exists(&later, is_next)),
                self.forall(&later, |other| {
                    let theirs = before(other);
                    logic.and([
                        logic.implies(is_next(other), equal(&end, &theirs)),
                        stays_deleted(&theirs, &done),
                    ])
                }),
                stays_deleted(&exit, &done),
            ])
        });
        let is_ordered = self.forall(keys, |a| {
            let pairs = self.forall(keys, |b| {
                let comparable = logic.or([self.same(a, b), precedes(a, b), precedes(b, a)]);
                let onward = self.forall(keys, |c| logic.implies(precedes(b, c), precedes(a, c)));
                logic.and([comparable, logic.implies(precedes(a, b), onward)])
            });
            logic.and([logic.not(precedes(a, a)), pairs])
        });
        let has_ends = logic.and([
            self.exists(keys, |first| {
                self.forall(keys, |other| logic.not(precedes(other, first)))
            }),
            self.exists(keys, |last| {
                self.forall(keys, |other| logic.not(precedes(last, other)))
            }),
        ]);
        let ends = logic.ite(self.non_empty(keys), has_ends, equal(&exit, site.entry));
        let completes = logic.and([
            is_ordered,
            each,
            ends,
            self.made_only_by(site, &created, &exit, keys),
        ]);
        PostState {
            store: exit,
            completes,
        }
    }

    /// All that the iterations can add, whichever have run before.
    fn additions_of(&self, site: &LoopSite, keys: &Set) -> Additions {
        let written = self.model.footprint(self.action, &site.spec.body).writes;
        let fields = || written.iter().filter(|r| matches!(r, Relation::Field(_)));
        let mut known = Additions::default();
        for _ in 0..ROUNDS {
            let start =
                Havoc::adding(self, site, known.clone()).store(self, site.entry, site.within);
            let mut found = known.clone();
            for Member { member, .. } in self.members(keys) {
                let end = self.iterate(site, &member, &start).store;
                let made = end.created.iter().filter(|o| self.is_made_in(site, o));
                found.origins.extend(made.cloned());
                for &field in fields() {
                    for shape in self.shapes(&end, field) {
                        let (_, fact) = self.arbitrary_tuple(&shape);
                        let can_hold =
                            |store: &Store| store.snapshot(field).holds(self, &fact) != Prop::FALSE;
                        if can_hold(&end) && !can_hold(site.entry) {
                            found.links.insert((field, shape));
                        }
                    }
                }
            }
            if found == known {
                return found;
            }
            known = found;
        }
        self.give_up();
        Additions::default()
    }

    fn is_made_in(&self, site: &LoopSite, origin: &Origin) -> bool {
        let (Origin::Created(birth) | Origin::Batch(birth)) = origin else {
            return false;
        };
        let enclosing = site.within.iter().map(|key| &key.origin);
        site.spec.body.iter().any(|stmt| stmt.contains(birth.stmt))
            && enclosing.zip(&birth.iterations).all(|(a, b)| a == b)
    }

    /// The iteration of this run of the loop that creates `object`, and whether there is one.
    fn maker(&self, site: &LoopSite, created: &[Origin], object: &Ref) -> Option<(Prop, Ref)> {
        let (Origin::Created(birth) | Origin::Batch(birth)) = &object.origin else {
            return None;
        };
        let origin = birth
            .iterations
            .get(site.within.len())
            .filter(|_| created.contains(&object.origin))?;
        let enclosing = args_of(site.within);
        let own = object
            .args
            .iter()
            .skip(enclosing.len())
            .take(self.sorts(origin).len());
        let key = Ref {
            origin: origin.clone(),
            args: own.copied().collect(),
        };
        Some((self.same_terms(&enclosing, &object.args), key))
    }

    /// Whether `object` was there on entry, or else its iteration is among `done`.
    fn has_had_its_turn(
        &self,
        site: &LoopSite,
        created: &[Origin],
        object: &Ref,
        done: &Set,
    ) -> Prop {
        self.maker(site, created, object)
            .map_or(Prop::TRUE, |(is_ours, key)| {
                self.logic.implies(is_ours, self.contains(done, &key))
            })
    }

    fn made_only_by(&self, site: &LoopSite, created: &[Origin], store: &Store, done: &Set) -> Prop {
        let live = self.comprehension(created, |object| self.live(store, object));
        self.forall(&live, |object| {
            self.has_had_its_turn(site, created, object, done)
        })
    }

    /// What `done` have had the chance to create and is not live in `earlier` never will be.
    fn deletions_last(
        &self,
        site: &LoopSite,
        created: &[Origin],
        earlier: &Store,
        done: &Set,
        later: &Store,
    ) -> Prop {
        let written = self.model.footprint(self.action, &site.spec.body);
        let origins = self.objects(later, &(&written.deletes | &written.creates));
        let live = self.comprehension(&origins, |object| self.live(later, object));
        self.forall(&live, |object| {
            self.logic.implies(
                self.has_had_its_turn(site, created, object, done),
                self.live(earlier, object),
            )
        })
    }
}
