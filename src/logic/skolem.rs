//! Naming the witnesses of existential quantifiers.
//!
//! Z3 expands macros before it does so itself, and so gives each copy of a formula a witness of
//! its own. Here the copies share one, which leaves it fewer terms to instantiate with.

use rustc_hash::FxHashMap;

use super::arena::{Arena, Node, Signature, TermNode};
use super::{Function, Prop, Term, Var};

impl Arena {
    /// Formulas with no existential quantifier, that have a model just if `assertions` do.
    pub fn name_witnesses(&mut self, assertions: &[Prop]) -> Vec<Prop> {
        let mut rewriter = Rewriter {
            arena: self,
            done: FxHashMap::default(),
        };
        assertions.iter().map(|&a| rewriter.prop(a)).collect()
    }
}

struct Rewriter<'a> {
    arena: &'a mut Arena,
    done: FxHashMap<Prop, Prop>,
}

impl Rewriter<'_> {
    fn prop(&mut self, prop: Prop) -> Prop {
        if let Some(&known) = self.done.get(&prop) {
            return known;
        }
        let result = self.rebuild(prop);
        self.done.insert(prop, result);
        result
    }

    fn rebuild(&mut self, prop: Prop) -> Prop {
        let negated = prop.is_negated();
        match self.arena.prop(prop).node.clone() {
            Node::True | Node::Holds(..) | Node::Eq(..) => prop,
            Node::And(parts) => {
                let parts: Vec<_> = (parts.iter())
                    .map(|part| self.prop(part.negated_if(negated)))
                    .collect();
                match negated {
                    true => self.arena.or(&parts),
                    false => self.arena.and(&parts),
                }
            }
            Node::Iff(left, right) => {
                let right = right.negated_if(negated);
                let sides = [left, right.negated(), left.negated(), right];
                let rewritten = sides.map(|side| self.prop(side));
                if rewritten == sides {
                    return prop;
                }
                let halves = [&rewritten[..2], &rewritten[2..]].map(|half| self.arena.or(half));
                self.arena.and(&halves)
            }
            Node::Call(definition, args) => {
                let defined = &self.arena.definitions[definition.index()];
                let (params, body) = (defined.params.clone(), defined.body.negated_if(negated));
                let rewritten = self.prop(body);
                if rewritten == body {
                    return prop;
                }
                let definition = self.arena.define("side", &params, rewritten);
                self.arena.call(definition, &args)
            }
            Node::Exists(vars, body) if negated => {
                let holds = self.prop(body.negated());
                self.arena.exists(&vars, holds.negated()).negated()
            }
            Node::Exists(vars, body) => {
                let context = self.arena.prop(prop).free.clone();
                let witnesses: Vec<_> = (vars.iter())
                    .map(|&var| (var, self.witness(var, &context)))
                    .collect();
                let body = self.prop(body);
                self.arena.substitute(body, &witnesses)
            }
        }
    }

    fn witness(&mut self, var: Var, context: &[Var]) -> Term {
        let arena = &mut *self.arena;
        let signature = Signature {
            name: arena.unique_name("witness"),
            params: context.iter().map(|var| arena.vars[var.index()]).collect(),
        };
        arena.functions.push((signature, arena.vars[var.index()]));
        let function = Function::at(arena.functions.len() - 1);
        let args = context.iter().map(|&v| arena.intern_term(TermNode::Var(v)));
        let node = TermNode::Apply(function, args.collect());
        arena.intern_term(node)
    }
}
