//! The state after any number of a loop's iterations.

use super::Evaluator;
use super::member::{Clock, Member};
use super::sets::Lazy;
use super::store::{Mark, State, Store};
use crate::logic::Prop;
use crate::model::{Footprint, Relation};

impl<'a> Evaluator<'a> {
    /// Makes all that a footprint writes arbitrary, except that deleted rows stay deleted.
    pub(super) fn havoc(&self, state: &mut State<'a>, footprint: &Footprint) {
        let tick = self.tick();
        let is_new = self.new_rows(&state.store, footprint, tick);
        let losing = self.families(&footprint.deletes);
        for &family in losing.union(&self.families(&footprint.creates)) {
            let (source, is_new, loses) = (self.source(), is_new.clone(), losing.contains(&family));
            self.rewrite_mark(
                &mut state.store,
                Mark::Live(family),
                move |it, row, was_live| {
                    let stays = loses.then(|| it.flag(source, row.class, &[row]));
                    let is_kept = it.logic.and(stays.into_iter().chain([was_live]));
                    it.logic.or([is_kept, is_new.at(it, row)])
                },
            );
        }
        for &relation in &footprint.writes {
            let (source, is_new) = (self.source(), is_new.clone());
            let is_written = move |it: &Self, row: Member, may_be_old| match may_be_old {
                true if !row.is_created_after(tick) => Prop::TRUE,
                _ => is_new.at(it, row),
            };
            match relation {
                Relation::Live(_) => {}
                Relation::Var(var) if !state.variables.contains_key(&var) => {}
                Relation::Var(var) => {
                    let any = self.arbitrary(source, &self.action.variables[var].ty, None, tick);
                    state.bind(var, any);
                }
                Relation::Field(field) => {
                    let (ty, is_assigned) = (
                        &self.model.fields[field].ty,
                        footprint.assigns.contains(&field),
                    );
                    self.rewrite_field(&mut state.store, field, move |it, row, held| {
                        match is_written(it, row, is_assigned) {
                            Prop::FALSE => held,
                            is_written => {
                                let any = it.arbitrary(source, ty, Some(row), tick);
                                it.merge(is_written, &any, &held)
                            }
                        }
                    });
                }
                Relation::Stale(field) => {
                    let may_be_old = footprint.assigns.contains(&field) || !losing.is_empty();
                    // Marks come after fields in a footprint, so these are the links that it leaves.
                    let links = state.store.clone();
                    self.rewrite_mark(&mut state.store, Mark::Stale(field), move |it, row, was| {
                        let has_room = it.has_room_for_mark(field, || it.held(&links, row, field));
                        let any = it.logic.and([it.flag(source, row.class, &[row]), has_room]);
                        it.logic.ite(is_written(it, row, may_be_old), any, was)
                    });
                }
            }
        }
    }

    /// Whether a row is one that the iterations have created, and left live.
    fn new_rows(&self, entry: &Store<'a>, footprint: &Footprint, tick: Clock) -> Lazy<'a, Prop> {
        let (source, entry) = (self.source(), entry.clone());
        let gaining = self.families(&footprint.creates);
        Lazy::new(move |it: &Self, row| {
            let gains = row.class.family().is_some_and(|it| gaining.contains(&it));
            if !gains || row.created.is_some() || row.known_by < tick {
                return Prop::FALSE;
            }
            let is_older = [it.initially_flagged_live(row), it.is_live(&entry, row)];
            let is_older = it.logic.or(is_older);
            (it.logic).and([it.flag(source, row.class, &[row]), it.logic.not(is_older)])
        })
    }
}
