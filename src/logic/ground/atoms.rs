//! The Boolean unknowns that stand for the tables of predicates and functions.
//!
//! A cell with `n` possible values has `n - 1` flags, for the values from 1. It holds the highest
//! value whose flag is set, or 0 if none is, so every assignment means something and no side
//! constraint is needed. A predicate's cell has the two values false and true.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::circuit::{Circuit, Wire};
use crate::logic::arena::Arena;
use crate::logic::{Function, Predicate, Var};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Symbol {
    Predicate(Predicate),
    Function(Function),
    /// A variable that nothing binds.
    Constant(Var),
}

#[derive(Default)]
pub(super) struct Atoms {
    /// The flags of each cell. Atoms are numbered in this order.
    cells: IndexMap<(Symbol, Box<[u32]>), Vec<Wire>, FxBuildHasher>,
    count: usize,
    /// Whether all flags are constants, and those of cells not listed are false.
    solved: bool,
}

impl Atoms {
    pub fn flags(
        &mut self,
        circuit: &mut Circuit,
        symbol: Symbol,
        args: &[u32],
        values: u32,
    ) -> &[Wire] {
        self.cells.entry((symbol, args.into())).or_insert_with(|| {
            if self.solved {
                return vec![Wire::FALSE; values as usize - 1];
            }
            let first = self.count;
            self.count += values as usize - 1;
            (first..self.count).map(|atom| circuit.atom(atom)).collect()
        })
    }

    pub fn names(&self, arena: &Arena, wanted: impl Fn(Symbol) -> bool) -> Vec<String> {
        let mut names = Vec::new();
        for ((symbol, args), flags) in self.cells.iter().filter(|(cell, _)| wanted(cell.0)) {
            let mut cell = match *symbol {
                Symbol::Predicate(predicate) => arena.predicates[predicate.index()].name.clone(),
                Symbol::Function(function) => arena.functions[function.index()].0.name.clone(),
                Symbol::Constant(var) => arena.var_name(var),
            };
            cell.extend(args.iter().map(|arg| format!("@{arg}")));
            match symbol {
                Symbol::Predicate(_) => names.push(cell),
                _ => names.extend((1..=flags.len()).map(|value| format!("{cell}={value}"))),
            }
        }
        names
    }

    /// In the order of [`Self::names`].
    pub fn wires(&self, wanted: impl Fn(Symbol) -> bool) -> Vec<Wire> {
        let cells = self.cells.iter().filter(|(cell, _)| wanted(cell.0));
        cells.flat_map(|(_, flags)| flags).copied().collect()
    }

    /// Wires that are all true just when the wanted cells hold what they do in `values`.
    pub fn agreement(&self, values: &[bool], wanted: impl Fn(Symbol) -> bool) -> Vec<Wire> {
        let mut wires = Vec::new();
        let mut rest = values;
        for ((symbol, _), flags) in &self.cells {
            let Some((own, later)) = rest.split_at_checked(flags.len()) else {
                break;
            };
            rest = later;
            if wanted(*symbol) {
                // The flags below the highest one that is set make no difference.
                let highest = own.iter().rposition(|&set| set).unwrap_or(0);
                let deciding = flags.iter().zip(own).skip(highest);
                wires.extend(deciding.map(|(flag, set)| flag.negated_if(!set)));
            }
        }
        wires
    }

    pub fn solved(&self, values: &[bool]) -> Self {
        let mut values = values.iter();
        let mut cells = self.cells.clone();
        for flag in cells.values_mut().flatten() {
            *flag = Wire::FALSE.negated_if(values.next() == Some(&true));
        }
        Self {
            cells,
            count: self.count,
            solved: true,
        }
    }
}
