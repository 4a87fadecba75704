//! Loops that can't be coexecuted: all that the body can write is arbitrary, but for invariants.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Encoder;
use super::expr::{Progress, View};
use super::iteration::LoopSite;
use super::reference::{Birth, Origin, Ref, args_of, origins_of};
use super::sets::Set;
use super::stmt::Outcome;
use super::store::Store;
use super::symbols::Subject;
use crate::logic::Prop;
use crate::model::{FieldId, Formula, Multiplicity, Relation, StmtKind, statements};

/// The objects that the abstracted iterations created.
#[derive(Clone)]
struct Batch {
    origins: Vec<Origin>,
    within: Vec<Ref>,
}

impl Batch {
    /// Other iterations of the enclosing loops have batches of the same origins.
    fn includes(&self, encoder: &Encoder, object: &Ref) -> Prop {
        if !self.origins.contains(&object.origin) {
            return Prop::FALSE;
        }
        encoder.same_terms(&args_of(&self.within), &object.args)
    }

    fn context(&self, fact: &[Ref]) -> Vec<Ref> {
        [&self.within, fact].concat()
    }
}

impl Encoder<'_> {
    /// Any store that the iterations `done` could have led to, as far as the invariants tell.
    pub(super) fn abstracted(
        &self,
        site: &LoopSite,
        invariants: &[Formula],
        done: &Set,
    ) -> Outcome {
        let store = self.scrambled(site);
        let holds = self
            .loop_invariants(site, invariants, &store, done)
            .into_iter()
            .enumerate();
        let assumed =
            holds.map(|(index, holds)| self.logic.or([self.waived(site.id, index), holds]));
        let completes = self.logic.and(assumed);
        Outcome { store, completes }
    }

    pub(super) fn loop_invariants(
        &self,
        site: &LoopSite,
        invariants: &[Formula],
        store: &Store,
        done: &Set,
    ) -> Vec<Prop> {
        let progress = Progress {
            entry: site.entry,
            visited: &self.elements(done),
        };
        let view = View::during(store, progress);
        invariants.iter().map(|f| self.formula(&view, f)).collect()
    }

    fn scrambled(&self, site: &LoopSite) -> Store {
        let footprint = self.model.footprint(self.action, &site.spec.body);
        let origins = footprint.creates.iter().map(|&entity| {
            Origin::Batch(Rc::new(Birth {
                stmt: site.id,
                entity,
                iterations: origins_of(site.within),
            }))
        });
        let batch = Batch {
            origins: origins.collect(),
            within: site.within.to_vec(),
        };
        let mut store = site.entry.clone();
        store.created.extend(batch.origins.iter().cloned());
        for &entity in footprint.creates.union(&footprint.deletes) {
            let (subject, batch) = (self.fresh_subject(), batch.clone());
            let can_go = footprint.deletes.contains(&entity);
            store.rewrite(Relation::Live(entity), move |encoder, fact, was_live| {
                let logic = encoder.logic;
                let is_live = encoder.flag(subject, &batch.context(fact));
                let older = logic.and([was_live, if can_go { is_live } else { Prop::TRUE }]);
                logic.ite(batch.includes(encoder, &fact[0]), is_live, older)
            });
        }
        let rows = Rc::new(store.clone());
        let assigned = assigned_fields(site);
        for &relation in &footprint.writes {
            let (subject, batch, rows) = (self.fresh_subject(), batch.clone(), Rc::clone(&rows));
            match relation {
                Relation::Live(_) => {}
                Relation::Var(var) => {
                    let ty = &self.action.variables[var].ty;
                    let origins = rows.origins(&ty.kind);
                    let any = match ty.multiplicity {
                        Multiplicity::One | Multiplicity::AtMostOne => {
                            self.at_most_one(subject, site.within, &origins)
                        }
                        _ => self.any_subset(
                            subject,
                            site.within,
                            &self.comprehension(&origins, |_| Prop::TRUE),
                        ),
                    };
                    store
                        .variables
                        .insert(var, self.filter(&any, |m| self.live(&rows, m)));
                }
                Relation::Field(_) | Relation::Stale(_) => {
                    let only_new_rows =
                        matches!(relation, Relation::Field(f) if !assigned.contains(&f));
                    store.rewrite(relation, move |encoder, fact, held| {
                        let is_written = if only_new_rows {
                            batch.includes(encoder, &fact[0])
                        } else {
                            Prop::TRUE
                        };
                        let any = encoder.any_fact(subject, &batch, &rows, relation, fact);
                        encoder.logic.ite(is_written, any, held)
                    });
                }
            }
        }
        store
    }

    /// Arbitrary, except that it mentions only live objects and single fields stay single.
    fn any_fact(
        &self,
        subject: Subject,
        batch: &Batch,
        rows: &Store,
        relation: Relation,
        fact: &[Ref],
    ) -> Prop {
        let all_live = self
            .logic
            .and(fact.iter().map(|member| self.live(rows, member)));
        let chosen = match (relation, fact) {
            _ if all_live == Prop::FALSE => Prop::FALSE,
            (Relation::Field(field), [_, target]) if self.is_single(field) => {
                let targets = rows.origins(&self.model.fields[field].ty.kind);
                let value = self.at_most_one(subject, &batch.context(&fact[..1]), &targets);
                self.contains(&value, target)
            }
            _ => self.flag(subject, &batch.context(fact)),
        };
        self.logic.and([all_live, chosen])
    }
}

/// The fields that the body writes other than when it creates their owner.
fn assigned_fields(site: &LoopSite) -> BTreeSet<FieldId> {
    let fields = statements(&site.spec.body)
        .into_iter()
        .flat_map(|stmt| match &stmt.kind {
            StmtKind::SetField { fields, .. } => fields.as_slice(),
            _ => &[],
        });
    fields.copied().collect()
}
