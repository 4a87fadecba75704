//! What only reading every action shows, kept for an import that reads a few.

use super::agenda::Board;
use super::sketch::Calls;
use super::store::Host;
use crate::import::ruby::sym;
use crate::model::EntityId;

#[derive(Clone, Debug)]
pub struct Lessons {
    /// How many classes booting made. Calls name those by number.
    classes: usize,
    calls: Calls,
    targets: Vec<(EntityId, String, EntityId)>,
}

impl Lessons {
    pub(super) fn of(host: &Host, classes: usize) -> Self {
        let targets = host.targets.borrow();
        let targets = (targets.iter()).map(|&(table, column, to)| (table, column.to_string(), to));
        Self {
            classes,
            calls: host.deferred.borrow().clone(),
            targets: targets.collect(),
        }
    }

    /// Where the classes differ, a job is read as one that no caller is known for.
    pub(super) fn teach(&self, board: &mut Board, classes: usize) {
        if classes == self.classes {
            board.calls.clone_from(&self.calls);
        }
        let targets = self.targets.iter();
        (board.targets).extend(targets.map(|(table, column, to)| (*table, sym(column), *to)));
    }
}
