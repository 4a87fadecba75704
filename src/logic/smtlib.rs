//! Formulas as SMT-LIB text, of a length linear in their graph.

use std::collections::{BTreeMap, BTreeSet};

use super::arena::{Arena, Node, Signature, TermNode};
use super::{Definition, Function, Predicate, Prop, Sort, Term, Var};

/// Declarations and assertions, with no `check-sat`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script {
    pub text: String,
    /// How many `assert` commands the text holds.
    pub assertions: usize,
}

/// How definitions reach the solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    /// As macros, which it expands.
    Inlined,
    /// Those with a quantifier in their own body, as predicates with a defining axiom.
    Named,
}

/// The largest formula or term that is written out again at each use.
const REPEAT_LIMIT: u32 = 8;
/// A formula that would expand to more quantifiers than this is never a macro. Z3 pulls each copy
/// of a nested quantifier out, and can't be interrupted while it does.
const MOST_QUANTIFIERS: u32 = 64;
/// Z3 adds this to the age of the terms that an instance brings. It puts off instances older than
/// 10, and drops those older than 20.
const TRIGGERED_WEIGHT: u32 = 5;

pub(super) fn script(arena: &Arena, assertions: &[Prop], style: Style) -> Script {
    let reached = Reached::from(arena, assertions);
    let mut writer = Writer {
        arena,
        reached: &reached,
        text: String::new(),
        assertions: 0,
        quantifiers: BTreeMap::new(),
    };
    writer.declarations();
    writer.definitions(style);
    for &assertion in assertions {
        writer.push("(assert ");
        writer.prop(assertion);
        writer.push(")\n");
        writer.assertions += 1;
    }
    Script {
        text: writer.text,
        assertions: writer.assertions,
    }
}

/// All that some assertions depend on.
#[derive(Default)]
struct Reached {
    sorts: BTreeSet<Sort>,
    constants: BTreeSet<Var>,
    predicates: BTreeSet<Predicate>,
    functions: BTreeSet<Function>,
    terms: BTreeSet<Term>,
    /// How often each node is used.
    uses: BTreeMap<Prop, u32>,
    /// By the node of their body.
    definitions: BTreeMap<Prop, BTreeSet<Definition>>,
}

impl Reached {
    fn from(arena: &Arena, assertions: &[Prop]) -> Self {
        let mut reached = Self::default();
        for &assertion in assertions {
            reached.constants.extend(arena.prop(assertion).free.iter());
        }
        let (mut props, mut terms) = (assertions.to_vec(), Vec::new());
        while let Some(prop) = props.pop() {
            let uses = reached.uses.entry(prop.positive()).or_default();
            *uses += 1;
            if *uses > 1 {
                continue;
            }
            match &arena.prop(prop).node {
                Node::Holds(predicate, args) => {
                    reached.predicates.insert(*predicate);
                    terms.extend_from_slice(args);
                }
                Node::Eq(left, right) => terms.extend([*left, *right]),
                Node::Call(definition, args) => {
                    let body = arena.definitions[definition.index()].body;
                    if reached
                        .definitions
                        .entry(body.positive())
                        .or_default()
                        .insert(*definition)
                    {
                        props.push(body);
                    }
                    terms.extend_from_slice(args);
                }
                other => props.extend(other.parts()),
            }
        }
        while let Some(term) = terms.pop() {
            if reached.terms.insert(term) {
                reached.sorts.insert(arena.term(term).sort);
                if let TermNode::Apply(function, args) = &arena.term(term).node {
                    reached.functions.insert(*function);
                    terms.extend_from_slice(args);
                }
            }
        }
        reached
    }
}

struct Writer<'a> {
    arena: &'a Arena,
    reached: &'a Reached,
    text: String,
    assertions: usize,
    /// How many each node expands to.
    quantifiers: BTreeMap<Prop, u32>,
}

impl Writer<'_> {
    fn declarations(&mut self) {
        let (arena, reached) = (self.arena, self.reached);
        for &sort in &reached.sorts {
            self.push(&format!("(declare-sort {} 0)\n", arena.sorts[sort.index()]));
        }
        for &var in &reached.constants {
            let sort = &arena.sorts[arena.vars[var.index()].index()];
            self.push(&format!("(declare-const {} {sort})\n", arena.var_name(var)));
        }
        for predicate in &reached.predicates {
            self.declare(&arena.predicates[predicate.index()], "Bool");
        }
        for function in &reached.functions {
            let (signature, result) = &arena.functions[function.index()];
            self.declare(signature, &arena.sorts[result.index()]);
        }
    }

    fn declare(&mut self, Signature { name, params }: &Signature, result: &str) {
        let sorts: Vec<&str> = params
            .iter()
            .map(|sort| &*self.arena.sorts[sort.index()])
            .collect();
        self.push(&format!(
            "(declare-fun {name} ({}) {result})\n",
            sorts.join(" ")
        ));
    }

    /// A node is younger than its parts and than the bodies that it calls, so the order of the
    /// handles defines everything before its use.
    fn definitions(&mut self, style: Style) {
        let (arena, reached) = (self.arena, self.reached);
        for &term in &reached.terms {
            if let Some(name) = self.shared_term(term) {
                let data = arena.term(term);
                self.open_macro(&name, &data.free, &arena.sorts[data.sort.index()]);
                self.term_node(term);
                self.push(")\n");
            }
        }
        for &prop in reached.uses.keys() {
            let mut count = self.count_quantifiers(prop, style);
            if let Some(name) = self.shared_prop(prop) {
                let is_named = count > MOST_QUANTIFIERS;
                self.define(&name, &arena.prop(prop).free, is_named, |it| {
                    it.prop_node(prop)
                });
                count = if is_named { 0 } else { count };
            }
            self.quantifiers.insert(prop, count);
            for &definition in reached.definitions.get(&prop).into_iter().flatten() {
                let defined = &arena.definitions[definition.index()];
                let is_named = self.is_named(defined.body, style);
                self.define(&defined.name, &defined.params, is_named, |it| {
                    it.prop(defined.body)
                });
            }
        }
    }

    fn quantifiers_in(&self, prop: Prop) -> u32 {
        self.quantifiers.get(&prop.positive()).copied().unwrap_or(0)
    }

    fn count_quantifiers(&self, prop: Prop, style: Style) -> u32 {
        match &self.arena.prop(prop).node {
            Node::Call(definition, _) => match self.arena.definitions[definition.index()].body {
                body if self.is_named(body, style) => 0,
                body => self.quantifiers_in(body),
            },
            node => {
                let own = u32::from(matches!(node, Node::Exists(..)));
                let parts = node.parts().map(|it| self.quantifiers_in(it));
                parts.fold(own, u32::saturating_add)
            }
        }
    }

    /// Whether the definition with this body gets an axiom.
    fn is_named(&self, body: Prop, style: Style) -> bool {
        style == Style::Named && self.arena.prop(body).quantified
            || self.quantifiers_in(body) > MOST_QUANTIFIERS
    }

    /// As a predicate with a defining axiom, or else as a macro.
    fn define(&mut self, name: &str, params: &[Var], is_named: bool, body: impl FnOnce(&mut Self)) {
        if !is_named {
            self.open_macro(name, params, "Bool");
            body(self);
            return self.push(")\n");
        }
        let sorts = params
            .iter()
            .map(|var| self.arena.vars[var.index()])
            .collect();
        self.declare(
            &Signature {
                name: name.into(),
                params: sorts,
            },
            "Bool",
        );
        self.assertions += 1;
        if params.is_empty() {
            self.push(&format!("(assert (= {name} "));
            body(self);
            return self.push("))\n");
        }
        let (binders, head) = (self.binders(params), self.applied_to_vars(name, params));
        self.push(&format!("(assert (forall {binders} (! (= {head} "));
        body(self);
        self.push(&format!(") :pattern ({head}))))\n"));
    }

    fn open_macro(&mut self, name: &str, params: &[Var], result: &str) {
        self.push(&format!(
            "(define-fun {name} {} {result} ",
            self.binders(params)
        ));
    }

    /// A shared node is a macro over its free variables, so it means the same under any binder.
    fn shared_prop(&self, prop: Prop) -> Option<String> {
        let repeated = self
            .reached
            .uses
            .get(&prop.positive())
            .is_some_and(|&uses| uses > 1);
        (repeated && self.arena.prop(prop).weight > REPEAT_LIMIT)
            .then(|| format!("shared%{}", prop.index()))
    }

    fn shared_term(&self, term: Term) -> Option<String> {
        (self.arena.term(term).weight > REPEAT_LIMIT).then(|| format!("term%{}", term.index()))
    }

    fn prop(&mut self, prop: Prop) {
        match self.shared_prop(prop) {
            Some(name) => {
                let call = self.applied_to_vars(&name, &self.arena.prop(prop).free);
                self.signed(prop, |writer| writer.push(&call));
            }
            None => self.prop_node(prop),
        }
    }

    fn prop_node(&mut self, prop: Prop) {
        let (arena, negated) = (self.arena, prop.is_negated());
        match &arena.prop(prop).node {
            Node::True => self.push(if negated { "false" } else { "true" }),
            Node::Holds(predicate, args) => self.signed(prop, |writer| {
                writer.applied(&arena.predicates[predicate.index()].name, args);
            }),
            Node::Call(definition, args) => self.signed(prop, |writer| {
                writer.applied(&arena.definitions[definition.index()].name, args);
            }),
            Node::Eq(left, right) => self.signed(prop, |w| w.applied("=", &[*left, *right])),
            Node::Iff(left, right) => self.signed(prop, |w| w.form("=", [*left, *right])),
            Node::And(parts) => {
                let head = if negated { "or" } else { "and" };
                self.form(head, parts.iter().map(|part| part.negated_if(negated)));
            }
            Node::Exists(vars, body) => {
                let quantifier = if negated { "forall" } else { "exists" };
                let head = format!("{quantifier} {}", self.binders(vars));
                let body = body.negated_if(negated);
                let Some(&trigger) = arena.triggers.get(&prop.positive()) else {
                    return self.form(&head, [body]);
                };
                self.push(&format!("({head} (! "));
                self.prop(body);
                self.push(&format!(" :weight {TRIGGERED_WEIGHT} :pattern ("));
                self.prop_node(trigger);
                self.push(")))");
            }
        }
    }

    fn signed(&mut self, prop: Prop, write: impl FnOnce(&mut Self)) {
        let (open, close) = if prop.is_negated() {
            ("(not ", ")")
        } else {
            ("", "")
        };
        self.push(open);
        write(self);
        self.push(close);
    }

    fn form(&mut self, head: &str, parts: impl IntoIterator<Item = Prop>) {
        self.push("(");
        self.push(head);
        for part in parts {
            self.push(" ");
            self.prop(part);
        }
        self.push(")");
    }

    fn term_node(&mut self, term: Term) {
        let arena = self.arena;
        match &arena.term(term).node {
            TermNode::Var(var) => self.push(&arena.var_name(*var)),
            TermNode::Apply(function, args) => {
                self.applied(&arena.functions[function.index()].0.name, args);
            }
        }
    }

    fn applied(&mut self, name: &str, args: &[Term]) {
        if args.is_empty() {
            return self.push(name);
        }
        self.push("(");
        self.push(name);
        for &arg in args {
            self.push(" ");
            match self.shared_term(arg) {
                Some(name) => self.push(&self.applied_to_vars(&name, &self.arena.term(arg).free)),
                None => self.term_node(arg),
            }
        }
        self.push(")");
    }

    fn applied_to_vars(&self, name: &str, vars: &[Var]) -> String {
        if vars.is_empty() {
            return name.to_owned();
        }
        let args: Vec<String> = vars.iter().map(|&var| self.arena.var_name(var)).collect();
        format!("({name} {})", args.join(" "))
    }

    fn binders(&self, vars: &[Var]) -> String {
        let arena = self.arena;
        let binder = |&var: &Var| {
            format!(
                "({} {})",
                arena.var_name(var),
                arena.sorts[arena.vars[var.index()].index()]
            )
        };
        format!(
            "({})",
            vars.iter().map(binder).collect::<Vec<_>>().join(" ")
        )
    }

    fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }
}
