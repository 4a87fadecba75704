//! Guessed rules, as formulas.

use super::{ROW, Writer, forall, has, not_null, read};
use crate::import::document::Claim;
use crate::import::eval::Machine;
use crate::import::rails::models::{GuessKind, Models};
use crate::model::{Formula, SetExpr, Step};

pub fn guesses(machine: &mut Machine, models: &Models) -> Vec<Claim> {
    let writer = Writer {
        machine,
        models,
        looks_back: false,
    };
    let each = models.guesses.iter().map(|guess| {
        let formula = match guess.kind {
            GuessKind::Unique => {
                let columns = &models.table(guess.entity).columns;
                let filled = (guess.columns.iter()).map(|it| not_null(ROW, columns[it].as_read()));
                writer.unique(guess.entity, &guess.columns, filled.collect())
            }
            GuessKind::SameOwner { link, own, other } => {
                let theirs = SetExpr::Follow(Box::new(read(ROW, link)), vec![Step::Forward(other)]);
                let premises = vec![has(ROW, own), Formula::Some(theirs.clone())];
                let same = Formula::Equal(theirs, read(ROW, own));
                forall(ROW, SetExpr::All(guess.entity), premises, same)
            }
        };
        Claim {
            name: guess.name.clone(),
            formula,
            place: guess.place.clone(),
        }
    });
    each.collect()
}
