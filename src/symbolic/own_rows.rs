//! An inner loop whose iterations each write their own row alone, as one write of all those rows.
//!
//! That is its coexecution, so it stands only beside a cover of that loop.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Evaluator;
use super::commutation::Choices;
use super::run::Runner;
use super::sets::{Lazy, Set};
use super::store::{Mark, State};
use crate::logic::Prop;
use crate::model::{
    Action, Kind, Loop, Model, Relation, SetExpr, StmtKind, assigned_variables, loops, statements,
};

/// Whether all the loops inside this one are such, and none can leave for a handler in it.
pub fn has_plain_inside(model: &Model, action: &Action, each: &Loop) -> bool {
    statements(&each.body).iter().all(|stmt| match &stmt.kind {
        StmtKind::For(inner) => keeps_to_own_row(model, action, inner),
        StmtKind::Try(body, _) => loops(body).is_empty(),
        _ => true,
    })
}

fn keeps_to_own_row(model: &Model, action: &Action, each: &Loop) -> bool {
    // A choice is a function of the row, which must therefore have one sort.
    let has_one_sort = matches!(&action.variables[each.var].ty.kind, Kind::Objects(types)
        if model.entities.iter().any(|(_, it)| types.is_subset(&it.concrete)));
    let is_in_a_row = |it: &Relation| matches!(it, Relation::Field(_) | Relation::Stale(_));
    let (mut own, assigned) = (BTreeSet::from([each.var]), assigned_variables(&each.body));
    let is_own = |own: &BTreeSet<_>, rows: &SetExpr| matches!(rows, SetExpr::Var(var) if own.contains(var) && !assigned.contains(var));
    has_one_sort
        && each.list.is_none()
        && (model.footprint(action, &each.body).writes.iter()).all(is_in_a_row)
        && statements(&each.body).iter().all(|stmt| match &stmt.kind {
            StmtKind::Call { arguments, .. } => {
                for (param, value) in arguments {
                    match is_own(&own, value) {
                        true => own.insert(*param),
                        false => own.remove(param),
                    };
                }
                true
            }
            StmtKind::SetField { owners, .. } => is_own(&own, owners),
            StmtKind::For(_) => false,
            _ => true,
        })
}

impl<'a> Evaluator<'a> {
    /// Gives the condition that every iteration completes.
    pub(super) fn write_own_rows(
        &self,
        each: &'a Loop,
        choices: Rc<Choices>,
        state: &mut State<'a>,
    ) -> Prop {
        let (domain, entry) = (self.domain(each, state), state.clone());
        let alone = Lazy::new(move |it: &Self, row| {
            let mut state = entry.clone();
            state.bind(each.var, Set::of(row));
            let mut runner = Runner::sharing(it, &choices, Some(row));
            (
                runner.block(&each.body, &mut state, Prop::TRUE),
                state.store,
            )
        });
        for relation in self.model.footprint(self.action, &each.body).writes {
            let (domain, alone) = (domain.clone(), alone.clone());
            match relation {
                Relation::Field(field) => {
                    self.rewrite_field(&mut state.store, field, move |it, row, held| {
                        match it.contains(&domain, row) {
                            Prop::FALSE => held,
                            has_turn => {
                                let written = it.field(&alone.at(it, row).1, field).at(it, row);
                                it.merge(has_turn, &written, &held)
                            }
                        }
                    });
                }
                Relation::Stale(field) => {
                    let mark = Mark::Stale(field);
                    self.rewrite_mark(&mut state.store, mark, move |it, row, was| {
                        match it.contains(&domain, row) {
                            Prop::FALSE => was,
                            has_turn => {
                                let written = it.mark(&alone.at(it, row).1, mark).at(it, row);
                                it.logic.ite(has_turn, written, was)
                            }
                        }
                    });
                }
                Relation::Live(_) | Relation::Var(_) => self.has_given_up.set(true),
            }
        }
        let stops = move |it: &Self, row| it.logic.not(alone.at(it, row).0);
        self.logic.not(self.exists(&domain, stops))
    }
}
