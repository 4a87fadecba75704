//! What a proof may assume about reachability.
//!
//! No first-order formula defines it. Each axiom here is true of the real closure of every finite
//! graph, cyclic or not, so a missing one can lose a proof but none can make a false one.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Encoder;
use super::closure::{Closure, Pairs};
use super::reference::{Origin, Ref};
use super::store::Snapshot;
use crate::logic::{Prop, TooLarge, Var};
use crate::model::{Relation, Step};

/// How much is said about closures. Each level includes those before it, and is harder on Z3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Universal axioms only.
    Basic,
    /// Also where a path of one graph leaves another.
    Detours,
    /// Also how a single path is made up.
    Full,
}

/// A claim about the free variables of its two parts.
struct Axiom {
    /// The path that it is about, if its instances name further nodes.
    trigger: Prop,
    claim: Prop,
}

impl From<Prop> for Axiom {
    fn from(claim: Prop) -> Self {
        let trigger = Prop::TRUE;
        Self { trigger, claim }
    }
}

impl Encoder<'_> {
    /// The levels that are worth trying for the formulas built so far, weakest first.
    pub fn details(&self) -> &'static [Detail] {
        let closures = self.closures.borrow();
        match (closures.len(), relatives(&closures).next()) {
            (0, _) => &[Detail::Full],
            (_, None) => &[Detail::Basic, Detail::Full],
            _ => &[Detail::Basic, Detail::Detours, Detail::Full],
        }
    }

    /// The axioms to assert along with `assertions`.
    pub fn closure_axioms(
        &self,
        assertions: &[Prop],
        detail: Detail,
    ) -> Result<Vec<Prop>, TooLarge> {
        let closures = self.closures.borrow().clone();
        let mut axioms: Vec<Axiom> = Vec::new();
        for closure in &closures {
            axioms.extend(
                self.contains_edges_and_is_transitive(closure)
                    .map(Axiom::from),
            );
            axioms.extend(self.ends_are_live(closure).map(Axiom::from));
            if detail == Detail::Full {
                axioms.extend(self.unfolds(closure));
                axioms.push(self.is_linear(closure).into());
                axioms.extend(self.fields_pass_along(closure).into_iter().map(Axiom::from));
                axioms.extend(self.paths_end(closure));
            }
        }
        for (a, b) in relatives(&closures) {
            axioms.push(self.is_least(a, b).into());
            if detail >= Detail::Detours {
                axioms.extend(self.leaves(a, b));
            }
        }
        // A variable that the assertions leave free is a constant. The others stand for the
        // iterations of a loop, and the axioms hold for each.
        let logic = self.logic;
        let free = assertions.iter().flat_map(|&a| logic.free_variables(a));
        let constants: BTreeSet<Var> = free.collect();
        axioms.retain(|axiom| axiom.claim != Prop::TRUE);
        let closed = axioms.into_iter().map(|Axiom { trigger, claim }| {
            let mut vars = logic.free_variables(logic.implies(trigger, claim));
            vars.retain(|var| !constants.contains(var));
            self.finished(logic.whenever(&vars, trigger, claim))
        });
        let closed = closed.collect::<Result<_, _>>()?;
        self.finished(Prop::TRUE).map(|_| closed)
    }

    fn contains_edges_and_is_transitive(&self, closure: &Closure) -> [Prop; 2] {
        let Closure { edges, paths, .. } = closure;
        let transitive = self.every_pair(paths, |x, y| {
            self.every_node(&closure.graph.nodes, |z| {
                (self.logic).implies(paths.holds(self, y, z), paths.holds(self, x, z))
            })
        });
        [self.is_within(edges, paths), transitive]
    }

    fn ends_are_live(&self, closure: &Closure) -> Option<Prop> {
        let store = closure.stores.borrow().first()?.clone();
        Some(self.every_pair(&closure.paths, |x, y| {
            self.logic.and([x, y].map(|end| self.live(&store, end)))
        }))
    }

    /// If every edge of `a` is a path of `b`, so is every path.
    fn is_least(&self, a: &Closure, b: &Closure) -> Prop {
        let [edges, paths] = [&a.edges, &a.paths].map(|pairs| self.is_within(pairs, &b.paths));
        self.logic.implies(edges, paths)
    }

    /// A path has a first edge, and a last.
    fn unfolds(&self, closure: &Closure) -> impl Iterator<Item = Axiom> {
        let Closure { edges, graph, .. } = closure;
        let first = self.of_each_path(closure, |x, y| {
            self.some_node(&graph.nodes, |next| {
                (self.logic).and([edges.holds(self, x, next), self.leads(closure, next, y)])
            })
        });
        let last = self.of_each_path(closure, |x, y| {
            self.some_node(&graph.nodes, |previous| {
                let edge = edges.holds(self, previous, y);
                self.logic.and([self.leads(closure, x, previous), edge])
            })
        });
        first.into_iter().chain(last)
    }

    /// A path of `a` whose ends `b` doesn't join has a first edge that is no path of `b`, and a
    /// last. Before the first and after the last, both graphs join the nodes.
    fn leaves(&self, a: &Closure, b: &Closure) -> impl Iterator<Item = Axiom> {
        let logic = self.logic;
        [true, false].into_iter().flat_map(move |is_first| {
            self.of_each_path(a, |x, y| {
                let has_such_an_edge = self.some_pair(&a.edges, |from, to| {
                    let shared = match is_first {
                        true => self.leads(b, x, from),
                        false => self.leads(b, to, y),
                    };
                    let is_foreign = logic.not(b.paths.holds(self, from, to));
                    let [before, after] = [self.leads(a, x, from), self.leads(a, to, y)];
                    logic.and([is_foreign, shared, before, after])
                });
                logic.or([b.paths.holds(self, x, y), has_such_an_edge])
            })
        })
    }

    /// Where no node has two edges, all that a node reaches lies on one path, and a cycle has no
    /// way out. That is a condition even for a single field, since a coexecution can hold two writes.
    fn is_linear(&self, closure: &Closure) -> Prop {
        let Closure { edges, paths, .. } = closure;
        let (logic, nodes) = (self.logic, &closure.graph.nodes);
        let is_single = |step: &Step| matches!(*step, Step::Forward(f) if self.is_single(f));
        if !closure.graph.steps.iter().all(is_single) {
            return Prop::TRUE;
        }
        let is_function = self.every_pair(edges, |x, y| {
            self.every_node(nodes, |z| {
                logic.implies(edges.holds(self, x, z), self.same(y, z))
            })
        });
        let is_ordered = self.every_pair(paths, |x, y| {
            self.every_node(nodes, |z| {
                let in_line = logic.or([self.leads(closure, y, z), paths.holds(self, z, y)]);
                logic.implies(paths.holds(self, x, z), in_line)
            })
        });
        let cycles_are_closed = self.every_pair(paths, |x, y| {
            logic.implies(paths.holds(self, x, x), paths.holds(self, y, x))
        });
        logic.implies(is_function, logic.and([is_ordered, cycles_are_closed]))
    }

    /// Induction: if holding some value passes along every edge, it passes along every path.
    fn fields_pass_along(&self, closure: &Closure) -> Vec<Prop> {
        let (logic, graph) = (self.logic, &closure.graph);
        let entities = graph.nodes.iter().filter_map(Origin::entity);
        let mut fields: BTreeSet<_> = entities
            .flat_map(|entity| self.model.entities[entity].fields.iter().copied())
            .collect();
        let mentioned = self.mentioned();
        fields.retain(|&field| {
            mentioned.contains(&Relation::Field(field))
                && !graph.steps.contains(&Step::Forward(field))
        });
        let stores = closure.stores.borrow().clone();
        let (mut axioms, mut seen) = (Vec::new(), Vec::<Snapshot>::new());
        for (field, store) in fields
            .iter()
            .flat_map(|&f| stores.iter().map(move |s| (f, s)))
        {
            let snapshot = store.snapshot(Relation::Field(field));
            if seen.contains(&snapshot) {
                continue;
            }
            seen.push(snapshot);
            let values = self.origins(store, &self.model.fields[field].ty.kind);
            axioms.extend([true, false].map(|is_forward| {
                self.every_node(&values, |value| {
                    let has = |node: &Ref| match self.has_field(node, field) {
                        true => self.linked(store, field, node, value),
                        false => Prop::FALSE,
                    };
                    let passes = |x: &Ref, y: &Ref| match is_forward {
                        true => logic.implies(has(x), has(y)),
                        false => logic.implies(has(y), has(x)),
                    };
                    let along = |pairs| self.every_pair(pairs, passes);
                    logic.implies(along(&closure.edges), along(&closure.paths))
                })
            }));
        }
        axioms
    }

    /// Finiteness: going either way, a path leads on to a node from which all paths lead back.
    fn paths_end(&self, closure: &Closure) -> impl Iterator<Item = Axiom> {
        let (logic, nodes) = (self.logic, &closure.graph.nodes);
        [true, false].into_iter().flat_map(move |is_forward| {
            let path = |x: &Ref, y: &Ref| match is_forward {
                true => closure.paths.holds(self, x, y),
                false => closure.paths.holds(self, y, x),
            };
            self.of_each_path(closure, |x, y| {
                self.some_node(nodes, |end| {
                    let is_final =
                        self.every_node(nodes, |z| logic.implies(path(end, z), path(z, end)));
                    logic.and([path(if is_forward { x } else { y }, end), is_final])
                })
            })
        })
    }

    fn of_each_path(&self, closure: &Closure, claim: impl Fn(&Ref, &Ref) -> Prop) -> Vec<Axiom> {
        let axioms = closure.paths.shapes().map(|shape| {
            let (_, ends) = self.arbitrary_tuple(shape);
            Axiom {
                trigger: closure.paths.holds(self, &ends[0], &ends[1]),
                claim: claim(&ends[0], &ends[1]),
            }
        });
        axioms.collect()
    }

    /// Zero or more edges.
    fn leads(&self, closure: &Closure, from: &Ref, to: &Ref) -> Prop {
        let path = closure.paths.holds(self, from, to);
        self.logic.or([self.same(from, to), path])
    }

    fn is_within(&self, small: &Pairs, large: &Pairs) -> Prop {
        self.every_pair(small, |x, y| large.holds(self, x, y))
    }

    fn some_pair(&self, pairs: &Pairs, holds: impl Fn(&Ref, &Ref) -> Prop) -> Prop {
        let logic = self.logic;
        logic.or(pairs.shapes().map(|shape| {
            let (vars, ends) = self.arbitrary_tuple(shape);
            match pairs.holds(self, &ends[0], &ends[1]) {
                Prop::FALSE => Prop::FALSE,
                joined => logic.exists(&vars, logic.and([joined, holds(&ends[0], &ends[1])])),
            }
        }))
    }

    fn every_pair(&self, pairs: &Pairs, holds: impl Fn(&Ref, &Ref) -> Prop) -> Prop {
        let logic = self.logic;
        logic.not(self.some_pair(pairs, |x, y| logic.not(holds(x, y))))
    }

    fn every_node(&self, origins: &[Origin], holds: impl Fn(&Ref) -> Prop) -> Prop {
        let logic = self.logic;
        logic.not(self.some_node(origins, |node| logic.not(holds(node))))
    }
}

/// The ordered pairs of different closures that share a step.
fn relatives(closures: &[Rc<Closure>]) -> impl Iterator<Item = (&Rc<Closure>, &Rc<Closure>)> {
    let pairs = (closures.iter()).flat_map(|a| closures.iter().map(move |b| (a, b)));
    pairs.filter(|(a, b)| {
        !Rc::ptr_eq(a, b) && (a.graph.steps.iter()).any(|step| b.graph.steps.contains(step))
    })
}
