//! `delete`, with its cascades, restrictions and stale keys.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Evaluator;
use super::member::{Class, Family, Member};
use super::sets::{Lazy, Set};
use super::store::{Mark, Store};
use crate::logic::Prop;
use crate::model::{FieldId, OnDelete};

/// For each family that a `delete` can reach, whether a row goes.
type Doomed<'a> = BTreeMap<Family, Lazy<'a, Prop>>;

impl<'a> Evaluator<'a> {
    /// Gives the rows that stop it, for each `restrict` field.
    pub(super) fn delete(&self, store: &mut Store<'a>, named: &Set<'a>) -> Vec<(FieldId, Set<'a>)> {
        let (before, reach) = (store.clone(), self.cascade_reach(named));
        let mut doomed = Doomed::new();
        for &family in &reach {
            self.doom(
                family,
                (&before, named, &reach),
                &mut Vec::new(),
                &mut doomed,
            );
        }
        for (&family, goes) in &doomed {
            let goes = goes.clone();
            self.rewrite_mark(store, Mark::Live(family), move |it, row, was_live| {
                it.logic.and([was_live, it.logic.not(goes.at(it, row))])
            });
        }
        let doomed = Rc::new(doomed);
        let bereft = |field| {
            let (before, doomed) = (before.clone(), Rc::clone(&doomed));
            self.those(self.owner_class(field), move |it, owner| {
                it.loses(&before, owner, field, &doomed)
            })
        };
        for field in self.fields_into(&reach, OnDelete::Dangle) {
            self.add_mark(store, Mark::Stale(field), bereft(field));
        }
        let restricts = self.fields_into(&reach, OnDelete::Restrict).into_iter();
        Vec::from_iter(restricts.map(|field| (field, self.living(store, &bereft(field)))))
    }

    /// Whether a row links through a field to one that goes.
    fn loses(
        &self,
        store: &Store<'a>,
        row: Member,
        field: FieldId,
        doomed: &Rc<Doomed<'a>>,
    ) -> Prop {
        let doomed = Rc::clone(doomed);
        self.exists(&self.held(store, row, field), move |it, target| {
            let goes = target.class.family().and_then(|family| doomed.get(&family));
            goes.map_or(Prop::FALSE, |goes| goes.at(it, target))
        })
    }

    /// After the families that it cascades from. Where those wait for it in turn, any row may go.
    fn doom(
        &self,
        family: Family,
        delete: (&Store<'a>, &Set<'a>, &BTreeSet<Family>),
        waiting: &mut Vec<Family>,
        doomed: &mut Doomed<'a>,
    ) {
        if doomed.contains_key(&family) || waiting.contains(&family) {
            return;
        }
        let (before, named, reach) = (delete.0.clone(), delete.1.clone(), delete.2);
        let mut fields = self.fields_into(reach, OnDelete::Cascade);
        fields.retain(|&field| self.owner_class(field) == Class::Rows(family));
        let kinds = fields
            .iter()
            .map(|&field| &self.model.fields[field].ty.kind);
        let causes = kinds
            .flat_map(|kind| self.classes(kind))
            .filter_map(Class::family);
        let mut known = Doomed::new();
        waiting.push(family);
        for cause in causes.filter(|cause| reach.contains(cause)) {
            self.doom(cause, delete, waiting, doomed);
            let source = self.source();
            let any = || Lazy::new(move |it: &Self, row| it.flag(source, row.class, &[row]));
            known.insert(cause, doomed.get(&cause).cloned().unwrap_or_else(any));
        }
        waiting.pop();
        let known = Rc::new(known);
        let goes = Lazy::new(move |it: &Self, row| {
            let cascades = fields
                .iter()
                .map(|&field| it.loses(&before, row, field, &known));
            it.logic.or(cascades.chain([it.contains(&named, row)]))
        });
        doomed.insert(family, goes);
    }

    fn cascade_reach(&self, named: &Set<'a>) -> BTreeSet<Family> {
        let mut pending = Vec::from_iter(named.classes().into_iter().filter_map(Class::family));
        let mut reach = BTreeSet::new();
        while let Some(family) = pending.pop() {
            if reach.insert(family) {
                let fields = self.fields_into(&[family].into(), OnDelete::Cascade);
                pending.extend(
                    fields
                        .iter()
                        .filter_map(|&it| self.owner_class(it).family()),
                );
            }
        }
        reach
    }

    fn fields_into(&self, targets: &BTreeSet<Family>, policy: OnDelete) -> BTreeSet<FieldId> {
        let types = targets.iter().flat_map(|&family| self.types_of(family));
        self.model.fields_into(types, policy)
    }
}
