//! Procedures: each is checked once alone, then inlined at every call.

use std::mem;

use super::body::{Body, Context, Frame, Origin};
use super::typed::Set;
use crate::model::{Multiplicity, SetExpr, StmtKind, Type, VarId, WriteOp};
use crate::source::{Problem, Span};
use crate::syntax::ast::{self, Expr, Name, Prefix};

/// How many statements and expressions inlining and rechecking may add to a spec.
pub const MAX_REPEATED_WORK: usize = 20_000_000;

#[derive(Clone)]
pub struct Procedure<'a> {
    pub syntax: &'a ast::Routine,
    /// Those of `params`, then those of `updates`.
    params: Vec<Option<Type>>,
    /// The least work that inlining it takes, known before any of that is done.
    size: usize,
}

impl<'a> Context<'a> {
    pub fn declare_procedures(&mut self, procedures: &'a [ast::Routine]) {
        for syntax in procedures {
            if let Some(first) = self.procedures.get(syntax.name.text.as_str()) {
                self.report
                    .defined_twice(&syntax.name, first.syntax.name.span);
                continue;
            }
            let params = (syntax.params.iter().chain(&syntax.updates))
                .map(|(_, ty)| self.passed_type(ty.as_ref()?, "a procedure's parameter"));
            let params = params.collect();
            self.procedures.insert(
                &syntax.name.text,
                Procedure {
                    syntax,
                    params,
                    size: 0,
                },
            );
        }
        let procedures: Vec<_> = self.procedures.values().cloned().collect();
        let calls = procedures.iter().map(|procedure| {
            self.settle(&procedure.syntax.name, |body| {
                body.instantiate(procedure, Vec::new(), &[]);
                (mem::take(&mut body.calls), body.work)
            })
        });
        let (calls, sizes): (Vec<_>, Vec<_>) = calls.unzip();
        self.follow_calls(&calls, &sizes);
    }

    pub fn passed_type(&mut self, ty: &ast::Type, what: &str) -> Option<Type> {
        if ty.prefix == Some(Prefix::List) {
            let problem = Problem::new(ty.span, format!("{what} can't be a `list`"));
            return self
                .report
                .fail(problem.help("write `set`, or loop over the list in the action"));
        }
        // An argument may be empty.
        self.schema
            .resolve(ty, Multiplicity::AtMostOne, &mut self.report)
    }

    /// Searches depth first for the calls that go back to a procedure on the current path, and adds
    /// up each procedure's `own` size and those of its callees.
    fn follow_calls(&mut self, calls: &[Vec<(usize, Span)>], own: &[usize]) {
        let mut unseen: Vec<_> = calls.iter().map(|calls| calls.iter()).collect();
        let mut on_path = vec![false; calls.len()];
        for root in 0..calls.len() {
            let mut path = vec![root];
            while let Some(&caller) = path.last() {
                on_path[caller] = true;
                match unseen[caller].next() {
                    Some(&(callee, span)) if on_path[callee] => {
                        let name = &self.procedures[callee].syntax.name.text;
                        let message = format!("this call makes `{name}` recursive");
                        let help = "a procedure can't call itself, even through others";
                        self.report.add(Problem::new(span, message).help(help));
                        self.recursive_calls.insert(span);
                    }
                    Some(&(callee, _)) => path.push(callee),
                    None => {
                        if self.procedures[caller].size == 0 {
                            let callees = calls[caller].iter();
                            let sizes = callees.map(|&(callee, _)| self.procedures[callee].size);
                            self.procedures[caller].size =
                                sizes.fold(own[caller], usize::saturating_add);
                        }
                        on_path[caller] = false;
                        path.pop();
                    }
                }
            }
        }
    }
}

impl<'a> Body<'_, 'a> {
    pub fn call(&mut self, name: &Name, arguments: &'a [Expr]) -> Option<StmtKind> {
        let found = self.context.procedures.get_full(name.text.as_str());
        let found = found.map(|(index, _, procedure)| (index, procedure.clone()));
        // Where the count is wrong, there is no telling which arguments are lent.
        let lent = (found.as_ref().map(|(_, procedure)| procedure))
            .filter(|procedure| procedure.params.len() == arguments.len())
            .map_or(0, |procedure| procedure.syntax.updates.len());
        let (passed, lent) = arguments.split_at(arguments.len() - lent);
        let values: Vec<_> = passed.iter().map(|expr| self.value(expr)).collect();
        let Some((index, procedure)) = found else {
            self.asserts_hidden = true;
            let known = self.context.procedures.keys().copied();
            let help = self.context.report.suggest(&name.text, known);
            let message = format!("unknown procedure `{}`", name.text);
            return self.fail(Problem::new(name.span, message).maybe_help(help));
        };
        let params = &procedure.syntax.params;
        self.check_arguments(
            name,
            procedure.syntax,
            &procedure.params,
            arguments,
            &values,
        );
        let updates = procedure
            .syntax
            .updates
            .iter()
            .zip(&procedure.params[params.len()..]);
        let lent: Vec<_> = (lent.iter().zip(updates))
            .map(|(argument, ((param, _), ty))| self.lend(argument, param, ty.as_ref()))
            .collect();
        self.calls.push((index, name.span));
        if !self.inline || self.context.recursive_calls.contains(&name.span) {
            return None;
        }
        if self.context.repeated_work.saturating_add(procedure.size) > MAX_REPEATED_WORK {
            self.too_large(name);
            return None;
        }
        let before = self.work;
        let values = values.into_iter().flatten().map(|value| value.expr);
        let inlined = self.instantiate(&procedure, values.collect(), &lent);
        // Inner calls have taken their own work off already.
        self.context.repeated_work +=
            1 + params.len() + mem::replace(&mut self.work, before) - before;
        Some(inlined)
    }

    pub fn check_arguments(
        &mut self,
        name: &Name,
        callee: &ast::Routine,
        types: &[Option<Type>],
        arguments: &[Expr],
        values: &[Option<Set>],
    ) {
        if types.len() == arguments.len() {
            for (at, (param, _)) in callee.params.iter().enumerate() {
                if let (Some(ty), Some(value)) = (&types[at], &values[at]) {
                    self.check_write(&param.text, ty, WriteOp::Assign, value, arguments[at].span);
                }
            }
        } else if !callee.incomplete {
            let problem = wrong_count(name, callee, arguments.len());
            self.context.report.add(problem);
        }
    }

    /// An `updates` parameter that is lent no variable gets one of its own, to be checked with.
    fn instantiate(
        &mut self,
        procedure: &Procedure<'a>,
        values: Vec<SetExpr>,
        lent: &[Option<VarId>],
    ) -> StmtKind {
        let syntax = procedure.syntax;
        self.note_unread(syntax);
        let caller = mem::replace(&mut self.frame, Frame::of(syntax));
        let params = syntax.params.iter().zip(&procedure.params);
        let vars = params.map(|((name, _), ty)| self.variable(name, ty.clone(), Origin::Fixed));
        let vars: Vec<_> = vars.collect();
        let updates = syntax.updates.iter().zip(&procedure.params[vars.len()..]);
        for (at, ((name, _), ty)) in updates.enumerate() {
            let lent = lent.get(at).copied().flatten();
            let var = lent.unwrap_or_else(|| self.unnamed(&name.text, ty.as_ref()));
            self.bind(name, ty.clone(), Origin::Updated(var));
        }
        let body = self.block(&syntax.body);
        self.frame = caller;
        let arguments = vars.into_iter().zip(values).collect();
        StmtKind::Call { arguments, body }
    }

    pub fn too_large(&mut self, call: &Name) {
        let message = format!(
            "inlining procedures makes this spec too large, at `{}`",
            call.text
        );
        let help = "each call copies its procedure: call less often, or from a loop";
        self.give_up(Problem::new(call.span, message).help(help));
    }

    /// Reports that a limit is passed, if none was before, and inlines no more.
    pub fn give_up(&mut self, problem: Problem) {
        if !mem::replace(&mut self.context.over_limit, true) {
            self.context.report.add(problem);
        }
        self.inline = false;
        self.asserts_hidden = true;
    }
}

fn wrong_count(call: &Name, procedure: &ast::Routine, given: usize) -> Problem {
    let params: Vec<_> = (procedure.params.iter().chain(&procedure.updates))
        .map(|(name, _)| name.text.as_str())
        .collect();
    let (name, wanted) = (&call.text, params.len());
    let plural = if wanted == 1 { "" } else { "s" };
    let message = format!("`{name}` takes {wanted} argument{plural}, but is given {given}");
    Problem::new(call.span, message).help(format!("it is `{name}({})`", params.join(", ")))
}
