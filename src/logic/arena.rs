//! The storage behind the handles. Equal nodes are stored once, after their parts.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::counting::Tally;
use super::substitute::Substitution;
use super::{Definition, Function, Predicate, Prop, Sort, Term, Var};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum TermNode {
    Var(Var),
    Apply(Function, Rc<[Term]>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Node {
    True,
    Holds(Predicate, Rc<[Term]>),
    Eq(Term, Term),
    /// Two or more parts, sorted.
    And(Rc<[Prop]>),
    Iff(Prop, Prop),
    Exists(Rc<[Var]>, Prop),
    /// One argument for each of [`Defined::params`].
    Call(Definition, Rc<[Term]>),
}

pub(super) struct TermData {
    pub node: TermNode,
    pub sort: Sort,
    /// Sorted.
    pub free: Rc<[Var]>,
    /// Its size when written out as a tree.
    pub weight: u32,
}

pub(super) struct PropData {
    pub node: Node,
    /// Sorted.
    pub free: Rc<[Var]>,
    /// Its size when written out as a tree, with each atom and call as one.
    pub weight: u32,
    /// Whether it holds a quantifier, not looking into calls.
    pub quantified: bool,
}

pub(super) struct Signature {
    pub name: String,
    pub params: Vec<Sort>,
}

pub(super) struct Defined {
    pub name: String,
    /// Exactly the free variables of the body, in their order.
    pub params: Rc<[Var]>,
    /// The parameters that callers pass. The body may ignore some and capture others.
    pub declared: Rc<[Var]>,
    pub body: Prop,
}

pub(super) struct Arena {
    pub sorts: Vec<String>,
    pub vars: Vec<Sort>,
    pub predicates: Vec<Signature>,
    pub functions: Vec<(Signature, Sort)>,
    pub definitions: Vec<Defined>,
    pub terms: Vec<TermData>,
    pub props: Vec<PropData>,
    pub definition_ids: FxHashMap<(Rc<[Var]>, Prop), Definition>,
    pub quantified: FxHashMap<(Vec<Var>, Prop), Prop>,
    pub substituted: FxHashMap<(Prop, Substitution), Prop>,
    pub tallies: FxHashMap<Definition, Tally>,
    /// For some quantifiers, the atom whose instances are the ones worth trying.
    pub triggers: FxHashMap<Prop, Prop>,
    /// A longer conjunction stays one part of those that it is in. Otherwise each of a long action's
    /// path conditions would hold a copy of the last.
    pub most_flattened: usize,
    term_ids: FxHashMap<TermNode, Term>,
    prop_ids: FxHashMap<Node, Prop>,
    name_counts: FxHashMap<String, u32>,
}

impl Default for Arena {
    fn default() -> Self {
        let mut arena = Self {
            sorts: Vec::new(),
            vars: Vec::new(),
            predicates: Vec::new(),
            functions: Vec::new(),
            definitions: Vec::new(),
            terms: Vec::new(),
            props: Vec::new(),
            definition_ids: FxHashMap::default(),
            quantified: FxHashMap::default(),
            substituted: FxHashMap::default(),
            tallies: FxHashMap::default(),
            triggers: FxHashMap::default(),
            most_flattened: 48,
            term_ids: FxHashMap::default(),
            prop_ids: FxHashMap::default(),
            name_counts: FxHashMap::default(),
        };
        // The first node is the one that `Prop::TRUE` and `Prop::FALSE` name.
        arena.intern(Node::True);
        arena
    }
}

const LONGEST_HINT: usize = 60;

impl Arena {
    /// A new SMT-LIB symbol. Its `$` keeps it apart from every word that a solver reserves.
    pub fn unique_name(&mut self, hint: &str) -> String {
        let safe = |c: char| c.is_ascii_alphanumeric() || c == '.';
        let mut stem: String = (hint.chars().take(LONGEST_HINT))
            .map(|c| if safe(c) { c } else { '_' })
            .collect();
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem.insert(0, 'x');
        }
        let count = self.name_counts.entry(stem.clone()).or_default();
        *count += 1;
        format!("{stem}${count}")
    }

    pub fn var_name(&self, var: Var) -> String {
        let sort = &self.sorts[self.vars[var.index()].index()];
        let stem = sort.split('$').next().unwrap_or(sort);
        format!("{}?{}", stem.to_ascii_lowercase(), var.index())
    }

    pub fn fresh_var(&mut self, sort: Sort) -> Var {
        self.vars.push(sort);
        Var::at(self.vars.len() - 1)
    }

    pub fn term(&self, term: Term) -> &TermData {
        &self.terms[term.index()]
    }

    /// The data of a formula's node, whichever its sign.
    pub fn prop(&self, prop: Prop) -> &PropData {
        &self.props[prop.index()]
    }

    pub fn mentions(&self, prop: Prop, var: Var) -> bool {
        self.prop(prop).free.binary_search(&var).is_ok()
    }

    pub fn have_sorts(&self, terms: &[Term], sorts: impl IntoIterator<Item = Sort>) -> bool {
        terms.iter().map(|&term| self.term(term).sort).eq(sorts)
    }

    pub fn intern_term(&mut self, node: TermNode) -> Term {
        if let Some(&term) = self.term_ids.get(&node) {
            return term;
        }
        let (sort, free, weight) = match &node {
            TermNode::Var(var) => (self.vars[var.index()], Rc::from([*var]), 1),
            TermNode::Apply(function, args) => (
                self.functions[function.index()].1,
                self.free_in_terms(args),
                (args.iter().map(|&arg| self.term(arg).weight)).fold(1, u32::saturating_add),
            ),
        };
        let term = Term::at(self.terms.len());
        self.term_ids.insert(node.clone(), term);
        self.terms.push(TermData {
            node,
            sort,
            free,
            weight,
        });
        term
    }

    /// Stores a node as it is, with no simplification.
    pub fn intern(&mut self, node: Node) -> Prop {
        if let Some(&prop) = self.prop_ids.get(&node) {
            return prop;
        }
        let parts = || node.parts().map(|part| self.prop(part));
        let free = match &node {
            Node::Holds(_, args) | Node::Call(_, args) => self.free_in_terms(args),
            Node::Eq(left, right) => self.free_in_terms(&[*left, *right]),
            Node::Exists(bound, body) => (self.prop(*body).free.iter().copied())
                .filter(|var| !bound.contains(var))
                .collect(),
            Node::True | Node::And(_) | Node::Iff(..) => union(parts().map(|part| &*part.free)),
        };
        let weight = parts().map(|part| part.weight).fold(1, u32::saturating_add);
        let quantified = matches!(node, Node::Exists(..)) || parts().any(|part| part.quantified);
        let prop = Prop::at(self.props.len());
        self.prop_ids.insert(node.clone(), prop);
        self.props.push(PropData {
            node,
            free,
            weight,
            quantified,
        });
        prop
    }

    fn free_in_terms(&self, terms: &[Term]) -> Rc<[Var]> {
        union(terms.iter().map(|&term| &*self.term(term).free))
    }
}

impl Node {
    /// Its direct subformulas.
    pub fn parts(&self) -> impl Iterator<Item = Prop> + '_ {
        let (many, few): (&[Prop], _) = match self {
            Self::And(parts) => (parts, [None, None]),
            Self::Iff(left, right) => (&[], [Some(*left), Some(*right)]),
            Self::Exists(_, body) => (&[], [Some(*body), None]),
            Self::True | Self::Holds(..) | Self::Eq(..) | Self::Call(..) => (&[], [None, None]),
        };
        many.iter().copied().chain(few.into_iter().flatten())
    }
}

fn union<'a>(sets: impl Iterator<Item = &'a [Var]>) -> Rc<[Var]> {
    let mut all: Vec<Var> = sets.flatten().copied().collect();
    all.sort_unstable();
    all.dedup();
    all.into()
}
