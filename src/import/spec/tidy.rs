//! Makes generated statements short: drops what no write depends on, and folds what is left.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use super::{Expr, Op, Stmt, StmtKind};
use crate::syntax::is_reserved;

const ROUNDS: usize = 3;

/// Each variable must have a name of its own, as `hint#number`.
pub fn tidy(mut body: Vec<Stmt>, taken: &BTreeSet<String>) -> Vec<Stmt> {
    for _ in 0..ROUNDS {
        let mut pruner = Pruner::of(&mut body);
        pruner.block(&mut body, &mut false);
        fold(&mut body);
    }
    let (mut taken, mut names) = (taken.clone(), BTreeMap::new());
    visit(&mut body, &mut |stmt| {
        stmt.each_name(&mut |name| {
            if name.contains('#') {
                *name = names
                    .entry(name.clone())
                    .or_insert_with(|| readable(name, &mut taken))
                    .clone();
            }
        });
    });
    body
}

/// How many times a variable is read.
pub fn uses(body: &mut [Stmt], var: &str) -> usize {
    let mut count = 0;
    visit(body, &mut |stmt| {
        count += stmt.reads().iter().filter(|read| *read == var).count()
    });
    count
}

/// How many statements there are, at any depth.
pub fn length(body: &mut [Stmt]) -> usize {
    let mut count = 0;
    visit(body, &mut |_| count += 1);
    count
}

/// How many `maybe`s there are.
pub fn guesses(body: &mut [Stmt]) -> usize {
    let mut count = 0;
    visit(body, &mut |stmt| {
        count += usize::from(matches!(stmt.kind, StmtKind::Maybe(..)))
    });
    count
}

fn readable(name: &str, taken: &mut BTreeSet<String>) -> String {
    let hint = name.split('#').next().unwrap_or_default();
    let stem: String = hint
        .chars()
        .filter(|c| c.is_ascii_alphanumeric() || *c == '_')
        .collect();
    let stem = stem
        .trim_start_matches(|c: char| !c.is_ascii_alphabetic())
        .to_ascii_lowercase();
    let stem = if stem.is_empty() { "v" } else { &stem };
    let numbered = (2..).map(|number| format!("{stem}{number}"));
    let mut candidates = [stem.to_owned()].into_iter().chain(numbered);
    candidates
        .find(|name| !is_reserved(name) && taken.insert(name.clone()))
        .unwrap_or_default()
}

fn visit(block: &mut [Stmt], each: &mut dyn FnMut(&mut Stmt)) {
    for stmt in block {
        each(stmt);
        stmt.blocks()
            .into_iter()
            .for_each(|inner| visit(inner, each));
    }
}

fn writes(block: &mut [Stmt]) -> bool {
    let mut found = false;
    visit(block, &mut |stmt| found |= stmt.is_write());
    found
}

/// Goes backwards, keeping track of the variables that what is kept needs.
struct Pruner {
    needed: BTreeSet<String>,
    /// What each variable is computed from.
    sources: BTreeMap<String, Vec<String>>,
}

impl Pruner {
    fn of(body: &mut [Stmt]) -> Self {
        let mut sources = BTreeMap::<_, Vec<_>>::new();
        visit(body, &mut |stmt| {
            let reads = stmt.reads();
            if let StmtKind::Let(var, _) | StmtKind::SetVar(var, _) = &stmt.kind {
                sources.entry(var.clone()).or_default().extend(reads);
            }
        });
        let needed = BTreeSet::new();
        Self { needed, sources }
    }

    fn block(&mut self, block: &mut Vec<Stmt>, writes_later: &mut bool) {
        block.reverse();
        block.retain_mut(|stmt| {
            let stays = self.stays(stmt, writes_later);
            if stays {
                self.needed.extend(stmt.reads());
                *writes_later |= stmt.is_write();
            }
            stays
        });
        block.reverse();
    }

    fn stays(&mut self, stmt: &mut Stmt, writes_later: &mut bool) -> bool {
        let reads = stmt.reads();
        let is_maybe = matches!(stmt.kind, StmtKind::Maybe(..));
        match &mut stmt.kind {
            StmtKind::Let(var, _)
            | StmtKind::SetVar(var, _)
            | StmtKind::Pick(var, _)
            | StmtKind::PickSubset(var, _) => self.needed.contains(var),
            StmtKind::Create { binds, .. } => {
                binds.take_if(|var| !self.needed.contains(var));
                true
            }
            StmtKind::Require(condition) => *condition != Expr::Bool(true),
            StmtKind::Assume(_) => *writes_later && self.bears_on_a_write(reads),
            StmtKind::If(_, first, second) | StmtKind::Maybe(first, second) => {
                // A guard that another branch avoids rules nothing out.
                if is_maybe
                    && !self.has_effect(first)
                    && !self.has_effect(second)
                    && (first.is_empty() || second.is_empty())
                {
                    return false;
                }
                let mut other = *writes_later;
                self.block(first, writes_later);
                self.block(second, &mut other);
                *writes_later |= other;
                !first.is_empty() || !second.is_empty()
            }
            StmtKind::For(_, _, body) => {
                if !writes(body) {
                    return false;
                }
                *writes_later = true;
                self.block(body, writes_later);
                true
            }
            StmtKind::Delete(_) | StmtKind::SetField(..) | StmtKind::Call(..) => true,
        }
    }

    fn has_effect(&self, block: &mut [Stmt]) -> bool {
        let mut found = false;
        visit(block, &mut |stmt| {
            found |= stmt.is_write()
                || matches!(&stmt.kind, StmtKind::SetVar(var, _) if self.needed.contains(var));
        });
        found
    }

    fn bears_on_a_write(&self, mut pending: Vec<String>) -> bool {
        let mut seen = BTreeSet::new();
        while let Some(var) = pending.pop() {
            if self.needed.contains(&var) {
                return true;
            }
            if let Some(sources) = self.sources.get(&var).filter(|_| seen.insert(var)) {
                pending.extend(sources.iter().cloned());
            }
        }
        false
    }
}

fn fold(block: &mut Vec<Stmt>) {
    let mut index = 0;
    while index < block.len() {
        if !inline(block, index)
            && !merge(block, index)
            && !super::lookups::test_instead(block, index)
        {
            index += 1;
        }
    }
    for stmt in block {
        stmt.blocks().into_iter().for_each(fold);
        if let StmtKind::If(condition, first, second) = &mut stmt.kind
            && first.is_empty()
        {
            mem::swap(first, second);
            *condition = condition.clone().negated();
        }
    }
}

/// Puts a `let`'s value in the place of its variable, where that means the same and is no longer.
fn inline(block: &mut Vec<Stmt>, index: usize) -> bool {
    let StmtKind::Let(var, value) = block[index].kind.clone() else {
        return false;
    };
    let rest = &mut block[index + 1..];
    let mut is_assigned = false;
    visit(rest, &mut |stmt| {
        is_assigned |= matches!(&stmt.kind, StmtKind::SetVar(set, _) if *set == var)
    });
    let is_alias = matches!(value, Expr::Var(_) | Expr::Bool(_));
    if is_assigned
        || !is_alias && (uses(rest, &var) != 1 || first_event(rest, &var) != Some(Event::Read))
    {
        return false;
    }
    visit(rest, &mut |stmt| {
        for expr in stmt.expressions() {
            expr.each_var(&mut |read| {
                if matches!(read, Expr::Var(name) if *name == var) {
                    *read = value.clone();
                }
            });
            *expr = expr.clone().simplified();
        }
    });
    block.remove(index);
    true
}

#[derive(PartialEq)]
enum Event {
    Read,
    Write,
}

/// Whether the variable's one use, or a write, comes first.
fn first_event(block: &mut [Stmt], var: &str) -> Option<Event> {
    block.iter_mut().find_map(|stmt| {
        if stmt.reads().iter().any(|read| read == var) {
            return Some(Event::Read);
        }
        if stmt.is_write()
            || matches!(stmt.kind, StmtKind::For(..))
                && stmt.blocks().into_iter().any(|body| writes(body))
        {
            return Some(Event::Write);
        }
        let events: Vec<_> = stmt
            .blocks()
            .into_iter()
            .filter_map(|inner| first_event(inner, var))
            .collect();
        events.into_iter().min_by_key(|event| *event != Event::Read)
    })
}

/// Shortens what a variable that two branches set can come to.
fn merge(block: &mut Vec<Stmt>, index: usize) -> bool {
    let [
        Stmt {
            kind: StmtKind::Let(var, initial),
            ..
        },
        choice,
        rest @ ..,
    ] = &mut block[index..]
    else {
        return false;
    };
    let (var, initial) = (var.clone(), initial.clone());
    let given = |branch: &[Stmt]| match branch {
        [] => Some(initial.clone()),
        [
            Stmt {
                kind: StmtKind::SetVar(set, value),
                ..
            },
        ] if *set == var => Some(value.clone()),
        _ => None,
    };
    let is_demanded = matches!(rest.first().map(|stmt| &stmt.kind), Some(StmtKind::Require(found) | StmtKind::Assume(found)) if *found == Expr::var(&var).some());
    match &choice.kind {
        StmtKind::If(condition, first, second) if initial == Expr::Bool(false) => {
            let (Some(first), Some(second)) = (given(first), given(second)) else {
                return false;
            };
            let either = match (first, second) {
                (Expr::Bool(true), other) => condition.clone().or(other),
                (other, Expr::Bool(true)) => condition.clone().negated().op(Op::Or, other),
                (first, second) => condition
                    .clone()
                    .and(first)
                    .or(condition.clone().negated().and(second)),
            };
            choice.kind = StmtKind::Let(var, either);
        }
        // An optional pick that must find something.
        StmtKind::If(_, first, second) | StmtKind::Maybe(first, second)
            if is_demanded && second.is_empty() && initial.is_none() =>
        {
            let [
                pick @ Stmt {
                    kind: StmtKind::Pick(member, set),
                    ..
                },
                keep,
            ] = first.as_slice()
            else {
                return false;
            };
            let is_unconditional = !matches!(&choice.kind, StmtKind::If(condition, ..) if *condition != set.clone().some());
            if !is_unconditional || given(std::slice::from_ref(keep)) != Some(Expr::var(member)) {
                return false;
            }
            *choice = Stmt {
                kind: StmtKind::Pick(var, set.clone()),
                ..pick.clone()
            };
            block.remove(index + 2);
        }
        _ => return false,
    }
    block.remove(index);
    true
}
