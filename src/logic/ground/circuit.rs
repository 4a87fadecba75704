//! A propositional formula, as a graph of shared gates.

use std::ops::Not;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// A gate's output, and in the lowest bit whether it is negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire(u32);

impl Wire {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    pub fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }
}

impl Not for Wire {
    type Output = Self;
    fn not(self) -> Self {
        self.negated_if(true)
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Gate {
    True,
    Atom(usize),
    And(Box<[Wire]>),
    Iff([Wire; 2]),
}

impl Gate {
    fn inputs(&self) -> &[Wire] {
        match self {
            Self::True | Self::Atom(_) => &[],
            Self::And(inputs) => inputs,
            Self::Iff(inputs) => inputs,
        }
    }
}

/// Each gate comes after its inputs.
pub(super) struct Circuit(IndexSet<Gate, FxBuildHasher>);

impl Default for Circuit {
    fn default() -> Self {
        Self([Gate::True].into_iter().collect())
    }
}

impl Circuit {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn atom(&mut self, index: usize) -> Wire {
        self.add(Gate::Atom(index))
    }

    pub fn and(&mut self, mut inputs: Vec<Wire>) -> Wire {
        inputs.retain(|&input| input != Wire::TRUE);
        inputs.sort_unstable();
        inputs.dedup();
        match inputs[..] {
            [] => Wire::TRUE,
            [only] => only,
            [Wire::FALSE, ..] => Wire::FALSE,
            _ if inputs.windows(2).any(|pair| pair[0] == !pair[1]) => Wire::FALSE,
            _ => self.add(Gate::And(inputs.into())),
        }
    }

    pub fn or(&mut self, mut inputs: Vec<Wire>) -> Wire {
        for input in &mut inputs {
            *input = !*input;
        }
        !self.and(inputs)
    }

    pub fn iff(&mut self, left: Wire, right: Wire) -> Wire {
        let negate = left.is_negated() != right.is_negated();
        let (left, right) = (Wire(left.0 & !1), Wire(right.0 & !1));
        let (low, high) = (left.min(right), left.max(right));
        let same = if low == high {
            Wire::TRUE
        } else if low == Wire::TRUE {
            high
        } else {
            self.add(Gate::Iff([low, high]))
        };
        same.negated_if(negate)
    }

    fn add(&mut self, gate: Gate) -> Wire {
        Wire((self.0.insert_full(gate).0 as u32) << 1)
    }

    /// Gives the clauses that define `root` and what it depends on, but for the gates that are `defined`.
    pub fn define(&self, root: Wire, defined: &mut Vec<bool>, add: &mut impl FnMut(&[Wire])) {
        defined.resize(self.len(), false);
        let mut pending = vec![root];
        while let Some(wire) = pending.pop() {
            if std::mem::replace(&mut defined[wire.gate()], true) {
                continue;
            }
            let (output, gate) = (wire.negated_if(wire.is_negated()), &self.0[wire.gate()]);
            match *gate {
                Gate::True => add(&[output]),
                Gate::Atom(_) => {}
                Gate::And(ref inputs) => {
                    inputs.iter().for_each(|&input| add(&[!output, input]));
                    add(&Vec::from_iter(
                        inputs.iter().map(|&it| !it).chain([output]),
                    ));
                }
                Gate::Iff([left, right]) => {
                    for (left, right) in [(left, right), (!left, !right)] {
                        add(&[output, left, right]);
                        add(&[!output, left, !right]);
                    }
                }
            }
            pending.extend(gate.inputs());
        }
    }

    /// Declares `atoms` and asserts all of `roots` in one command, with a `let` for each layer.
    pub fn smtlib(&self, atoms: &[String], roots: &[Wire]) -> String {
        let mut text = String::new();
        for atom in atoms {
            text.extend(["(declare-const ", atom, " Bool)\n"]);
        }
        text.push_str("(assert\n");
        let layers = self.layers(roots);
        for layer in &layers {
            text.push_str("(let (");
            for &index in layer {
                let gate = &self.0[index];
                let head = if matches!(gate, Gate::Iff(_)) {
                    " (="
                } else {
                    " (and"
                };
                text.extend(["(g", &index.to_string(), head]);
                self.write_wires(&mut text, atoms, gate.inputs());
                text.push_str("))\n");
            }
            text.push_str(")\n");
        }
        text.push_str("(and true");
        self.write_wires(&mut text, atoms, roots);
        text.extend([&")".repeat(layers.len()), "))\n"]);
        text
    }

    /// The connectives that `roots` depend on, each in a later layer than its inputs.
    fn layers(&self, roots: &[Wire]) -> Vec<Vec<usize>> {
        let mut needed = vec![false; self.len()];
        for root in roots {
            needed[root.gate()] = true;
        }
        for (index, gate) in self.0.iter().enumerate().rev() {
            if needed[index] {
                for input in gate.inputs() {
                    needed[input.gate()] = true;
                }
            }
        }
        let mut heights = vec![0; self.len()];
        let mut layers: Vec<Vec<usize>> = Vec::new();
        for (index, gate) in self
            .0
            .iter()
            .enumerate()
            .filter(|&(index, _)| needed[index])
        {
            if let Some(below) = gate
                .inputs()
                .iter()
                .map(|input| heights[input.gate()])
                .max()
            {
                heights[index] = below + 1;
                layers.resize_with(layers.len().max(below + 1), Vec::new);
                layers[below].push(index);
            }
        }
        layers
    }

    fn write_wires(&self, text: &mut String, atoms: &[String], wires: &[Wire]) {
        for wire in wires {
            text.push_str(if wire.is_negated() { " (not " } else { " " });
            match self.0[wire.gate()] {
                Gate::True => text.push_str("true"),
                Gate::Atom(index) => text.push_str(&atoms[index]),
                Gate::And(_) | Gate::Iff(_) => text.extend(["g", &wire.gate().to_string()]),
            }
            if wire.is_negated() {
                text.push(')');
            }
        }
    }
}
