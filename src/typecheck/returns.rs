//! Lowers `return`: it writes the result, and raises a flag that skips the rest of the method.

use super::body::{Body, Local, Origin};
use super::typed::not;
use crate::model::{
    Block, Formula, Kind, Multiplicity, RESULT, RETURNED, SetExpr, Stmt, StmtKind, Type, VarId,
    WriteOp,
};
use crate::source::{Problem, Span};
use crate::syntax::ast::{self, Expr, Routine};

/// What a `return` writes to.
#[derive(Clone)]
pub struct Exit {
    pub result: Option<(VarId, Option<Type>)>,
    /// A method needs none if nothing follows any `return`.
    pub flag: Option<VarId>,
}

const FLAG: Type = Type {
    kind: Kind::Bool,
    multiplicity: Multiplicity::AtMostOne,
};

pub fn may_return(stmt: &ast::Stmt) -> bool {
    matches!(stmt.kind, ast::StmtKind::Return(_))
        || stmt.blocks().into_iter().flatten().any(may_return)
}

fn returns_early(block: &[ast::Stmt]) -> bool {
    block.split_last().is_some_and(|(last, others)| {
        others.iter().any(may_return)
            || match last.kind {
                ast::StmtKind::For(_) => may_return(last),
                _ => last.blocks().into_iter().any(returns_early),
            }
    })
}

fn truth(value: bool) -> SetExpr {
    SetExpr::Truth(Box::new(Formula::Const(value)))
}

impl<'a> Body<'_, 'a> {
    pub fn return_flag(&mut self, method: &Routine, body: &mut Block) -> Option<VarId> {
        returns_early(&method.body).then(|| {
            let flag = self.unnamed(RETURNED, Some(&FLAG));
            body.push(self.initialize(flag, method.name.span));
            flag
        })
    }

    /// Lets a hint name what a `return` writes to, unless the spec has other uses for the names.
    pub fn name_exit(&mut self, span: Span) {
        let Some(exit) = self.frame.exit.clone() else {
            return;
        };
        let flag = exit.flag.map(|flag| (flag, Some(FLAG)));
        for (name, variable) in [(RESULT, exit.result), (RETURNED, flag)] {
            let is_taken = self.schema.entity_ids.contains_key(name)
                || self.schema.enum_values.contains_key(name);
            if let Some((var, ty)) = variable.filter(|_| !is_taken) {
                let origin = Origin::Fixed(var);
                (self.frame.scope.entry(name)).or_insert(Local { origin, ty, span });
            }
        }
    }

    /// Declares a variable that a `return` may write, as empty or false.
    pub fn initialize(&mut self, var: VarId, span: Span) -> Stmt {
        self.variables[var].reassigned = true;
        self.scaffold(span, |this| StmtKind::Let(var, this.blank(var)))
    }

    fn blank(&self, var: VarId) -> SetExpr {
        match self.variables[var].ty.kind {
            Kind::Bool => truth(false),
            _ => SetExpr::Empty,
        }
    }

    /// Undoes whatever a `return` has written.
    pub fn cancel_return(&mut self, span: Span) -> Block {
        let result = self
            .frame
            .exit
            .as_ref()
            .and_then(|exit| Some(exit.result.as_ref()?.0));
        let written = result.into_iter().chain(self.flag());
        let reset = |var| {
            self.scaffold(span, |this| {
                StmtKind::SetVar(var, WriteOp::Assign, this.blank(var))
            })
        };
        written.map(reset).collect()
    }

    pub fn flag(&self) -> Option<VarId> {
        self.frame.exit.as_ref()?.flag
    }

    /// The statements, to be run only while `flag` is down.
    pub fn unless_returned(&mut self, flag: VarId, rest: &'a [ast::Stmt]) -> Option<Stmt> {
        let goes_on = not(Formula::Some(SetExpr::Var(flag)));
        let span = rest.first()?.span;
        Some(self.scaffold(span, |this| {
            StmtKind::If(goes_on, this.block(rest), Block::new())
        }))
    }

    pub fn leave(&mut self, expr: Option<&'a Expr>, span: Span, block: &mut Block) -> Option<()> {
        let value = expr.map(|expr| (self.value(expr), expr.span));
        let Some(exit) = self.frame.exit.clone() else {
            let problem = Problem::new(span, "only a method can `return`");
            return self.fail(problem.help("put the statements to be skipped under an `if`"));
        };
        match (exit.result, value) {
            (Some((var, ty)), Some((value, at))) => {
                let value = value?;
                self.check_write("returns", &ty?, WriteOp::Assign, &value, at)?;
                let write = StmtKind::SetVar(var, WriteOp::Assign, value.expr);
                block.push(self.generated(span, |_| write));
            }
            (None, Some((_, at))) if !self.frame.incomplete => {
                let help = "give it `returns`, or write `return` alone";
                return self.fail(Problem::new(at, "this method has no result").help(help));
            }
            (Some(_), None) => {
                let problem = Problem::new(span, "this method has a result, so `return` needs one");
                return self.fail(problem.help("write `return: E`"));
            }
            (None, _) => {}
        }
        let raise = StmtKind::SetVar(exit.flag?, WriteOp::Assign, truth(true));
        block.push(self.scaffold(span, |_| raise));
        Some(())
    }
}
