//! Checks and lowers blocks of statements.

use super::body::{Body, Origin, Place};
use super::returns::may_return;
use crate::model::{
    Block, Claim, Id, Kind, Loop, Multiplicity, SetExpr, Stmt, StmtId, StmtKind, Type, VarId,
};
use crate::source::{Problem, Span};
use crate::syntax::ast::{self, Expr, Name};

/// Every later stage recurses over blocks, inlined ones included.
const MAX_DEPTH: usize = 64;

impl<'a> Body<'_, 'a> {
    pub fn block(&mut self, block: &'a [ast::Stmt]) -> Block {
        let Some(first) = block.first() else {
            return Block::new();
        };
        self.deeper(first.span, |this| this.scoped(|this| this.sequence(block)))
    }

    /// Runs `check` one level further in, unless that is too far.
    pub fn deeper<T: Default>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH {
            if self.recursion.is_repeating {
                self.recursion.overflowed = true;
            } else {
                let message =
                    format!("blocks and calls are nested more than {MAX_DEPTH} levels deep");
                self.give_up(Problem::new(span, message));
            }
            return T::default();
        }
        self.depth += 1;
        let checked = check(self);
        self.depth -= 1;
        checked
    }

    fn sequence(&mut self, stmts: &'a [ast::Stmt]) -> Block {
        let mut block = Block::new();
        for (at, stmt) in stmts.iter().enumerate() {
            let first = block.len();
            self.statement(stmt, &mut block);
            if let Some(own) = block.get_mut(first) {
                own.allows_use_after_delete = stmt.allows_use_after_delete;
                own.approximates.clone_from(&stmt.approximates);
            }
            if let Some(flag) = self.flag().filter(|_| may_return(stmt)) {
                block.extend(self.unless_returned(flag, &stmts[at + 1..]));
                break;
            }
        }
        // Most blocks are very short, and inlining makes many.
        block.shrink_to_fit();
        block
    }

    fn next_id(&mut self) -> StmtId {
        self.statement_count += 1;
        self.work += 1;
        StmtId::from_index(self.statement_count - 1)
    }

    /// One of the statements that a method's call or a `return` is lowered to.
    pub fn generated(&mut self, span: Span, kind: impl FnOnce(&mut Self) -> StmtKind) -> Stmt {
        Stmt::new(self.next_id(), span, kind(self))
    }

    /// The same, where the user has written nothing for it: see [`Stmt::is_scaffolding`].
    pub fn scaffold(&mut self, span: Span, kind: impl FnOnce(&mut Self) -> StmtKind) -> Stmt {
        let end = span.start;
        self.generated(Span { end, ..span }, kind)
    }

    fn statement(&mut self, stmt: &'a ast::Stmt, block: &mut Block) {
        use ast::StmtKind as Syntax;
        let id = self.next_id();
        let span = stmt.span;
        let kind = match &stmt.kind {
            Syntax::Create {
                entity,
                binds,
                with,
            } => self.create(entity.as_ref(), binds.as_ref(), with),
            Syntax::Delete(set) => self.delete(set),
            Syntax::Set(target, op, value) => self.assign(target, *op, value),
            Syntax::Let(name, value) => self.declare(name, value),
            Syntax::PickOne(name, set) => {
                self.pick(name, set, Multiplicity::One, StmtKind::PickOne)
            }
            Syntax::PickSubset(name, set) => {
                self.pick(name, set, Multiplicity::Set, StmtKind::PickSubset)
            }
            Syntax::If(condition, then, otherwise) => self.branch(condition, then, otherwise),
            Syntax::Maybe(first, second) => {
                Some(StmtKind::Maybe(self.block(first), self.block(second)))
            }
            Syntax::For(syntax) => self.for_loop(syntax),
            Syntax::Require(condition) => self.formula(condition).map(StmtKind::Require),
            Syntax::Assert(name, condition) => self.assert(name.as_ref(), condition, span),
            Syntax::Call(name, arguments) => self.call(name, arguments),
            Syntax::Invoke(call) => return self.invoke(call, span, block),
            Syntax::Return(value) => {
                self.leave(value.as_ref(), span, block);
                None
            }
            Syntax::Lock(set) => self.lock(set),
            Syntax::Raise(name) => Some(StmtKind::Raise(self.exception(name))),
            Syntax::Try(body, handlers) => Some(self.attempt(body, handlers)),
            Syntax::Transaction(body) => Some(StmtKind::Transaction(self.block(body))),
            Syntax::Invalid { may_bind } => {
                self.frame.incomplete |= may_bind;
                self.asserts_hidden = true;
                None
            }
        };
        block.extend(kind.map(|kind| Stmt::new(id, span, kind)));
    }

    fn delete(&mut self, expr: &'a Expr) -> Option<StmtKind> {
        let set = self.set(expr)?;
        if !matches!(set.kind, Kind::Objects(_) | Kind::Nothing) {
            let (text, kind) = (self.quote(expr.span), self.schema.describe(&set.kind));
            let message = format!("only objects can be deleted, and {text} has the type {kind}");
            let help = "to empty a field, write `set: S.field = none`";
            return self.fail(Problem::new(expr.span, message).help(help));
        }
        Some(StmtKind::Delete(set.expr))
    }

    fn lock(&mut self, expr: &'a Expr) -> Option<StmtKind> {
        let set = self.set(expr)?;
        if !matches!(set.kind, Kind::Objects(_) | Kind::Nothing) {
            let (text, kind) = (self.quote(expr.span), self.schema.describe(&set.kind));
            let message = format!("only objects can be locked, and {text} has the type {kind}");
            return self.fail(Problem::new(expr.span, message).help("lock the row that holds it"));
        }
        Some(StmtKind::Lock(set.expr))
    }

    fn pick(
        &mut self,
        name: &'a Name,
        domain: &'a Expr,
        multiplicity: Multiplicity,
        build: fn(VarId, SetExpr) -> StmtKind,
    ) -> Option<StmtKind> {
        let (domain, kind) = self.set(domain).map(|set| (set.expr, set.kind)).unzip();
        let ty = kind.map(|kind| Type { kind, multiplicity });
        Some(build(self.variable(name, ty, Origin::Fixed), domain?))
    }

    fn branch(
        &mut self,
        condition: &'a Expr,
        then: &'a [ast::Stmt],
        otherwise: &'a [ast::Stmt],
    ) -> Option<StmtKind> {
        let condition = self.formula(condition);
        let (then, otherwise) = (self.block(then), self.block(otherwise));
        Some(StmtKind::If(condition?, then, otherwise))
    }

    fn assert(
        &mut self,
        name: Option<&'a Name>,
        condition: &'a Expr,
        span: Span,
    ) -> Option<StmtKind> {
        match name {
            Some(name) => self.declare_property(name),
            None => self.asserts_hidden = true,
        }
        Some(StmtKind::Assert(Claim {
            formula: self.formula(condition)?,
            name: name?.text.clone(),
            span,
        }))
    }

    fn for_loop(&mut self, syntax: &'a ast::Loop) -> Option<StmtKind> {
        let Some((variable, domain)) = &syntax.head else {
            return self.scoped(|this| {
                this.frame.incomplete = true;
                this.block(&syntax.body);
                None
            });
        };
        let name = self.loop_name(&syntax.name.as_ref().unwrap_or(variable).text);
        let is_bare_name = matches!(&*domain.kind, ast::ExprKind::Name(_));
        let (domain, kind) = self.set(domain).map(|set| (set.expr, set.kind)).unzip();
        let list = match domain {
            Some(SetExpr::Var(var)) if is_bare_name => {
                (self.variables[var].ty.multiplicity == Multiplicity::List).then_some(var)
            }
            _ => None,
        };

        // A hint holds between iterations, so it can't see the loop's variable.
        self.place = Place {
            allows_old: true,
            inside_old: false,
            hint: Some(kind.clone()),
        };
        let hints = self.scoped(|this| {
            this.name_exit(variable.span);
            syntax.hints.iter().map(|hint| this.claim(hint)).collect()
        });
        self.place = Place::default();

        let multiplicity = Multiplicity::One;
        let ty = kind.map(|kind| Type { kind, multiplicity });
        let (var, body) = self.scoped(|this| {
            let var = this.variable(variable, ty, Origin::Fixed);
            let body = match this.flag().filter(|_| syntax.body.iter().any(may_return)) {
                Some(flag) => Vec::from_iter(this.unless_returned(flag, &syntax.body)),
                None => this.block(&syntax.body),
            };
            (var, body)
        });
        Some(StmtKind::For(Loop {
            name,
            var,
            domain: domain?,
            list,
            body,
            hints,
        }))
    }

    /// Numbers a repeated name. The copies of a procedure's loop keep the name of the first.
    fn loop_name(&mut self, wanted: &str) -> String {
        let key = (self.frame.routine, self.frame.loops);
        self.frame.loops += 1;
        if let Some(name) = self.loop_names.get(&key) {
            return name.clone();
        }
        let mut name = wanted.to_owned();
        while self.loop_numbers.contains_key(&name) {
            let number = self.loop_numbers.entry(wanted.to_owned()).or_insert(1);
            *number += 1;
            name = format!("{wanted}#{number}");
        }
        self.loop_numbers.insert(name.clone(), 1);
        self.loop_names.insert(key, name.clone());
        name
    }
}
