//! Replacing variables with terms, and the definitions that put it off.

use std::rc::Rc;

use super::arena::{Arena, Defined, Node, TermNode};
use super::{Definition, Prop, Term, Var};

/// Replacements that are all made at once.
pub(super) type Substitution = Vec<(Var, Term)>;

/// The largest quantifier-free body that is copied into its callers.
const INLINE_LIMIT: u32 = 10;

impl Arena {
    pub fn define(&mut self, name: &str, declared: &[Var], body: Prop) -> Definition {
        let declared: Rc<[Var]> = declared.into();
        let key = (declared.clone(), body);
        if let Some(&known) = self.definition_ids.get(&key) {
            return known;
        }
        let definition = Definition::at(self.definitions.len());
        let name = self.unique_name(name);
        let params = self.prop(body).free.clone();
        self.definitions.push(Defined {
            name,
            params,
            declared,
            body,
        });
        self.definition_ids.insert(key, definition);
        definition
    }

    pub fn call(&mut self, definition: Definition, args: &[Term]) -> Prop {
        let Defined {
            params,
            declared,
            body,
            ..
        } = &self.definitions[definition.index()];
        debug_assert!(self.have_sorts(args, declared.iter().map(|var| self.vars[var.index()])));
        let given: Substitution = declared.iter().copied().zip(args.iter().copied()).collect();
        let (params, body) = (params.clone(), *body);
        if self.prop(body).weight <= INLINE_LIMIT && !self.prop(body).quantified {
            return self.substitute(body, &given);
        }
        // Captured variables become arguments, where quantifiers and substitutions can see them.
        let args = (params.iter())
            .map(|&param| {
                lookup(&given, param).unwrap_or_else(|| self.intern_term(TermNode::Var(param)))
            })
            .collect();
        self.intern(Node::Call(definition, args))
    }

    pub fn substitute(&mut self, prop: Prop, replacements: &[(Var, Term)]) -> Prop {
        let relevant: Substitution = (self.prop(prop).free.iter())
            .filter_map(|&var| Some((var, lookup(replacements, var)?)))
            .filter(|&(var, term)| self.term(term).node != TermNode::Var(var))
            .collect();
        if relevant.is_empty() {
            return prop;
        }
        let key = (prop.positive(), relevant);
        let result = match self.substituted.get(&key) {
            Some(&known) => known,
            None => {
                let result = self.rebuild(key.0, &key.1);
                self.substituted.insert(key, result);
                result
            }
        };
        result.negated_if(prop.is_negated())
    }

    /// `replacements` holds only variables that are free in `prop`, so none is shadowed here.
    fn rebuild(&mut self, prop: Prop, replacements: &[(Var, Term)]) -> Prop {
        match self.prop(prop).node.clone() {
            Node::True => prop,
            Node::Holds(predicate, args) => {
                let args = self.substitute_terms(&args, replacements);
                self.intern(Node::Holds(predicate, args))
            }
            Node::Call(definition, args) => {
                let args = self.substitute_terms(&args, replacements);
                self.intern(Node::Call(definition, args))
            }
            Node::Eq(left, right) => {
                let sides = self.substitute_terms(&[left, right], replacements);
                self.equal(sides[0], sides[1])
            }
            Node::And(parts) => {
                let parts: Vec<Prop> = parts
                    .iter()
                    .map(|&part| self.substitute(part, replacements))
                    .collect();
                self.and(&parts)
            }
            Node::Iff(left, right) => {
                let left = self.substitute(left, replacements);
                let right = self.substitute(right, replacements);
                self.iff(left, right)
            }
            Node::Exists(bound, body) => {
                let (mut bound, mut inner) = (bound.to_vec(), replacements.to_vec());
                for var in &mut bound {
                    let captures = |&(_, term): &(Var, Term)| self.term(term).free.contains(var);
                    if replacements.iter().any(captures) {
                        let renamed = self.fresh_var(self.vars[var.index()]);
                        inner.push((*var, self.intern_term(TermNode::Var(renamed))));
                        *var = renamed;
                    }
                }
                let body = self.substitute(body, &inner);
                self.exists(&bound, body)
            }
        }
    }

    fn substitute_terms(&mut self, terms: &[Term], replacements: &[(Var, Term)]) -> Rc<[Term]> {
        let substitute = |&term: &Term| match self.term(term).node.clone() {
            TermNode::Var(var) => lookup(replacements, var).unwrap_or(term),
            TermNode::Apply(function, args) => {
                let free = &self.term(term).free;
                if !replacements.iter().any(|(var, _)| free.contains(var)) {
                    return term;
                }
                let args = self.substitute_terms(&args, replacements);
                self.intern_term(TermNode::Apply(function, args))
            }
        };
        terms.iter().map(substitute).collect()
    }
}

fn lookup(replacements: &[(Var, Term)], var: Var) -> Option<Term> {
    replacements
        .iter()
        .find(|&&(replaced, _)| replaced == var)
        .map(|&(_, term)| term)
}
