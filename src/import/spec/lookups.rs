//! A search whose result is only tested for being there needs no `pick`.

use super::{Expr, Stmt, StmtKind, uses};

/// Rewrites the search that begins at `index`, if it is one.
pub fn test_instead(block: &mut Vec<Stmt>, index: usize) -> bool {
    let [declaration, search, rest @ ..] = &mut block[index..] else {
        return false;
    };
    let (StmtKind::Let(var, initial), StmtKind::If(is_any, found, otherwise)) =
        (&declaration.kind, &search.kind)
    else {
        return false;
    };
    let is_search = match found.iter().map(|stmt| &stmt.kind).collect::<Vec<_>>()[..] {
        [StmtKind::Pick(member, set), StmtKind::SetVar(kept, value)] => {
            *is_any == set.clone().some() && kept == var && *value == Expr::var(member)
        }
        _ => false,
    };
    if !is_search || !otherwise.is_empty() || !initial.is_none() || uses(rest, var) != 1 {
        return false;
    }
    let is_there = Expr::var(var).some();
    let mut tests = rest.first_mut().into_iter().flat_map(Stmt::expressions);
    if !tests.any(|test| test.replace(&is_there, is_any)) {
        return false;
    }
    block.drain(index..index + 2);
    true
}

impl Expr {
    fn replace(&mut self, old: &Self, new: &Self) -> bool {
        if self == old {
            *self = new.clone();
            return true;
        }
        match self {
            Self::Not(inner) => inner.replace(old, new),
            Self::Binary(_, parts) => parts.iter_mut().any(|part| part.replace(old, new)),
            _ => false,
        }
    }
}
