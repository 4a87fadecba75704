//! Random formulas as plain trees, and their textbook meaning.

use std::hash::{DefaultHasher, Hash, Hasher};

use rand::Rng;
use rand_pcg::Pcg32;

use crate::logic::{Function, Logic, Predicate, Prop, Sort, Term, Var};

/// The sort of each variable. There are so few that shadowing and capture are the rule.
pub const VARS: [usize; 5] = [0, 0, 0, 1, 1];
const PREDICATES: [&[usize]; 5] = [&[], &[0], &[1], &[0, 0], &[0, 1]];
const FUNCTIONS: [(&[usize], usize); 5] = [(&[], 0), (&[0], 0), (&[0], 1), (&[1, 0], 0), (&[], 1)];

pub type Env = [u32; VARS.len()];

#[derive(Clone, Debug)]
pub enum TermTree {
    Var(usize),
    Apply(usize, Vec<TermTree>),
}

#[derive(Clone, Debug)]
pub enum Tree {
    Const(bool),
    Holds(usize, Vec<TermTree>),
    Eq(TermTree, TermTree),
    Not(Box<Tree>),
    And(Vec<Tree>),
    Or(Vec<Tree>),
    Implies(Box<[Tree; 2]>),
    Iff(Box<[Tree; 2]>),
    Ite(Box<[Tree; 3]>),
    Forall(Vec<usize>, Box<Tree>),
    Exists(Vec<usize>, Box<Tree>),
    Call(Vec<usize>, Box<Tree>, Vec<TermTree>),
}

pub struct Generator {
    pub rng: Pcg32,
    /// Small trees to use again, so that duplicates, complements and sharing occur.
    pub earlier: Vec<Tree>,
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.rng.random_range(0..limit)
    }

    pub fn term(&mut self, sort: usize) -> TermTree {
        loop {
            let (var, function) = (self.below(VARS.len()), self.below(FUNCTIONS.len()));
            if self.below(4) > 0 && VARS[var] == sort {
                return TermTree::Var(var);
            } else if self.below(3) == 0 && FUNCTIONS[function].1 == sort {
                return TermTree::Apply(function, self.terms(FUNCTIONS[function].0));
            }
        }
    }

    fn terms(&mut self, sorts: &[usize]) -> Vec<TermTree> {
        sorts.iter().map(|&sort| self.term(sort)).collect()
    }

    fn vars(&mut self) -> Vec<usize> {
        let mut vars = vec![self.below(VARS.len()), self.below(VARS.len())];
        vars.truncate(1 + self.below(2));
        vars.dedup();
        vars
    }

    fn equation(&mut self, var: usize) -> Tree {
        Tree::Eq(TermTree::Var(var), self.term(VARS[var]))
    }

    fn leaf(&mut self) -> Tree {
        let (var, predicate) = (self.below(VARS.len()), self.below(PREDICATES.len()));
        match self.below(20) {
            0 => Tree::Const(self.rng.random()),
            1..=4 => self.equation(var),
            5 => Tree::Eq(self.term(0), self.term(0)),
            6..=10 if !self.earlier.is_empty() => {
                let index = self.below(self.earlier.len());
                self.earlier[index].clone()
            }
            _ => Tree::Holds(predicate, self.terms(PREDICATES[predicate])),
        }
    }

    /// Small formulas are as common as large ones, in which a wrong part seldom shows.
    pub fn formula(&mut self) -> Tree {
        match self.rng.random_range(0..6) {
            0 | 1 => self.trap(),
            size => self.tree(size - 1),
        }
    }

    fn tree(&mut self, depth: u32) -> Tree {
        let tree = if depth == 0 {
            self.leaf()
        } else {
            self.branch(depth - 1)
        };
        if depth <= 2 && format!("{tree:?}").len() < 500 {
            self.earlier.push(tree.clone());
        }
        if self.below(4) == 0 {
            Tree::Not(Box::new(tree))
        } else {
            tree
        }
    }

    /// Puts terms for `x` under a binder of `y`, by an equation and by two calls of one body.
    fn trap(&mut self) -> Tree {
        let (x, y) = (self.below(3), self.below(3));
        let link = Tree::Holds(3, vec![TermTree::Var(x), TermTree::Var(y)]);
        let body = Tree::Forall(vec![y], Box::new(Tree::Or(vec![link, self.tree(0)])));
        let first = Tree::Call(vec![x], Box::new(body.clone()), vec![self.term(0)]);
        let second = if self.rng.random() {
            Tree::Call(vec![x], Box::new(body), vec![self.term(0)])
        } else {
            Tree::Exists(vec![x], Box::new(Tree::And(vec![self.equation(x), body])))
        };
        Tree::Iff(Box::new([first, second]))
    }

    fn branch(&mut self, depth: u32) -> Tree {
        let (vars, count) = (self.vars(), 2 + self.below(2));
        match self.below(13) {
            0 | 1 => Tree::And((0..count).map(|_| self.tree(depth)).collect()),
            2 | 3 => Tree::Or((0..count).map(|_| self.tree(depth)).collect()),
            4 => Tree::Implies(Box::new([self.tree(depth), self.tree(depth)])),
            5 => Tree::Iff(Box::new([self.tree(depth), self.tree(depth)])),
            6 => Tree::Ite(Box::new([self.tree(0), self.tree(depth), self.tree(depth)])),
            7 => Tree::Forall(vars, Box::new(self.tree(depth))),
            8 => Tree::Exists(vars, Box::new(self.tree(depth))),
            9 | 10 => {
                let pins = Tree::Or((1..count).map(|_| self.equation(vars[0])).collect());
                Tree::Exists(vars, Box::new(Tree::And(vec![pins, self.tree(depth)])))
            }
            _ => {
                let args = vars.iter().map(|&var| self.term(VARS[var])).collect();
                Tree::Call(vars, Box::new(self.tree(depth)), args)
            }
        }
    }
}

/// The symbols of the trees, declared in a logic.
pub struct Vocabulary {
    pub logic: Logic,
    pub sorts: [Sort; 2],
    pub vars: [Var; VARS.len()],
    pub predicates: [Predicate; PREDICATES.len()],
    functions: [Function; FUNCTIONS.len()],
}

impl Vocabulary {
    pub fn new() -> Self {
        let logic = Logic::default();
        let sorts = [logic.sort("A"), logic.sort("B")];
        let list = |params: &[usize]| params.iter().map(|&sort| sorts[sort]).collect::<Vec<_>>();
        Self {
            sorts,
            vars: VARS.map(|sort| logic.var(sorts[sort])),
            predicates: PREDICATES.map(|params| logic.predicate("p", &list(params))),
            functions: FUNCTIONS.map(|(params, to)| logic.function("f", &list(params), sorts[to])),
            logic,
        }
    }

    /// Formulas whose grounding mentions every cell of every symbol.
    pub fn every_symbol(&self) -> Vec<Prop> {
        let var = |&sort: &usize| TermTree::Var(3 * sort);
        let constant = |&sort: &usize| TermTree::Apply(4 * sort, Vec::new());
        let mut trees = Vec::new();
        for (p, params) in PREDICATES.iter().enumerate() {
            let args = params
                .iter()
                .take(1)
                .map(var)
                .chain(params.iter().skip(1).map(constant));
            trees.push(Tree::Holds(p, args.collect()));
        }
        for (f, (params, sort)) in FUNCTIONS.iter().enumerate() {
            trees.push(Tree::Eq(
                TermTree::Apply(f, params.iter().map(var).collect()),
                var(sort),
            ));
        }
        for (index, sort) in VARS.iter().enumerate() {
            trees.push(Tree::Eq(TermTree::Var(index), constant(sort)));
        }
        trees.iter().map(|tree| self.prop(tree)).collect()
    }

    pub fn term(&self, term: &TermTree) -> Term {
        match term {
            TermTree::Var(var) => self.logic.term(self.vars[*var]),
            TermTree::Apply(f, args) => self.logic.apply(self.functions[*f], &self.terms(args)),
        }
    }

    fn terms(&self, terms: &[TermTree]) -> Vec<Term> {
        terms.iter().map(|term| self.term(term)).collect()
    }

    pub fn prop(&self, tree: &Tree) -> Prop {
        let (logic, prop) = (&self.logic, |tree| self.prop(tree));
        let vars = |vars: &[usize]| vars.iter().map(|&var| self.vars[var]).collect::<Vec<_>>();
        match tree {
            Tree::Const(true) => Prop::TRUE,
            Tree::Const(false) => Prop::FALSE,
            Tree::Holds(p, args) => logic.holds(self.predicates[*p], &self.terms(args)),
            Tree::Eq(left, right) => logic.eq(self.term(left), self.term(right)),
            Tree::Not(inner) => logic.not(prop(inner)),
            Tree::And(parts) => logic.and(parts.iter().map(prop)),
            Tree::Or(parts) => logic.or(parts.iter().map(prop)),
            Tree::Implies(parts) => logic.implies(prop(&parts[0]), prop(&parts[1])),
            Tree::Iff(parts) => logic.iff(prop(&parts[0]), prop(&parts[1])),
            Tree::Ite(parts) => logic.ite(prop(&parts[0]), prop(&parts[1]), prop(&parts[2])),
            Tree::Forall(bound, body) => logic.forall(&vars(bound), prop(body)),
            Tree::Exists(bound, body) => logic.exists(&vars(bound), prop(body)),
            Tree::Call(params, body, args) => logic.call(
                logic.define("d", &vars(params), prop(body)),
                &self.terms(args),
            ),
        }
    }
}

/// A random finite structure, in which each atom's value is a hash of its name.
pub struct Structure {
    pub seed: u64,
    pub sizes: [u32; 2],
}

impl Structure {
    pub fn atom(&self, name: &str) -> bool {
        let mut hasher = DefaultHasher::new();
        (self.seed, name).hash(&mut hasher);
        hasher.finish() & 1 == 1
    }

    /// The entry in a symbol's table: an individual of `sort`, or with no sort 0 or 1.
    pub fn entry(&self, symbol: &str, args: &[u32], sort: Option<usize>) -> u32 {
        let cell = args
            .iter()
            .fold(symbol.to_owned(), |cell, arg| format!("{cell}@{arg}"));
        let Some(sort) = sort else {
            return self.atom(&cell).into();
        };
        (1..self.sizes[sort])
            .rfind(|value| self.atom(&format!("{cell}={value}")))
            .unwrap_or(0)
    }

    /// What the variables are where nothing binds them.
    pub fn constants(&self) -> Env {
        std::array::from_fn(|var| {
            self.entry(
                &format!("{}?{var}", ["a", "b"][VARS[var]]),
                &[],
                Some(VARS[var]),
            )
        })
    }

    pub fn value(&self, term: &TermTree, env: Env) -> u32 {
        match term {
            TermTree::Var(var) => env[*var],
            TermTree::Apply(f, args) => self.entry(
                &format!("f${}", f + 1),
                &self.values(args, env),
                Some(FUNCTIONS[*f].1),
            ),
        }
    }

    fn values(&self, terms: &[TermTree], env: Env) -> Vec<u32> {
        terms.iter().map(|term| self.value(term, env)).collect()
    }

    pub fn holds(&self, tree: &Tree, env: Env) -> bool {
        let holds = |tree| self.holds(tree, env);
        match tree {
            Tree::Const(value) => *value,
            Tree::Holds(p, args) => {
                self.entry(&format!("p${}", p + 1), &self.values(args, env), None) == 1
            }
            Tree::Eq(left, right) => self.value(left, env) == self.value(right, env),
            Tree::Not(inner) => !holds(inner),
            Tree::And(parts) => parts.iter().all(holds),
            Tree::Or(parts) => parts.iter().any(holds),
            Tree::Implies(parts) => !holds(&parts[0]) || holds(&parts[1]),
            Tree::Iff(parts) => holds(&parts[0]) == holds(&parts[1]),
            Tree::Ite(parts) => holds(&parts[if holds(&parts[0]) { 1 } else { 2 }]),
            Tree::Forall(vars, body) => !self.can_be(false, vars, body, env),
            Tree::Exists(vars, body) => self.can_be(true, vars, body, env),
            Tree::Call(params, body, args) => {
                let mut inner = env;
                for (&param, value) in params.iter().zip(self.values(args, env)) {
                    inner[param] = value;
                }
                self.holds(body, inner)
            }
        }
    }

    fn can_be(&self, wanted: bool, vars: &[usize], body: &Tree, mut env: Env) -> bool {
        let Some((&var, rest)) = vars.split_first() else {
            return self.holds(body, env) == wanted;
        };
        (0..self.sizes[VARS[var]]).any(|individual| {
            env[var] = individual;
            self.can_be(wanted, rest, body, env)
        })
    }
}
