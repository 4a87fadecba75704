//! Turning a formula into gates, once for each value of its own free variables.

use std::rc::Rc;
use std::time::Instant;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::TooLarge;
use super::atoms::{Atoms, Symbol};
use super::circuit::{Circuit, Wire};
use crate::logic::arena::{Arena, Node, TermNode};
use crate::logic::counting::Tally;
use crate::logic::{Definition, Prop, Sort, Term, Var};

/// Work that folds to constants adds no gate, so it has a limit of its own.
const STEPS_PER_NODE: usize = 16;
/// Its results are remembered all the same, and may then take more memory than the gates.
const RESULTS_PER_NODE: usize = 2;

/// What a term stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Known(u32),
    /// An index into [`Expander::choices`].
    Open(u32),
}

/// A node's index, then a code for the value of each of its free variables.
type Memo<T> = FxHashMap<SmallVec<[u32; 4]>, T>;

type Expanded<T> = Result<T, TooLarge>;

pub(super) struct Expander {
    pub circuit: Circuit,
    pub atoms: Atoms,
    /// By sort.
    pub sizes: Vec<u32>,
    /// By variable. One that is not bound is a constant.
    pub env: Vec<Option<Value>>,
    /// For each individual, when an open value is that one. Exactly one of them is true.
    choices: IndexSet<Rc<[Wire]>, FxBuildHasher>,
    props: Memo<Wire>,
    terms: Memo<Value>,
    key: Vec<u32>,
    node_limit: usize,
    steps_left: usize,
    pub deadline: Option<Instant>,
}

impl Expander {
    pub fn new(atoms: Atoms, node_limit: usize) -> Self {
        Self {
            circuit: Circuit::default(),
            atoms,
            sizes: Vec::new(),
            env: Vec::new(),
            choices: IndexSet::default(),
            props: Memo::default(),
            terms: Memo::default(),
            key: Vec::new(),
            node_limit,
            steps_left: node_limit.saturating_mul(STEPS_PER_NODE),
            deadline: None,
        }
    }

    /// Runs `body` with these variables bound, and then puts back what they were.
    pub fn with<T>(
        &mut self,
        bindings: impl IntoIterator<Item = (Var, Value)>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let saved: Vec<_> = (bindings.into_iter())
            .map(|(var, value)| (var, self.env[var.index()].replace(value)))
            .collect();
        let result = body(self);
        for (var, value) in saved.into_iter().rev() {
            self.env[var.index()] = value;
        }
        result
    }

    pub fn prop(&mut self, arena: &Arena, prop: Prop) -> Expanded<Wire> {
        let data = arena.prop(prop);
        self.load_key(prop.index(), &data.free);
        let wire = match self.props.get(&self.key[..]) {
            Some(&known) => known,
            None => {
                let key = self.key[..].into();
                let wire = self.node(arena, &data.node)?;
                self.step()?;
                self.props.insert(key, wire);
                wire
            }
        };
        Ok(wire.negated_if(prop.is_negated()))
    }

    fn node(&mut self, arena: &Arena, node: &Node) -> Expanded<Wire> {
        match node {
            Node::True => Ok(Wire::TRUE),
            Node::Holds(predicate, args) => {
                let args = self.terms(arena, args)?;
                let mut options = Vec::new();
                for (guard, tuple) in self.cases(&args)? {
                    let symbol = Symbol::Predicate(*predicate);
                    let atom = self.atoms.flags(&mut self.circuit, symbol, &tuple, 2)[0];
                    options.push(self.circuit.and(vec![guard, atom]));
                }
                Ok(self.circuit.or(options))
            }
            Node::Eq(left, right) => {
                let (left, right) = (self.term(arena, *left)?, self.term(arena, *right)?);
                Ok(self.equal(left, right))
            }
            Node::And(parts) => self.and(arena, parts),
            Node::Iff(left, right) => {
                let (left, right) = (self.prop(arena, *left)?, self.prop(arena, *right)?);
                Ok(self.circuit.iff(left, right))
            }
            Node::Exists(vars, body) => self.exists(arena, vars, *body),
            Node::Call(definition, args) => self.call(arena, *definition, args),
        }
    }

    fn and(&mut self, arena: &Arena, parts: &[Prop]) -> Expanded<Wire> {
        // Equations go first: they are cheap, and the likeliest to settle the matter.
        let is_equation = |part: &&Prop| matches!(arena.prop(**part).node, Node::Eq(..));
        let others = parts.iter().filter(|part| !is_equation(part));
        let mut wires = Vec::with_capacity(parts.len());
        for &part in parts.iter().filter(is_equation).chain(others) {
            match self.prop(arena, part)? {
                Wire::FALSE => return Ok(Wire::FALSE),
                wire => wires.push(wire),
            }
        }
        Ok(self.circuit.and(wires))
    }

    fn exists(&mut self, arena: &Arena, vars: &[Var], body: Prop) -> Expanded<Wire> {
        let Some((&var, rest)) = vars.split_first() else {
            return self.prop(arena, body);
        };
        let mut wires = Vec::new();
        for individual in 0..self.sizes[arena.vars[var.index()].index()] {
            let outer = self.env[var.index()].replace(Value::Known(individual));
            let wire = self.exists(arena, rest, body);
            self.env[var.index()] = outer;
            match wire? {
                Wire::TRUE => return Ok(Wire::TRUE),
                wire => wires.push(wire),
            }
        }
        Ok(self.circuit.or(wires))
    }

    fn tally(&mut self, arena: &Arena, tally: &Tally) -> Expanded<Wire> {
        let mut reached = vec![Wire::FALSE; tally.count + 1];
        reached[0] = Wire::TRUE;
        let sizes: Vec<u32> = (tally.vars.iter())
            .map(|var| self.sizes[arena.vars[var.index()].index()])
            .collect();
        for mut code in 0..sizes.iter().copied().fold(1, u32::saturating_mul) {
            self.step()?;
            let bindings = tally.vars.iter().zip(&sizes).map(|(&var, size)| {
                let individual = code % size;
                code /= size;
                (var, Value::Known(individual))
            });
            let counts = self.with(bindings, |this| this.prop(arena, tally.body))?;
            for n in (1..=tally.count).rev() {
                let completes = self.circuit.and(vec![reached[n - 1], counts]);
                reached[n] = self.circuit.or(vec![reached[n], completes]);
            }
        }
        Ok(reached[tally.count])
    }

    fn call(&mut self, arena: &Arena, definition: Definition, args: &[Term]) -> Expanded<Wire> {
        let defined = &arena.definitions[definition.index()];
        // Variables and constants are passed as they are, since a case for each of their values
        // would multiply. Other terms are split into cases, so that all calls share the body.
        let (mut passed, mut split_params, mut split_values) = (Vec::new(), Vec::new(), Vec::new());
        for (&param, &arg) in defined.params.iter().zip(args) {
            let value = self.term(arena, arg)?;
            if arena.term(arg).weight == 1 {
                passed.push((param, value));
            } else {
                split_params.push(param);
                split_values.push(value);
            }
        }
        let mut options = Vec::new();
        for (guard, tuple) in self.cases(&split_values)? {
            let split = split_params
                .iter()
                .copied()
                .zip(tuple.into_iter().map(Value::Known));
            let bindings = split.chain(passed.iter().copied());
            let body = self.with(bindings, |this| match arena.tallies.get(&definition) {
                Some(tally) => this.tally(arena, tally),
                None => this.prop(arena, defined.body),
            })?;
            options.push(self.circuit.and(vec![guard, body]));
        }
        Ok(self.circuit.or(options))
    }

    fn equal(&mut self, left: Value, right: Value) -> Wire {
        if left == right {
            return Wire::TRUE;
        }
        let options = (self.options(left).into_iter())
            .map(|(individual, guard)| self.circuit.and(vec![guard, self.is(right, individual)]))
            .collect();
        self.circuit.or(options)
    }

    pub fn term(&mut self, arena: &Arena, term: Term) -> Expanded<Value> {
        let data = arena.term(term);
        if let TermNode::Var(var) = data.node
            && let Some(value) = self.env[var.index()]
        {
            return Ok(value);
        }
        self.load_key(term.index(), &data.free);
        if let Some(&known) = self.terms.get(&self.key[..]) {
            return Ok(known);
        }
        let key = self.key[..].into();
        let value = match &data.node {
            TermNode::Var(var) => self.look_up(Symbol::Constant(*var), &[], data.sort)?,
            TermNode::Apply(function, args) => {
                let args = self.terms(arena, args)?;
                self.look_up(Symbol::Function(*function), &args, data.sort)?
            }
        };
        self.terms.insert(key, value);
        Ok(value)
    }

    fn terms(&mut self, arena: &Arena, terms: &[Term]) -> Expanded<Vec<Value>> {
        terms.iter().map(|&term| self.term(arena, term)).collect()
    }

    /// The value in a symbol's table at `args`.
    fn look_up(&mut self, symbol: Symbol, args: &[Value], sort: Sort) -> Expanded<Value> {
        let size = self.sizes[sort.index()];
        if size == 1 {
            return Ok(Value::Known(0));
        }
        let mut ways = vec![Vec::new(); size as usize];
        for (guard, tuple) in self.cases(args)? {
            let flags = self.atoms.flags(&mut self.circuit, symbol, &tuple, size);
            let mut none_higher = Wire::TRUE;
            for (ways, &flag) in ways
                .iter_mut()
                .rev()
                .zip(flags.iter().rev().chain([&Wire::TRUE]))
            {
                let holds = self.circuit.and(vec![none_higher, flag]);
                ways.push(self.circuit.and(vec![guard, holds]));
                none_higher = self.circuit.and(vec![none_higher, !flag]);
            }
        }
        let choice: Rc<[Wire]> = ways.into_iter().map(|ways| self.circuit.or(ways)).collect();
        Ok(match choice.iter().position(|&wire| wire == Wire::TRUE) {
            Some(individual) => Value::Known(individual as u32),
            None => Value::Open(self.choices.insert_full(choice).0 as u32),
        })
    }

    /// Each tuple of individuals that `values` can be, and when they are.
    fn cases(&mut self, values: &[Value]) -> Expanded<Vec<(Wire, Vec<u32>)>> {
        let mut cases = vec![(Wire::TRUE, Vec::with_capacity(values.len()))];
        for &value in values {
            if let Value::Known(individual) = value {
                cases
                    .iter_mut()
                    .for_each(|(_, tuple)| tuple.push(individual));
                continue;
            }
            let options = self.options(value);
            for (guard, tuple) in std::mem::take(&mut cases) {
                for &(individual, chosen) in &options {
                    self.step()?;
                    let guard = self.circuit.and(vec![guard, chosen]);
                    if guard != Wire::FALSE {
                        cases.push((guard, [&tuple[..], &[individual]].concat()));
                    }
                }
            }
        }
        Ok(cases)
    }

    fn options(&self, value: Value) -> Vec<(u32, Wire)> {
        match value {
            Value::Known(individual) => vec![(individual, Wire::TRUE)],
            Value::Open(choice) => (0..).zip(self.choices[choice as usize].to_vec()).collect(),
        }
    }

    fn is(&self, value: Value, individual: u32) -> Wire {
        match value {
            Value::Known(known) => Wire::FALSE.negated_if(known == individual),
            Value::Open(choice) => self.choices[choice as usize][individual as usize],
        }
    }

    fn load_key(&mut self, node: usize, free: &[Var]) {
        self.key.clear();
        self.key.push(node as u32);
        for var in free {
            self.key.push(match self.env[var.index()] {
                None => 0,
                Some(Value::Known(individual)) => 2 * individual + 1,
                Some(Value::Open(choice)) => 2 * choice + 2,
            });
        }
    }

    fn step(&mut self) -> Expanded<()> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(TooLarge)?;
        let is_late = || self.deadline.is_some_and(|end| Instant::now() >= end);
        let results = self.props.len() + self.terms.len();
        let size = self.circuit.len().max(results / RESULTS_PER_NODE);
        if size > self.node_limit || self.steps_left.is_multiple_of(1024) && is_late() {
            Err(TooLarge)
        } else {
            Ok(())
        }
    }
}
