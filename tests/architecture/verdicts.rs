//! The verdicts are public enums, which the compiler lets anyone make. Only `evidence` may.

use std::collections::BTreeSet;

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, ExprBinary, Macro, Pat, Token};

use crate::sources::modules;

const VERDICTS: [[&str; 2]; 7] = [
    ["CheckVerdict", "Proved"],
    ["CheckVerdict", "Violated"],
    ["LoopVerdict", "Coexecutable"],
    ["LoopVerdict", "Interfering"],
    ["BoundaryVerdict", "Bounded"],
    ["BoundaryVerdict", "Spreads"],
    ["ClientVerdict", "Spreads"],
];

/// The verdicts that some code makes, as opposed to matching or comparing with.
#[derive(Default)]
struct Made(BTreeSet<[&'static str; 2]>);

impl Visit<'_> for Made {
    fn visit_path(&mut self, path: &syn::Path) {
        let names = Vec::from_iter(path.segments.iter().map(|each| each.ident.to_string()));
        self.0.extend(
            VERDICTS
                .iter()
                .filter(|verdict| names.ends_with(&verdict.map(String::from))),
        );
    }

    fn visit_pat(&mut self, _: &Pat) {}

    fn visit_expr_binary(&mut self, binary: &ExprBinary) {
        if !matches!(binary.op, BinOp::Eq(_) | BinOp::Ne(_)) {
            visit::visit_expr_binary(self, binary);
        }
    }

    fn visit_macro(&mut self, call: &Macro) {
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        if !call.path.is_ident("matches") {
            arguments
                .iter()
                .flatten()
                .for_each(|each| self.visit_expr(each));
        }
    }
}

#[test]
fn each_verdict_is_made_in_one_file() {
    let mut makers = Vec::new();
    for module in modules() {
        let mut made = Made::default();
        module.items.iter().for_each(|item| made.visit_item(item));
        if !made.0.is_empty() {
            makers.push((module.path.join("::"), made.0));
        }
    }
    assert_eq!(makers, [("evidence::verdict".to_owned(), VERDICTS.into())]);
}
