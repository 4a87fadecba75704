//! Stores in which all that a loop's body, or a `havoc`, can write is arbitrary.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Encoder;
use super::iteration::LoopSite;
use super::reference::{Birth, Origin, Ref, args_of, origins_of};
use super::store::Store;
use super::symbols::SymbolFamily;
use crate::logic::{Prop, Term};
use crate::model::{Footprint, Multiplicity, Relation, StmtId};

/// A family of such stores. In each, deleted objects stay deleted and single fields stay single.
pub struct Havoc {
    footprint: Footprint,
    families: BTreeMap<Relation, SymbolFamily>,
    made: Rc<Made>,
}

/// What a loop's iterations can add to a store.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Additions {
    /// Of the objects that they create.
    pub origins: BTreeSet<Origin>,
    /// Those that they can leave linked, and that can't be on entry.
    pub links: Links,
}

/// Fields, each with the origins of an owner and a target.
type Links = BTreeSet<(Relation, Vec<Origin>)>;

/// What one run of the loop adds.
struct Made {
    origins: Vec<Origin>,
    /// `None` if it may link anything.
    links: Option<Links>,
    /// Other iterations of the enclosing loops create objects of the same origins.
    enclosing: Vec<Term>,
}

impl Made {
    fn can_add(&self, relation: Relation, fact: &[Ref]) -> bool {
        !matches!(relation, Relation::Field(_))
            || (self.links.as_ref())
                .is_none_or(|links| links.contains(&(relation, origins_of(fact))))
    }

    fn includes(&self, encoder: &Encoder, object: &Ref) -> Prop {
        if !self.origins.contains(&object.origin) {
            return Prop::FALSE;
        }
        encoder.same_terms(&self.enclosing, &object.args)
    }
}

impl Havoc {
    /// Only the stores that have nothing new but `additions`.
    pub fn adding(encoder: &Encoder, site: &LoopSite, additions: Additions) -> Self {
        let Additions { origins, links } = additions;
        let footprint = encoder.model.footprint(encoder.action, &site.spec.body);
        let origins = origins.into_iter().collect();
        Self::build(encoder, footprint, site.within, origins, Some(links))
    }

    fn build(
        encoder: &Encoder,
        footprint: Footprint,
        within: &[Ref],
        origins: Vec<Origin>,
        links: Option<Links>,
    ) -> Self {
        let written = footprint.writes.iter();
        let enclosing = args_of(within);
        Self {
            families: written
                .map(|&relation| (relation, encoder.fresh_family()))
                .collect(),
            footprint,
            made: Rc::new(Made {
                origins,
                links,
                enclosing,
            }),
        }
    }

    /// The member of the family that belongs to `context`.
    pub fn store(&self, encoder: &Encoder, entry: &Store, context: &[Ref]) -> Store {
        let rows = Rc::new(self.rows(entry, context));
        let assigned = &self.footprint.assigns;
        let mut store = Store::clone(&rows);
        for (&relation, &family) in &self.families {
            match relation {
                Relation::Live(_) => {}
                Relation::Var(var) => {
                    let ty = &encoder.action.variables[var].ty;
                    let origins = encoder.origins(&rows, &ty.kind);
                    let any = match ty.multiplicity {
                        Multiplicity::One | Multiplicity::AtMostOne => {
                            encoder.at_most_one(family, context, &origins)
                        }
                        _ => encoder.any_subset(
                            family,
                            context,
                            &encoder.comprehension(&origins, |_| Prop::TRUE),
                        ),
                    };
                    store
                        .variables
                        .insert(var, encoder.filter(&any, |m| encoder.live(&rows, m)));
                }
                Relation::Field(_) | Relation::Stale(_) => {
                    let only_new_rows =
                        matches!(relation, Relation::Field(f) if !assigned.contains(&f));
                    let (made, rows, context) =
                        (Rc::clone(&self.made), Rc::clone(&rows), context.to_vec());
                    store.rewrite(relation, move |encoder, fact, held| {
                        if held == Prop::FALSE && !made.can_add(relation, fact) {
                            return held;
                        }
                        let is_written = if only_new_rows {
                            made.includes(encoder, &fact[0])
                        } else {
                            Prop::TRUE
                        };
                        let any = encoder.any_fact(family, &context, &rows, relation, fact);
                        encoder.logic.ite(is_written, any, held)
                    });
                }
            }
        }
        store
    }

    /// The entry store, with only liveness havocked.
    fn rows(&self, entry: &Store, context: &[Ref]) -> Store {
        let mut store = entry.clone();
        store.created.extend(self.made.origins.iter().cloned());
        for (&relation, &family) in &self.families {
            let Relation::Live(entity) = relation else {
                continue;
            };
            let can_go = self.footprint.deletes.contains(&entity);
            let (made, context) = (Rc::clone(&self.made), context.to_vec());
            store.rewrite(relation, move |encoder, fact, was_live| {
                let logic = encoder.logic;
                let is_live = encoder.flag(family, &[&context, fact].concat());
                let older = logic.and([was_live, if can_go { is_live } else { Prop::TRUE }]);
                logic.ite(made.includes(encoder, &fact[0]), is_live, older)
            });
        }
        store
    }
}

impl Encoder<'_> {
    /// Any store that a statement with this footprint could lead to.
    pub(super) fn havocked(
        &self,
        (stmt, within): (StmtId, &[Ref]),
        footprint: Footprint,
        entry: &Store,
    ) -> Store {
        let origins = footprint.creates.iter().map(|&entity| {
            let iterations = origins_of(within);
            Origin::Batch(Rc::new(Birth {
                stmt,
                entity,
                iterations,
            }))
        });
        let origins = origins.collect();
        Havoc::build(self, footprint, within, origins, None).store(self, entry, within)
    }

    /// Arbitrary, except that it mentions only live objects and single fields stay single.
    fn any_fact(
        &self,
        family: SymbolFamily,
        context: &[Ref],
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
                let targets = self.origins(rows, &self.model.fields[field].ty.kind);
                self.chooses(family, &[context, &fact[..1]].concat(), &targets, target)
            }
            _ => self.flag(family, &[context, fact].concat()),
        };
        self.logic.and([all_live, chosen])
    }
}
