//! Checks actions: their parameters, bodies, `ensures` and `may_fail`.

use std::collections::BTreeSet;
use std::mem;

use rustc_hash::FxHashMap;

use super::body::{Body, Context, Frame, Origin};
use super::calls::MAX_REPEATED_WORK;
use super::exceptions::link_asserts;
use super::invoke::RECURSION_LIMITS;
use super::never_deleted::NeverDeleted;
use crate::model::{Action, ActionId, Block, Failure, Multiplicity, Table, VarId};
use crate::source::Problem;
use crate::syntax::ast::{Name, Routine};

impl<'a> Context<'a> {
    pub fn actions(
        &mut self,
        routines: &'a [Routine],
        kept: &NeverDeleted,
    ) -> Table<ActionId, Action> {
        let mut actions = Table::default();
        let mut seen = FxHashMap::default();
        for routine in routines {
            if let Some(first) = seen.insert(&routine.name.text, routine.name.span) {
                self.report.defined_twice(&routine.name, first);
            }
            let action = self.settle(&routine.name, |body| body.action(routine));
            let destroys = routine.destroys.as_ref();
            let destroys = destroys.and_then(|name| self.schema.entity(name, &mut self.report));
            if !destroys.is_some_and(|entity| kept.covers(self.schema, entity)) {
                actions.push(action);
            }
        }
        actions
    }

    /// Checks a routine again and again until no `let` widens and its recursions fit.
    /// Only the last pass is kept.
    pub fn settle<T>(&mut self, routine: &Name, check: impl Fn(&mut Body<'_, 'a>) -> T) -> T {
        let (problems, binders) = (self.report.problems.len(), self.bound_names.len());
        let mut limits = RECURSION_LIMITS.into_iter().peekable();
        loop {
            let mut body = Body::new(self);
            body.recursion.limit = limits.peek().copied().unwrap_or_default();
            let checked = check(&mut body);
            if body.recursion.overflowed {
                limits.next();
            }
            if !(body.widened || body.recursion.overflowed) || body.context.over_limit {
                return checked;
            }
            body.context.repeated_work += body.work;
            if body.context.repeated_work > MAX_REPEATED_WORK {
                let message = format!("`{}` is too large to check", routine.text);
                body.give_up(Problem::new(routine.span, message));
                return checked;
            }
            self.report.problems.truncate(problems);
            self.bound_names.truncate(binders);
        }
    }
}

impl<'a> Body<'_, 'a> {
    fn action(&mut self, syntax: &'a Routine) -> Action {
        self.frame = Frame::of(syntax);
        self.inline = true;
        self.note_unread(syntax);
        let params = syntax.params.iter().map(|(name, ty)| {
            let report = &mut self.context.report;
            let ty = ty
                .as_ref()
                .and_then(|ty| self.schema.resolve(ty, Multiplicity::One, report));
            self.variable(name, ty, Origin::Param)
        });
        let params = params.collect();
        let body = self.block(&syntax.body);
        // Now, while the only properties of its own are its asserts.
        let may_fail = syntax.may_fail.iter().filter_map(|name| self.failure(name));
        let may_fail: BTreeSet<_> = may_fail.collect();
        self.place.allows_old = true;
        let ensures = syntax.ensures.iter().map(|claim| {
            self.declare_property(&claim.name);
            self.claim(claim)
        });
        let ensures = ensures.collect();
        Action {
            ensures,
            may_fail,
            atomic: syntax.atomic,
            deferred: syntax.atomic || syntax.deferred,
            routes: syntax.routes.clone(),
            reached: syntax.reached,
            on_demand: syntax.on_demand,
            ..self.finish(&syntax.name, params, body)
        }
    }

    pub fn finish(&mut self, name: &Name, params: Vec<VarId>, mut body: Block) -> Action {
        link_asserts(&mut body);
        Action {
            name: name.text.clone(),
            params,
            body,
            unread: mem::take(&mut self.unread).into_values().collect(),
            variables: mem::take(&mut self.variables),
            invocations: mem::take(&mut self.invocations),
            recurses: mem::take(&mut self.recurses),
            ..Action::idle(name.span)
        }
    }

    /// The copies of a procedure's assert are one property.
    pub fn declare_property(&mut self, name: &'a Name) {
        let own = *self.properties.entry(&name.text).or_insert(name.span);
        let shared = self.context.properties.get(&name.text);
        let first = shared.map_or(own, |shared| shared.span);
        if first != name.span {
            self.context.report.defined_twice(name, first);
        }
    }

    fn failure(&mut self, name: &Name) -> Option<Failure> {
        let text = name.text.as_str();
        if self.properties.contains_key(text) {
            return Some(Failure::Assert(name.text.clone()));
        }
        let kinds = "`may_fail` lists the action's asserts, `restrict` fields and constraints";
        let problem = match self.context.properties.get(text) {
            Some(shared) if shared.failure.is_some() => return shared.failure.clone(),
            Some(_) => {
                let message = format!("`{text}` is an invariant, which no action may break");
                Problem::new(name.span, message).help(kinds)
            }
            None if self.asserts_hidden => return None,
            None => {
                let shared = self.context.properties.iter();
                let failures = shared.filter(|(_, shared)| shared.failure.is_some());
                let known = failures
                    .map(|(name, _)| name.as_str())
                    .chain(self.properties.keys().copied());
                let help = self.context.report.suggest(text, known);
                let message = format!("`{text}` is not a way in which this action can fail");
                Problem::new(name.span, message).help(help.as_deref().unwrap_or(kinds))
            }
        };
        self.fail(problem)
    }
}
