//! Where each variable of a routine is declared, and how often it is assigned.

use rustc_hash::FxHashMap;

use super::outline::{Line, Routine};
use crate::model::{Id, VarId};

pub struct Homes {
    /// By a line's rank in the text, from 0: the variables whose scope has to begin with it.
    pub openings: FxHashMap<usize, Vec<VarId>>,
    /// By variable.
    pub assignments: Vec<usize>,
}

/// A block, and the rank of a line directly in it.
type Turn = (usize, usize);

/// `assigned` gives the variables that a line assigns, apart from the lines inside it.
pub fn homes(routine: &Routine, assigned: &dyn Fn(&Line) -> Vec<VarId>) -> Homes {
    let mut survey = Survey {
        assigned,
        path: Vec::new(),
        lines: 0,
        shared: vec![Vec::new(); routine.variables.len()],
        assignments: vec![0; routine.variables.len()],
    };
    survey.block(&routine.body);
    let mut openings: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (var, path) in routine.variables.ids().zip(survey.shared) {
        if let Some(&(_, line)) = path.last() {
            openings.entry(line).or_default().push(var);
        }
    }
    Homes {
        openings,
        assignments: survey.assignments,
    }
}

struct Survey<'a> {
    assigned: &'a dyn Fn(&Line) -> Vec<VarId>,
    path: Vec<Turn>,
    lines: usize,
    /// The way to each variable's first mention, as far as its blocks hold all the others.
    shared: Vec<Vec<Turn>>,
    assignments: Vec<usize>,
}

impl Survey<'_> {
    fn block(&mut self, block: &[Line]) {
        // A block is known by its first line.
        let id = self.lines;
        for line in block {
            self.path.push((id, self.lines));
            self.lines += 1;
            line.variables.iter().for_each(|&var| self.mention(var));
            for var in (self.assigned)(line) {
                self.assignments[var.index()] += 1;
            }
            line.blocks.iter().for_each(|inner| self.block(inner));
            self.path.pop();
        }
    }

    fn mention(&mut self, var: VarId) {
        let shared = &mut self.shared[var.index()];
        if shared.is_empty() {
            return shared.clone_from(&self.path);
        }
        let common = shared.iter().zip(&self.path);
        let common = common.take_while(|(a, b)| a.0 == b.0).count();
        shared.truncate(common);
    }
}
