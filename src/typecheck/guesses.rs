//! Guessed rules. Each is a postcondition with itself as its premise, so no other proof assumes it.

use crate::model::{Claim, EntityId, Formula, Model, Moment, Relation, SetExpr};

/// Gives each guess to the actions that create one of its rows, or assign a field that it reads.
pub fn add_postconditions(model: &mut Model, guesses: &[Claim]) {
    if guesses.is_empty() {
        return;
    }
    let reads = Vec::from_iter(guesses.iter().map(|it| model.reads(None, &it.formula)));
    for id in model.actions.ids() {
        let action = &model.actions[id];
        let footprint = model.footprint(action, &action.body);
        for (guess, reads) in guesses.iter().zip(&reads) {
            let creates =
                |it: EntityId| !model.entities[it].concrete.is_disjoint(&footprint.creates);
            if subject(&guess.formula).is_some_and(creates)
                || (footprint.assigns.iter()).any(|&it| reads.contains(&Relation::Field(it)))
            {
                let holds = || Box::new(guess.formula.clone());
                let held = Box::new(Formula::At(Moment::ActionStart, holds()));
                model.actions[id].add_lasting_ensures(Claim {
                    formula: Formula::Implies(held, holds()),
                    ..guess.clone()
                });
            }
        }
    }
}

/// The type whose rows it is about.
fn subject(guess: &Formula) -> Option<EntityId> {
    let Formula::Quantified(_, _, rows, _) = guess else {
        return None;
    };
    let mut rows = rows;
    while let SetExpr::Binary(_, first, _) = rows {
        rows = first;
    }
    match *rows {
        SetExpr::All(entity) => Some(entity),
        _ => None,
    }
}
