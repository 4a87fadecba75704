//! A document in which methods are inlined many levels deep.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use super::*;
use crate::import::document::{Param, Variable};
use crate::model::{Formula, VarId, WriteOp};

const METHODS: u32 = 60;

fn variable(action: &mut Action, ty: Type) -> VarId {
    let hint = "user".to_owned();
    action.variables.push(Variable { hint, ty })
}

/// Adds a method's statements, with the methods that it calls inlined, and gives its result.
fn inline(method: u32, user: VarId, action: &mut Action, block: &mut Vec<Statement>) -> VarId {
    let mut random = Pcg32::seed_from_u64(method.into());
    let mut last = user;
    for line in (1..9).map(|line| 10 * method + line) {
        let own = SetExpr::Var(if random.random() { user } else { last });
        let callee = random.random_range(0..=method / 2);
        let kind = match random.random_range(0..6) {
            0 | 1 if callee < method => {
                last = inline(callee, last, action, block);
                continue;
            }
            2 if callee < method => {
                let mut then = Vec::new();
                inline(callee, user, action, &mut then);
                Kind::If(Formula::Some(follow(own, ADMIN)), then, Vec::new())
            }
            3 => {
                last = variable(action, row(&[USER]));
                Kind::Assign(last, WriteOp::Assign, follow(own, BOSS))
            }
            _ => Kind::SetField {
                owners: own,
                field: BOSS,
                op: WriteOp::Assign,
                value: SetExpr::Var(last),
            },
        };
        block.push(at(line, kind));
    }
    last
}

#[test]
fn the_text_grows_with_the_source_and_not_with_its_inlined_copies() {
    let mut document = schema();
    for number in 0..20 {
        let (mut each, mut body) = (action(&format!("act_{number}")), Vec::new());
        let (var, is_optional) = (variable(&mut each, row(&[USER])), false);
        each.params.push(Param {
            var,
            is_optional,
            source: crate::import::document::Source::Other,
        });
        let user = inline(METHODS, var, &mut each, &mut body);
        inline(METHODS + number, user, &mut each, &mut body);
        document.actions.push(Action { body, ..each });
    }
    fn count(block: &[Statement]) -> usize {
        let inner = block.iter().flat_map(|each| each.kind.blocks());
        block.len() + inner.map(count).sum::<usize>()
    }
    let statements: usize = document.actions.iter().map(|each| count(&each.body)).sum();
    let text = document.write("coexec import rails", "");
    let bytes = text.len();
    assert!(bytes < 3 * statements, "{bytes} for {statements}");
}
