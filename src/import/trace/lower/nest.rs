//! Folds a list of statements, each with its conditions, into blocks.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::expressions::{Names, not};
use super::place::{Level, Nesting, Placed};
use crate::import::document::{Kind, Statement};
use crate::import::trace::Term;
use crate::model::{Formula, SetExpr};

pub const LEFT: &str = "left the loop";
pub const ROLLBACK: &str = "rollback";

/// Past this many `if`s, each statement repeats its conditions, as a spec's depth is limited.
const DEEPEST: usize = 8;

pub enum Item {
    Plain(Statement),
    /// A loop or a transaction, whose body follows.
    Open(Statement),
    /// With what follows a rollback.
    Close(Vec<Statement>),
}

type Guarded = (Vec<Term>, Statement);

pub fn nest(
    names: &mut Names,
    placed: &Placed,
    items: Vec<(Nesting, Item)>,
    is_atomic: bool,
) -> Vec<Statement> {
    let guards = |nesting| {
        let levels = placed.levels(nesting).into_iter().rev();
        let mut guards: Vec<_> = levels
            .map_while(|it| {
                if let Level::If(term) = it.1 {
                    Some(term)
                } else {
                    None
                }
            })
            .collect();
        guards.reverse();
        guards
    };
    let items: Vec<_> = items
        .into_iter()
        .map(|(nesting, item)| (guards(nesting), item))
        .collect();
    let (flat, _) = gather(names, &mut items.into_iter().peekable(), is_atomic, 0);
    let mut body = fold(names, flat, 0, 0);
    tidy(names, &mut body);
    body
}

/// The statements up to the next unmatched [`Item::Close`], and those that it holds.
fn gather(
    names: &mut Names,
    items: &mut Peekable<IntoIter<(Vec<Term>, Item)>>,
    is_atomic: bool,
    depth: usize,
) -> (Vec<Guarded>, Vec<Statement>) {
    let mut found = Vec::new();
    while let Some((mut guards, item)) = items.next() {
        let mut head = match item {
            Item::Close(handler) => return (found, handler),
            Item::Plain(statement) => {
                found.push((guards, statement));
                continue;
            }
            Item::Open(head) => head,
        };
        let is_loop = matches!(head.kind, Kind::For { .. });
        let (inside, handler) = gather(names, items, is_atomic, depth + 2);
        let exit = if is_loop { LEFT } else { ROLLBACK };
        let is_left = inside
            .iter()
            .any(|it| matches!(&it.1.kind, Kind::Raise(name) if name == exit));
        if inside.is_empty() || !is_loop && is_atomic && !is_left {
            found.extend(inside);
            continue;
        }
        if !is_loop {
            guards.clone_from(&inside[0].0);
            guards.truncate(shared(&inside, 0));
        }
        let folded = fold(
            names,
            inside,
            if is_loop { 0 } else { guards.len() },
            depth + DEEPEST / 2,
        );
        if let Kind::For { body, .. } | Kind::Transaction(body) = &mut head.kind {
            *body = folded;
        }
        if is_left {
            let handlers = vec![(exit.to_owned(), handler)];
            head = around(
                &head,
                Kind::Try {
                    body: vec![head.clone()],
                    handlers,
                },
            );
        }
        found.push((guards, head));
    }
    (found, Vec::new())
}

fn around(first: &Statement, kind: Kind) -> Statement {
    Statement {
        kind,
        place: first.place.clone(),
        method: first.method.clone(),
        approximates: None,
    }
}

/// How many conditions they all begin with, given that they share `known`.
fn shared(statements: &[Guarded], known: usize) -> usize {
    let first = &statements[0].0;
    (known..first.len())
        .find(|&at| statements.iter().any(|it| it.0.get(at) != first.get(at)))
        .unwrap_or(first.len())
}

/// `tested` of each statement's conditions are known to hold.
fn fold(
    names: &mut Names,
    statements: Vec<Guarded>,
    tested: usize,
    depth: usize,
) -> Vec<Statement> {
    let mut block: Vec<Statement> = Vec::new();
    let mut rest = statements.into_iter().peekable();
    let mut last_test = None;
    while let Some(first) = rest.next() {
        let Some(&condition) = first.0.get(tested) else {
            block.push(first.1);
            last_test = None;
            continue;
        };
        let (guards, like) = (
            first.0.clone(),
            around(&first.1, Kind::Transaction(Vec::new())),
        );
        let belongs = |next: &Guarded| {
            if depth < DEEPEST {
                next.0.get(tested) == Some(&condition)
            } else {
                next.0 == guards
            }
        };
        let group: Vec<_> = [first]
            .into_iter()
            .chain(std::iter::from_fn(|| rest.next_if(belongs)))
            .collect();
        let is_else = last_test.take() == Some(!condition);
        if is_else
            && let Some(Statement {
                kind: Kind::If(_, _, otherwise),
                ..
            }) = block.last_mut()
        {
            *otherwise = fold(names, group, tested + 1, depth + 1);
            continue;
        }
        let tests = &guards[tested..shared(&group, tested)];
        let formula = match *tests {
            [only] => names.formula(only),
            _ => Formula::And(tests.iter().map(|&test| names.formula(test)).collect()),
        };
        last_test = (tests.len() == 1 && depth < DEEPEST).then_some(condition);
        let then = fold(names, group, tested + tests.len(), depth + 1);
        block.push(Statement {
            kind: Kind::If(formula, then, Vec::new()),
            ..like
        });
    }
    block
}

/// An unknown that one `if` tests is a `maybe`, and a new row that nothing uses needs no name.
fn tidy(names: &Names, block: &mut Vec<Statement>) {
    let mut tidied: Vec<Statement> = Vec::new();
    for mut statement in block.drain(..) {
        match &mut statement.kind {
            Kind::If(_, first, second) | Kind::Maybe(first, second) => {
                [first, second].into_iter().for_each(|it| tidy(names, it))
            }
            Kind::For { body, .. } | Kind::Transaction(body) | Kind::Try { body, .. } => {
                tidy(names, body)
            }
            Kind::Create { binds, .. } => {
                *binds = binds.filter(|var| names.reads.contains_key(var))
            }
            _ => {}
        }
        if let Kind::If(condition, then, otherwise) = &mut statement.kind
            && let Some(Statement {
                kind: Kind::Maybe(chosen, other),
                ..
            }) = tidied.last_mut()
            && let [
                Statement {
                    kind: Kind::Assign(var, _, SetExpr::Truth(_)),
                    ..
                },
            ] = chosen[..]
            && other.is_empty()
            && names.reads.get(&var) == Some(&1)
            && [condition.clone(), not(condition.clone())]
                .contains(&Formula::Some(SetExpr::Var(var)))
        {
            (*chosen, *other) = (std::mem::take(then), std::mem::take(otherwise));
            continue;
        }
        tidied.push(statement);
    }
    *block = tidied;
}
