//! The simplifications, the text and the limits that callers count on.

use crate::logic::{Grounding, Logic, Prop, Style, TooLarge};

#[test]
fn connectives_simplify() {
    let logic = Logic::default();
    let [p, q, r] = ["p", "q", "r"].map(|name| logic.holds(logic.predicate(name, &[]), &[]));
    let both = logic.and([p, q]);
    assert_eq!(logic.and([q, Prop::TRUE, both, p]), both);
    assert_eq!(logic.or([both, r, logic.not(both)]), Prop::TRUE);
    assert_eq!(logic.and([both, logic.not(both)]), Prop::FALSE);
    assert_eq!(logic.and([p, logic.implies(p, q)]), both);
    assert_eq!(logic.iff(p, logic.not(p)), Prop::FALSE);
    assert_eq!(logic.ite(r, both, p), logic.and([p, logic.implies(r, q)]));
}

#[test]
fn equations_remove_quantifiers() {
    let logic = Logic::default();
    let sort = logic.sort("A");
    let vars = [(); 3].map(|()| logic.var(sort));
    let [x, a, b] = vars.map(|var| logic.term(var));
    let predicate = logic.predicate("p", &[sort]);
    let p = |term| logic.holds(predicate, &[term]);
    let either = logic.or([logic.eq(x, a), logic.eq(x, b)]);
    assert_eq!(logic.exists(&vars[..1], p(a)), p(a));
    assert_eq!(
        logic.exists(&vars[..1], logic.and([logic.eq(x, a), p(x)])),
        p(a)
    );
    assert_eq!(
        logic.forall(&vars[..1], logic.implies(either, p(x))),
        logic.and([p(a), p(b)])
    );
}

#[test]
fn named_definitions_get_an_axiom_with_a_pattern() {
    let logic = Logic::default();
    let sort = logic.sort("Int");
    logic.predicate("unused", &[logic.sort("Unused")]);
    let (x, y) = (logic.var(sort), logic.var(sort));
    let link = logic.predicate("1 |é\n)", &[sort, sort]);
    let body = logic.exists(&[y], logic.holds(link, &[logic.term(x), logic.term(y)]));
    let call = logic.call(logic.define("linked", &[x], body), &[logic.term(y)]);
    let script = logic.smtlib(&[call], Style::Named);
    assert_eq!(script.assertions, 2);
    assert_eq!(
        script.text,
        "(declare-sort Int$1 0)
(declare-const int?1 Int$1)
(declare-fun x1_____$1 (Int$1 Int$1) Bool)
(declare-fun linked$1 (Int$1) Bool)
(assert (forall ((int?0 Int$1)) (! (= (linked$1 int?0) \
(exists ((int?1 Int$1)) (x1_____$1 int?0 int?1))) :pattern ((linked$1 int?0)))))
(assert (linked$1 int?1))
"
    );
}

#[test]
fn a_formula_that_would_expand_to_many_quantifiers_is_no_macro() {
    let axioms = |depth| {
        let logic = Logic::default();
        let sort = logic.sort("A");
        let x = logic.var(sort);
        let fresh = |name| logic.holds(logic.predicate(name, &[sort]), &[logic.term(x)]);
        let mut prop = logic.exists(&[x], fresh("r"));
        for _ in 0..depth {
            let [p, q] = ["p", "q"].map(|name| logic.holds(logic.predicate(name, &[]), &[]));
            prop = logic.or([logic.iff(prop, p), logic.iff(prop, q)]);
        }
        let script = logic.smtlib(&[prop], Style::Inlined);
        assert_eq!(script.text.matches("(assert ").count(), script.assertions);
        script.assertions - 1
    };
    assert_eq!([axioms(7), axioms(8)], [0, 1]);
}

#[test]
fn text_and_grounding_grow_with_the_graph_and_not_the_tree() {
    let logic = Logic::default();
    let sort = logic.sort("A");
    let (x, pair) = (logic.var(sort), logic.function("pair", &[sort, sort], sort));
    let (mut term, mut prop) = (logic.term(x), Prop::TRUE);
    for _ in 0..60 {
        term = logic.apply(pair, &[term, term]);
        let [p, q] = ["p", "q"].map(|name| logic.holds(logic.predicate(name, &[sort]), &[term]));
        prop = logic.ite(prop, p, q);
    }
    let prop = logic.forall(&[x], prop);
    assert!(logic.smtlib(&[prop], Style::Inlined).text.len() < 30_000);
    assert_eq!(Grounding::new(&logic, |_| 2, 10_000).assert(prop), Ok(()));
    assert_eq!(
        Grounding::new(&logic, |_| 2, 100).assert(prop),
        Err(TooLarge)
    );
}

#[test]
fn what_a_solution_leaves_out_is_false() {
    let logic = Logic::default();
    let interpretation = Grounding::new(&logic, |_| 3, 10).interpretation(&[]);
    let sort = logic.sort("A");
    let x = logic.var(sort);
    let p = logic.holds(logic.predicate("p", &[sort]), &[logic.term(x)]);
    assert!(interpretation.holds(logic.forall(&[x], logic.not(p)), &[]));
    assert_eq!(
        (
            interpretation.size(sort),
            interpretation.value(logic.term(x), &[])
        ),
        (3, 0)
    );
}
