//! Reachability along links: exact over finite sorts, and a symbol with axioms in a proof.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Encoder;
use super::reference::{Origin, Ref, args_of};
use super::sets::Set;
use super::store::{Snapshot, Store};
use crate::logic::{Definition, Prop, Var};
use crate::model::{Relation, Step};

type Pair = [Origin; 2];

/// A binary relation, with a formula for each pair of origins that it can hold.
#[derive(Clone, Default)]
pub(super) struct Pairs(BTreeMap<Pair, Definition>);

impl Pairs {
    pub fn holds(&self, encoder: &Encoder, from: &Ref, to: &Ref) -> Prop {
        match self.0.get(&[from.origin.clone(), to.origin.clone()]) {
            Some(&definition) if !encoder.exhausted() => {
                let args = [from.args.as_slice(), &to.args].concat();
                encoder.logic.call(definition, &args)
            }
            _ => Prop::FALSE,
        }
    }

    pub fn shapes(&self) -> impl Iterator<Item = &Pair> {
        self.0.keys()
    }

    /// The pairs of origins that one or more steps can join.
    fn joined_shapes(&self) -> BTreeSet<Pair> {
        let mut joined = BTreeSet::new();
        let mut pending: Vec<Pair> = self.shapes().cloned().collect();
        while let Some(pair) = pending.pop() {
            if joined.insert(pair.clone()) {
                let onward = self.shapes().filter(|[from, _]| *from == pair[1]);
                pending.extend(onward.map(|[_, to]| [pair[0].clone(), to.clone()]));
            }
        }
        joined
    }
}

/// All that the edges of a graph depend on.
#[derive(PartialEq)]
pub(super) struct Graph {
    pub steps: Vec<Step>,
    pub nodes: Vec<Origin>,
    relations: Vec<Snapshot>,
}

pub(super) struct Closure {
    pub graph: Graph,
    pub edges: Pairs,
    /// One or more edges.
    pub paths: Pairs,
    /// The stores in which it has been read. They differ in other relations.
    pub stores: RefCell<Vec<Store>>,
}

impl Encoder<'_> {
    /// What one or more `steps` lead to from the members of `from`.
    pub(super) fn reachable(&self, store: &Store, from: &Set, steps: &[Step]) -> Set {
        // `^children` is `^parent` read backwards, so the two share one relation.
        let reversed = steps.iter().map(|step| match *step {
            Step::Backward(field) => Some(Step::Forward(field)),
            Step::Forward(_) => None,
        });
        let reversed: Option<Vec<Step>> = reversed.collect();
        let closure = self.closure(store, reversed.as_deref().unwrap_or(steps));
        self.comprehension(&closure.graph.nodes, |end| {
            self.exists(from, |start| match reversed {
                Some(_) => closure.paths.holds(self, end, start),
                None => closure.paths.holds(self, start, end),
            })
        })
    }

    pub(super) fn closure(&self, store: &Store, steps: &[Step]) -> Rc<Closure> {
        let graph = self.graph(store, steps);
        let known = (self.closures.borrow().iter())
            .find(|closure| closure.graph == graph)
            .cloned();
        let closure = known.unwrap_or_else(|| {
            let edges = self.edges(store, &graph);
            let paths = match self.search {
                Some(_) => self.exact_paths(&graph.nodes, &edges),
                None => self.uninterpreted_paths(&edges),
            };
            let closure = Rc::new(Closure {
                graph,
                edges,
                paths,
                stores: RefCell::default(),
            });
            self.closures.borrow_mut().push(Rc::clone(&closure));
            closure
        });
        let mut stores = closure.stores.borrow_mut();
        if stores.iter().all(|seen| !seen.differing(store).is_empty()) {
            stores.push(store.clone());
        }
        drop(stores);
        closure
    }

    fn graph(&self, store: &Store, steps: &[Step]) -> Graph {
        let steps = BTreeSet::from_iter(steps.iter().copied());
        let (mut nodes, mut relations) = (BTreeSet::new(), BTreeSet::new());
        for &(Step::Forward(field) | Step::Backward(field)) in &steps {
            nodes.extend(self.owners(store, field));
            nodes.extend(self.origins(store, &self.model.fields[field].ty.kind));
            relations.insert(Relation::Field(field));
        }
        relations.extend(nodes.iter().filter_map(Origin::entity).map(Relation::Live));
        Graph {
            steps: steps.into_iter().collect(),
            nodes: nodes.into_iter().collect(),
            relations: relations.into_iter().map(|r| store.snapshot(r)).collect(),
        }
    }

    fn edges(&self, store: &Store, graph: &Graph) -> Pairs {
        let nodes = &graph.nodes;
        let shapes = (nodes.iter()).flat_map(|a| nodes.iter().map(|b| [a.clone(), b.clone()]));
        self.pairs("edge", shapes, |from, to| {
            self.logic.or(graph.steps.iter().map(|&step| {
                let (field, owner, target) = match step {
                    Step::Forward(field) => (field, from, to),
                    Step::Backward(field) => (field, to, from),
                };
                let targets = self.origins(store, &self.model.fields[field].ty.kind);
                match self.has_field(owner, field) && targets.contains(&target.origin) {
                    true => self.linked(store, field, owner, target),
                    false => Prop::FALSE,
                }
            }))
        })
    }

    /// Doubles the length of the paths until it is the number of nodes, which is enough.
    fn exact_paths(&self, nodes: &[Origin], edges: &Pairs) -> Pairs {
        let shapes = edges.joined_shapes();
        let population = |origin| {
            let sizes = self
                .sorts(origin)
                .into_iter()
                .map(|sort| self.size_of(sort));
            sizes.map(u64::from).fold(1, u64::saturating_mul)
        };
        // The nodes that a shortest path arrives at are all different.
        let ends: BTreeSet<&Origin> = edges.shapes().map(|[_, to]| to).collect();
        let longest = ends
            .into_iter()
            .map(population)
            .fold(0, u64::saturating_add);
        let (mut paths, mut length) = (edges.clone(), 1_u64);
        while length < longest {
            paths = self.pairs("path", shapes.iter().cloned(), |from, to| {
                let joined = self.some_node(nodes, |via| {
                    let halves = [paths.holds(self, from, via), paths.holds(self, via, to)];
                    self.logic.and(halves)
                });
                self.logic.or([paths.holds(self, from, to), joined])
            });
            length = length.saturating_mul(2);
        }
        paths
    }

    /// Inside a loop each iteration has its own graph, so the symbols take as arguments
    /// whatever variables the edges depend on.
    fn uninterpreted_paths(&self, edges: &Pairs) -> Pairs {
        let logic = self.logic;
        let mut context = BTreeSet::<Var>::new();
        for shape in edges.shapes() {
            let (own, ends) = self.arbitrary_tuple(shape);
            let free = logic.free_variables(edges.holds(self, &ends[0], &ends[1]));
            context.extend(free.into_iter().filter(|var| !own.contains(var)));
        }
        self.pairs("path", edges.joined_shapes(), |from, to| {
            let mut args = args_of(&[from.clone(), to.clone()]);
            args.extend(context.iter().map(|&var| logic.term(var)));
            let sorts: Vec<_> = args.iter().map(|&term| logic.sort_of(term)).collect();
            logic.holds(logic.predicate("reaches", &sorts), &args)
        })
    }

    fn pairs(
        &self,
        name: &str,
        shapes: impl IntoIterator<Item = Pair>,
        holds: impl Fn(&Ref, &Ref) -> Prop,
    ) -> Pairs {
        let defined = shapes.into_iter().filter_map(|shape| {
            let (vars, ends) = self.arbitrary_tuple(&shape);
            let body = holds(&ends[0], &ends[1]);
            (body != Prop::FALSE).then(|| (shape, self.logic.define(name, &vars, body)))
        });
        Pairs(defined.collect())
    }

    /// Whether `holds` does for some member of `origins`, live or not.
    pub(super) fn some_node(&self, origins: &[Origin], holds: impl Fn(&Ref) -> Prop) -> Prop {
        if self.exhausted() {
            return Prop::FALSE;
        }
        self.logic.or(origins.iter().map(|origin| {
            let (vars, node) = self.arbitrary(origin);
            self.logic.exists(&vars, holds(&node))
        }))
    }
}
