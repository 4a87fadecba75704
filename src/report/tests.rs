//! Every kind of property, from a run of the interpreter to the text.

use std::path::Path;

use super::Format;
use crate::findings::{Check, CheckVerdict, Method, PropertyKind, Report, Scope, SpecReport};
use crate::interpreter::{Atom, Budget, Fact, Object, Start, find_violation};
use crate::model::{ActionId, EntityId, Failure, FieldId, Property, RuleId};
use crate::{explain, typecheck};

const SPEC: &str = "\
entities:
  Account:
  Invoice:
    fields:
      account: {type: Account, on_delete: restrict, inverse: invoices}
constraints:
  one_invoice_each: forall a in Account | lone a.invoices
actions:
  close:
    params: {account: Account}
    do:
      - delete: account
  bill:
    params: {account: Account}
    do:
      - pick: a in Account
      - create: Invoice
        with: {account: a}
  audit:
    params: {account: Account}
    do:
      - let: open = account.invoices
      - assert: no open
        name: settled
  purge:
    params: {account: Account}
    ensures:
      invoices_are_kept: forall i in old(Invoice) | i in Invoice
    do:
      - maybe:
          - delete: account.invoices
";

#[test]
fn failures_and_postconditions_show_the_rows_to_blame() {
    let model = typecheck::from_text(Path::new("billing.yaml"), SPEC).unwrap();
    let [account, invoice] = [0, 1].map(|entity| Object::initial(EntityId(entity), 0));
    let link = Fact::Field(FieldId(0), invoice.clone(), Atom::Object(account.clone()));
    let start = Start {
        arguments: vec![vec![Atom::Object(account.clone())]],
        store: [Fact::Live(account), Fact::Live(invoice), link]
            .into_iter()
            .collect(),
    };
    let properties = [
        (
            PropertyKind::Restrict,
            Property::Avoids(Failure::Restrict(FieldId(0))),
        ),
        (
            PropertyKind::Constraint,
            Property::Avoids(Failure::Constraint(RuleId(0))),
        ),
        (
            PropertyKind::Assert,
            Property::Avoids(Failure::Assert("settled".to_owned())),
        ),
        (PropertyKind::Ensures, Property::Ensures(0)),
    ];
    let checks = (0..).zip(properties).map(|(index, (kind, property))| {
        let action = &model.actions[ActionId(index)];
        let search = find_violation(&model, action, &start, &property, Budget::steps(1000));
        let run = search.found().unwrap();
        let counterexample = Box::new(explain::counterexample(&model, action, &property, &run));
        Check {
            tracking: Default::default(),
            loop_invariants: Vec::new(),
            partial: false,
            action: action.name.clone(),
            property: model.property_name(action, &property),
            kind,
            location: model.sources.origin(action.span),
            property_location: model.sources.origin(model.property_span(action, &property)),
            method: Method::NoLoops,
            verdict: CheckVerdict::Violated { counterexample },
        }
    });
    let spec = SpecReport {
        path: "billing.yaml".to_owned(),
        checks: checks.collect(),
        ..SpecReport::default()
    };
    insta::assert_snapshot!(Report::new(Scope::Check, vec![spec]).render(Format::Text));
}
