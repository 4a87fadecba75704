//! Lowers the call of a method: a check of the receiver, a choice by its type, and inlined bodies.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::mem;
use std::rc::Rc;

use super::body::{Body, Frame, Origin};
use super::calls::MAX_REPEATED_WORK;
use super::methods::Implementation;
use super::returns::Exit;
use super::typed::Set;
use crate::model::{
    Block, Claim, EntityId, Formula, Invocation, Kind, Multiplicity, RESULT, SetExpr, SetOp, Stmt,
    StmtKind, Type, VarId,
};
use crate::source::{Problem, Span};
use crate::syntax::ast::{self, Name};

/// How many calls deep a recursion is followed: the first of these at which its copies fit.
pub const RECURSION_LIMITS: [usize; 7] = [12, 8, 6, 4, 3, 2, 1];
/// The copies fit while the action has no more statements than this.
const MOST_STATEMENTS: usize = 4_000;

/// The methods that are being inlined.
#[derive(Default)]
pub struct Recursion {
    /// A span alone wouldn't do: a YAML alias can give two types one method's text.
    stack: Vec<(EntityId, Span)>,
    pub limit: usize,
    /// Whether some method is on the stack twice.
    pub is_repeating: bool,
    /// Whether the copies don't fit, so that the pass must be made again under a lower limit.
    pub overflowed: bool,
}

impl<'a> Body<'_, 'a> {
    pub fn invoke(&mut self, call: &'a ast::Invoke, span: Span, block: &mut Block) {
        let receiver = self.value(&call.receiver);
        let values: Vec<_> = call.arguments.iter().map(|expr| self.value(expr)).collect();
        self.properties.entry(&call.guard).or_insert(span);
        let methods = (receiver.as_ref()).and_then(|set| self.implementations(call, set));
        let (Some(receiver), Some(methods @ [first, ..])) = (receiver, methods.as_deref()) else {
            self.asserts_hidden = true;
            if let Some(name) = &call.binds {
                self.variable(name, None, Origin::Fixed);
            }
            return;
        };
        let routine = &first.syntax.routine;
        self.check_arguments(
            &call.method,
            routine,
            &first.params,
            &call.arguments,
            &values,
        );
        let guard = StmtKind::Assert(Claim {
            name: call.guard.clone(),
            formula: Formula::Some(receiver.expr.clone()),
            span,
        });
        block.push(self.scaffold(span, |_| guard));
        let result = self.result(first, call.binds.as_ref(), span, block);
        if !self.inline {
            return;
        }
        if self.context.repeated_work > MAX_REPEATED_WORK {
            return self.too_large(&call.method);
        }
        let values = values.into_iter().flatten().map(|value| value.expr);
        let values: Vec<_> = values.collect();
        block.extend(self.dispatch(methods, &receiver, &values, result, span));
    }

    /// Those that the receiver's types run, each before any that it overrides.
    fn implementations(
        &mut self,
        call: &'a ast::Invoke,
        receiver: &Set,
    ) -> Option<Vec<Rc<Implementation<'a>>>> {
        let (schema, name) = (self.schema, &call.method);
        let text = name.text.as_str();
        let Kind::Objects(types) = &receiver.kind else {
            let message = format!("{} has no method `{text}`", schema.describe(&receiver.kind));
            return self.fail(Problem::new(name.span, message).help("only objects have methods"));
        };
        if !receiver.single {
            let quoted = self.quote(call.receiver.span);
            let message =
                format!("a method has one receiver, but {quoted} may have several members");
            let help = "loop over them with `for`, or choose one with `pick: x in S`";
            self.context
                .report
                .add(Problem::new(call.receiver.span, message).help(help));
        }
        let concrete: BTreeSet<_> = schema.concrete(types).collect();
        let mut methods: Vec<Rc<Implementation>> = Vec::new();
        for &ty in if concrete.is_empty() {
            types
        } else {
            &concrete
        } {
            let entity = &schema.entities[ty];
            let Some(method) = self.context.method(ty, text) else {
                let known = self.context.method_names(ty);
                let help = self.context.report.suggest(text, known);
                let message = format!("`{}` has no method `{text}`", entity.syntax.name.text);
                let problem = Problem::new(name.span, message).maybe_help(help);
                return (!entity.incomplete).then(|| self.fail(problem)).flatten();
            };
            if let Some(first) = methods.first().filter(|first| first.differs_from(&method)) {
                let [a, b] =
                    [first.owner, method.owner].map(|id| &schema.entities[id].syntax.name.text);
                let message = format!("`{text}` has one signature in `{a}` and another in `{b}`");
                let help = format!("choose a type first, as in `(S & {a})`");
                return self.fail(Problem::new(name.span, message).help(help));
            }
            if methods.iter().all(|other| other.owner != method.owner) {
                methods.push(method);
            }
        }
        // By name too, so that the order of the entities makes no difference.
        methods.sort_by_key(|method| {
            let name = &schema.entities[method.owner].syntax.name.text;
            (Reverse(schema.lineage(method.owner).count()), name)
        });
        Some(methods)
    }

    /// Declares the variable that takes the method's result, if it has one.
    pub fn result(
        &mut self,
        method: &Implementation<'a>,
        binds: Option<&'a Name>,
        span: Span,
        block: &mut Block,
    ) -> Option<VarId> {
        let routine = &method.syntax.routine;
        let var = match (&method.returns, binds) {
            (Some(ty), Some(name)) => self.variable(name, ty.clone(), Origin::Fixed),
            (Some(ty), None) => self.unnamed(RESULT, ty.as_ref()),
            (None, None) => return None,
            (None, Some(name)) => {
                self.variable(name, None, Origin::Fixed);
                let message = format!("`{}` has no result to bind", routine.name.text);
                let problem =
                    Problem::new(name.span, message).help("give it `returns`, or drop `as`");
                return (!routine.incomplete).then(|| self.fail(problem)).flatten();
            }
        };
        block.push(self.initialize(var, span));
        Some(var)
    }

    /// Tests for each implementation in turn. The last needs no test.
    fn dispatch(
        &mut self,
        methods: &[Rc<Implementation<'a>>],
        receiver: &Set,
        arguments: &[SetExpr],
        result: Option<VarId>,
        span: Span,
    ) -> Option<Stmt> {
        let (method, rest) = methods.split_first()?;
        let family = Kind::Objects(self.schema.entities[method.owner].family.clone());
        let mut own = receiver.expr.clone();
        if !self.schema.fits(&receiver.kind, &family) {
            let rows = Box::new(SetExpr::All(method.owner));
            own = SetExpr::Binary(SetOp::Intersection, Box::new(own), rows);
        }
        let values = [std::slice::from_ref(&own), arguments].concat();
        if rest.is_empty() {
            return Some(self.inline_method(method, values, result, span));
        }
        Some(self.scaffold(span, |this| {
            let branches = this.deeper(span, |this| {
                let then = this.inline_method(method, values, result, span);
                let otherwise = this.dispatch(rest, receiver, arguments, result, span);
                (vec![then], Vec::from_iter(otherwise))
            });
            StmtKind::If(Formula::Some(own), branches.0, branches.1)
        }))
    }

    /// A copy of the body, or a cut-off. A method's first call is never cut off, so that an
    /// action's footprint holds all that its recursions can do.
    pub fn inline_method(
        &mut self,
        method: &Implementation<'a>,
        values: Vec<SetExpr>,
        result: Option<VarId>,
        span: Span,
    ) -> Stmt {
        let routine = &method.syntax.routine;
        let recursion = &mut self.recursion;
        let repeats = recursion.stack.contains(&(method.owner, routine.name.span));
        let is_too_deep = recursion.stack.len() >= recursion.limit;
        recursion.overflowed |= repeats && !is_too_deep && self.statement_count > MOST_STATEMENTS;
        if repeats && (is_too_deep || recursion.overflowed) {
            self.recurses = true;
            return self.generated(span, |_| StmtKind::Cutoff);
        }
        recursion.stack.push((method.owner, routine.name.span));
        let was_repeating = recursion.is_repeating;
        recursion.is_repeating |= repeats;
        let before = self.work;
        let call = self.generated(span, |this| this.method_body(method, values, result));
        self.context.repeated_work += mem::replace(&mut self.work, before) - before;
        self.recursion.stack.pop();
        self.recursion.is_repeating = was_repeating;
        let name = routine.name.text.clone();
        self.invocations
            .insert(call.id, Invocation { name, result });
        call
    }

    fn method_body(
        &mut self,
        method: &Implementation<'a>,
        values: Vec<SetExpr>,
        result: Option<VarId>,
    ) -> StmtKind {
        let routine = &method.syntax.routine;
        self.note_unread(routine);
        let caller = mem::replace(&mut self.frame, Frame::of(routine));
        let ty = Type {
            kind: Kind::Objects(self.schema.entities[method.owner].family.clone()),
            multiplicity: Multiplicity::AtMostOne,
        };
        let mut vars = vec![self.variable(&method.syntax.receiver, Some(ty), Origin::Fixed)];
        for ((name, _), ty) in routine.params.iter().zip(&method.params) {
            vars.push(self.variable(name, ty.clone(), Origin::Fixed));
        }
        let mut body = Block::new();
        self.frame.exit = Some(Exit {
            result: result.zip(method.returns.clone()),
            flag: self.return_flag(routine, &mut body),
        });
        body.extend(self.block(&routine.body));
        self.frame = caller;
        let arguments = vars.into_iter().zip(values).collect();
        StmtKind::Call { arguments, body }
    }
}
