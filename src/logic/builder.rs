//! The interface through which formulas are built.

use std::cell::{Ref, RefCell};

use super::arena::{Arena, Node, Signature, TermNode};
use super::{Definition, Function, Predicate, Prop, Script, Sort, Style, Term, Var, smtlib};

/// Owns sorts, symbols and formulas. Every method takes `&self`, so that calls can nest.
///
/// Names are only hints, and may hold any text: each declaration makes a new symbol.
#[derive(Default)]
pub struct Logic(RefCell<Arena>);

impl Logic {
    /// One that simplifies less and shares more: it copies no conjunction of over so many parts into another.
    pub fn flattening(parts: usize) -> Self {
        let logic = Self::default();
        logic.0.borrow_mut().most_flattened = parts;
        logic
    }

    pub fn sort(&self, name: &str) -> Sort {
        let mut arena = self.0.borrow_mut();
        let name = arena.unique_name(name);
        arena.sorts.push(name);
        Sort::at(arena.sorts.len() - 1)
    }

    /// How many formulas have been built.
    pub fn size(&self) -> usize {
        self.arena().props.len()
    }

    /// A fresh variable.
    pub fn var(&self, sort: Sort) -> Var {
        self.0.borrow_mut().fresh_var(sort)
    }

    pub fn term(&self, var: Var) -> Term {
        self.0.borrow_mut().intern_term(TermNode::Var(var))
    }

    pub fn sort_of(&self, term: Term) -> Sort {
        self.arena().term(term).sort
    }

    pub fn predicate(&self, name: &str, params: &[Sort]) -> Predicate {
        let signature = self.signature(name, params);
        let predicates = &mut self.0.borrow_mut().predicates;
        predicates.push(signature);
        Predicate::at(predicates.len() - 1)
    }

    /// As a script spells it.
    pub fn name_of(&self, predicate: Predicate) -> String {
        self.arena().predicates[predicate.index()].name.clone()
    }

    pub fn function(&self, name: &str, params: &[Sort], result: Sort) -> Function {
        let signature = self.signature(name, params);
        let functions = &mut self.0.borrow_mut().functions;
        functions.push((signature, result));
        Function::at(functions.len() - 1)
    }

    pub fn holds(&self, predicate: Predicate, args: &[Term]) -> Prop {
        let mut arena = self.0.borrow_mut();
        let Signature { name, params } = &arena.predicates[predicate.index()];
        debug_assert!(arena.have_sorts(args, params.iter().copied()), "{name}");
        arena.intern(Node::Holds(predicate, args.into()))
    }

    pub fn apply(&self, function: Function, args: &[Term]) -> Term {
        let mut arena = self.0.borrow_mut();
        let Signature { name, params } = &arena.functions[function.index()].0;
        debug_assert!(arena.have_sorts(args, params.iter().copied()), "{name}");
        arena.intern_term(TermNode::Apply(function, args.into()))
    }

    /// Individuals of different sorts are never equal.
    pub fn eq(&self, left: Term, right: Term) -> Prop {
        self.0.borrow_mut().equal(left, right)
    }

    pub fn not(&self, prop: Prop) -> Prop {
        prop.negated()
    }

    pub fn and(&self, props: impl IntoIterator<Item = Prop>) -> Prop {
        // The iterator may build formulas itself, so it runs before the arena is borrowed.
        let props: Vec<Prop> = props.into_iter().collect();
        self.0.borrow_mut().and(&props)
    }

    pub fn or(&self, props: impl IntoIterator<Item = Prop>) -> Prop {
        self.and(props.into_iter().map(Prop::negated)).negated()
    }

    /// The parts of a conjunction, oldest first; any other formula is its own only part.
    pub fn conjuncts(&self, prop: Prop) -> Vec<Prop> {
        self.0.borrow().conjuncts(prop)
    }

    pub fn disjuncts(&self, prop: Prop) -> Option<Vec<Prop>> {
        self.0.borrow().disjuncts(prop)
    }

    pub fn implies(&self, premise: Prop, conclusion: Prop) -> Prop {
        self.or([premise.negated(), conclusion])
    }

    pub fn iff(&self, left: Prop, right: Prop) -> Prop {
        self.0.borrow_mut().iff(left, right)
    }

    pub fn ite(&self, condition: Prop, then: Prop, otherwise: Prop) -> Prop {
        self.0.borrow_mut().ite(condition, then, otherwise)
    }

    pub fn forall(&self, vars: &[Var], body: Prop) -> Prop {
        self.exists(vars, body.negated()).negated()
    }

    pub fn exists(&self, vars: &[Var], body: Prop) -> Prop {
        self.0.borrow_mut().exists(vars, body)
    }

    /// `forall vars. trigger implies conclusion`, for an axiom whose instances bring new terms.
    /// The solver is told to use it only where it has met the trigger, and only a few levels deep.
    pub fn whenever(&self, vars: &[Var], trigger: Prop, conclusion: Prop) -> Prop {
        let counterexample = self.and([trigger, conclusion.negated()]);
        let mut arena = self.0.borrow_mut();
        let is_pattern = matches!(arena.prop(trigger).node, Node::Holds(..))
            && !trigger.is_negated()
            && (vars.iter()).all(|var| arena.prop(trigger).free.contains(var));
        if vars.is_empty() || counterexample == Prop::FALSE || !is_pattern {
            return arena.exists(vars, counterexample).negated();
        }
        let fails = arena.intern(Node::Exists(vars.into(), counterexample));
        arena.triggers.insert(fails, trigger);
        fails.negated()
    }

    /// Whether `body` holds for at least `count` different tuples of values of `vars`.
    pub fn at_least(&self, count: usize, vars: &[Var], body: Prop) -> Prop {
        self.0.borrow_mut().at_least(count, vars, body)
    }

    /// The body's other free variables stay free in each call, so a quantifier round the call
    /// binds them.
    pub fn define(&self, name: &str, params: &[Var], body: Prop) -> Definition {
        self.0.borrow_mut().define(name, params, body)
    }

    /// The definition's body, with `args` for its parameters. Only a tiny body is copied.
    pub fn call(&self, definition: Definition, args: &[Term]) -> Prop {
        self.0.borrow_mut().call(definition, args)
    }

    /// The variables of a formula that none of its quantifiers binds.
    pub fn free_variables(&self, prop: Prop) -> Vec<Var> {
        self.arena().prop(prop).free.to_vec()
    }

    /// Formulas with no existential quantifier, that have a model just if `assertions` do.
    pub fn name_witnesses(&self, assertions: &[Prop]) -> Vec<Prop> {
        self.0.borrow_mut().name_witnesses(assertions)
    }

    /// Asserts the formulas, declaring only what they reach. Free variables become constants.
    pub fn smtlib(&self, assertions: &[Prop], style: Style) -> Script {
        smtlib::script(&self.arena(), assertions, style)
    }

    pub(super) fn arena(&self) -> Ref<'_, Arena> {
        self.0.borrow()
    }

    fn signature(&self, name: &str, params: &[Sort]) -> Signature {
        Signature {
            name: self.0.borrow_mut().unique_name(name),
            params: params.to_vec(),
        }
    }
}
