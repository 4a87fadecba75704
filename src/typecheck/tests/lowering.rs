//! What well-typed specs become.

use super::{check, first_action, messages, model, with_schema};
use crate::model::{
    EntityId, Failure, FieldId, Formula, Kind, Multiplicity, RuleId, SetExpr, StmtKind, statements,
};

/// The errors when `value` goes into a field that holds at most one, between other statements.
fn assigning(before: &str, value: &str, after: &str) -> Vec<String> {
    messages(with_schema(&format!(
        "actions:
  act:
    params: {{u: User, maybe: optional User, many: set User, each: list User, i: Item}}
    do: [{before} set: 'u.boss = {value}', {after}]"
    )))
}

fn assert_several(errors: &[String], case: &str) {
    let several = matches!(errors, [only] if only.contains("may have several"));
    assert!(several, "{case}: {errors:?}");
}

#[test]
fn single_by_form() {
    let before = "pick: one_of in many, pick: part subset many, {create: User, as: made},";
    let single = "none; none(User); u; maybe; one_of; made; u.boss.boss; i.author; i.about & User; \
                  filter(x in u | x.admin); u - many; many & u; u & many";
    for value in single.split("; ") {
        assert_eq!(assigning(before, value, ""), [""; 0], "{value}");
    }
    let several = "User; many; each; part; u + u; u + none; u.friends; u.staff; u.^boss; many.boss; \
                   u.staff.boss; many - u; many & User; filter(x in many | x == u)";
    for value in several.split("; ") {
        assert_several(&assigning(before, value, ""), value);
    }
}

#[test]
fn a_let_is_single_only_if_every_write_is() {
    let lets = "let: a = u, let: b = a, let: c = b,";
    for after in [
        "set: a = a.boss",
        "set: c = a, set: a = c",
        "set: c -= many",
        "set: a = a & many",
    ] {
        assert_eq!(assigning(lets, "c", after), [""; 0], "{after}");
    }
    for after in [
        "set: c += u",
        "set: a = many",
        "maybe: [set: b = u.friends]",
        "let: d = u, let: e = u, set: a = d, set: d = e, set: e += u",
    ] {
        assert_several(&assigning(lets, "c", after), after);
    }
}

#[test]
fn a_write_is_single_if_any_of_its_fields_is() {
    let spec = |target| format!("actions: {{a: {{do: [set: {target}.tag = User.name]}}}}");
    assert!(with_schema(&spec("Note")).is_ok());
    assert_several(&messages(with_schema(&spec("Item"))), "a write");
    let read = "actions: {a: {params: {i: Item}, do: [set: User.name = i.tag]}}";
    assert_several(&messages(with_schema(read)), "a read");
}

#[test]
fn variables_get_their_settled_types() {
    let model = model(
        "procedures:
  p: {params: {arg: User}, do: [let: own = arg, set: own += arg]}
actions:
  act:
    params: {u: User, flag: bool}
    do:
      - let: kept = u
      - let: state = draft
      - set: state = published
      - set: Post.state = state
      - set: User.admin = flag
      - call: p(u)
      - require: forall x in User | x.admin",
    );
    let action = first_action(&model);
    let variables = action
        .variables
        .iter()
        .map(|(_, var)| (&*var.name, var.ty.multiplicity, var.reassigned));
    use Multiplicity::*;
    assert_eq!(
        variables.collect::<Vec<_>>(),
        [
            ("u", One, false),
            ("flag", AtMostOne, false),
            ("kept", AtMostOne, false),
            ("state", AtMostOne, true),
            ("arg", AtMostOne, false),
            ("own", Set, true),
        ]
    );
    let StmtKind::Let(state, _) = action.body[1].kind else {
        panic!()
    };
    assert!(matches!(&action.variables[state].ty.kind, Kind::Enum(values) if values.len() == 2));
    let StmtKind::SetField { value, .. } = &action.body[4].kind else {
        panic!()
    };
    let flag = Formula::Some(SetExpr::Var(action.params[1]));
    assert_eq!(*value, SetExpr::Truth(Box::new(flag)));
    assert_eq!(model.bound_names.len(), 1);
}

#[test]
fn inlining_numbers_statements_and_shares_loop_names() {
    let model = model(
        "procedures:
  p: {do: [{for: x in User, do: [delete: x]}]}
actions:
  act:
    params: {xs: list User}
    do:
      - &loop {for: x in xs, do: []}
      - call: p()
      - call: p()
      - {for: x in xs + xs, do: []}
      - *loop",
    );
    let action = first_action(&model);
    let ids: Vec<_> = statements(&action.body)
        .iter()
        .map(|stmt| stmt.id.0)
        .collect();
    assert_eq!(ids, (0..9).collect::<Vec<_>>());
    let loops = action.loops();
    let names: Vec<_> = loops
        .iter()
        .map(|(_, each)| (&*each.name, each.list.is_some()))
        .collect();
    assert_eq!(
        names,
        [
            ("x", true),
            ("x#2", false),
            ("x#2", false),
            ("x#3", false),
            ("x#4", true)
        ]
    );
    assert_ne!(loops[1].1.var, loops[2].1.var);
    assert_eq!(model.sources.text(loops[1].0.span), "for: x in User");
}

#[test]
fn field_options_become_rules_and_failures() {
    let model = check(
        "entities:
  Child: {extends: Parent, fields: {own: {type: Parent, on_delete: restrict}, no: [a, null]}}
  Parent:
    abstract: true
    fields: {key: {type: Child, required: true, unique: true, on_delete: dangle}}
constraints: {few: lone Child}
actions:
  act:
    do: [{assert: no Child.no, name: empty}]
    may_fail: [empty, few, Child.own.restrict]",
    )
    .unwrap();
    let rules = model.rules.iter().map(|(_, rule)| {
        let formula = model.show_formula(None, &rule.claim.formula);
        format!(
            "{} ({}): {formula}",
            rule.claim.name,
            model.sources.text(rule.claim.span)
        )
    });
    assert_eq!(
        rules.collect::<Vec<_>>(),
        [
            "Parent.key.required (required: true): forall x in Parent | some x.key",
            "Parent.key.unique (unique: true): forall a_ in Parent, b in Parent | some a_.key & b.key implies a_ == b",
            "Parent.key.resolves (on_delete: dangle): no stale(Parent.key)",
            "few (few: lone Child): lone Child",
        ]
    );
    let failures = [
        Failure::Assert("empty".into()),
        Failure::Restrict(FieldId(0)),
        Failure::Constraint(RuleId(3)),
    ];
    assert_eq!(first_action(&model).may_fail, failures.into());
    let (child, parent) = (&model.entities[EntityId(0)], &model.entities[EntityId(1)]);
    assert_eq!(child.fields, [2, 0, 1].map(FieldId));
    assert_eq!(child.incoming, [0, 2].map(FieldId));
    assert_eq!(parent.concrete, [EntityId(0)].into());
}

#[test]
fn a_closure_takes_the_fields_of_the_types_that_it_reaches() {
    let model = model("actions: {act: {do: [delete: Note.^about]}}");
    let kind = &first_action(&model).body[0].kind;
    assert!(matches!(kind, StmtKind::Delete(SetExpr::Closure(_, steps)) if steps.len() == 2));
}
