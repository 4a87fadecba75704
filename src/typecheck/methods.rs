//! The methods of each entity: their signatures, inheritance, and place in the model.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::body::{Body, Context, Origin};
use crate::model::{self, Action, EntityId, Kind, Multiplicity, SetExpr, Type};
use crate::source::Problem;
use crate::syntax::ast;

/// One implementation.
pub struct Implementation<'a> {
    pub owner: EntityId,
    pub syntax: &'a ast::Method,
    pub params: Vec<Option<Type>>,
    /// `Some(None)` where the type has an error.
    pub returns: Option<Option<Type>>,
}

impl Implementation<'_> {
    /// Whether the two differ in a type, for all that errors let one tell.
    pub fn differs_from(&self, other: &Self) -> bool {
        let differ = |(a, b): (&Option<Type>, &Option<Type>)| a.is_some() && b.is_some() && a != b;
        let is_whole = !self.syntax.routine.incomplete && !other.syntax.routine.incomplete;
        is_whole
            && (self.params.len() != other.params.len()
                || self.returns.is_some() != other.returns.is_some()
                || self.params.iter().zip(&other.params).any(differ)
                || self.returns.iter().zip(&other.returns).any(differ))
    }
}

impl<'a> Context<'a> {
    pub fn declare_methods(&mut self) {
        let schema = self.schema;
        for (owner, entity) in schema.entities.iter() {
            for syntax in &entity.syntax.methods {
                let mut resolve =
                    |ty: &Option<ast::Type>, what| self.passed_type(ty.as_ref()?, what);
                let params = syntax.routine.params.iter();
                let method = Implementation {
                    owner,
                    syntax,
                    params: Vec::from_iter(
                        params.map(|(_, ty)| resolve(ty, "a method's parameter")),
                    ),
                    returns: (syntax.returns.as_ref()).map(|ty| resolve(ty, "a method's result")),
                };
                let key = (owner, syntax.routine.name.text.as_str());
                self.methods.insert(key, Rc::new(method));
            }
        }
        for (&(owner, text), method) in &self.methods {
            let inherited = (schema.entities[owner].parent).and_then(|up| self.method(up, text));
            if let Some(inherited) = inherited.filter(|other| other.differs_from(method)) {
                let message = format!("`{text}` overrides a method that has another signature");
                let other = self
                    .report
                    .sources
                    .location(inherited.syntax.routine.name.span);
                let help =
                    format!("give it the parameter types and `returns` of the one at {other}");
                let problem = Problem::new(method.syntax.routine.name.span, message);
                self.report.add(problem.help(help));
            }
        }
    }

    /// The implementation that an object of exactly this type runs.
    pub fn method(&self, entity: EntityId, name: &'a str) -> Option<Rc<Implementation<'a>>> {
        let mut lineage = self.schema.lineage(entity);
        lineage.find_map(|up| self.methods.get(&(up, name)).cloned())
    }

    pub fn method_names(&self, entity: EntityId) -> BTreeSet<&'a str> {
        let schema = self.schema;
        let all = (schema.lineage(entity)).flat_map(|up| &schema.entities[up].syntax.methods);
        all.map(|each| each.routine.name.text.as_str()).collect()
    }

    /// Checks every method that the type has, as called on that type.
    pub fn methods_of(&mut self, entity: EntityId) -> BTreeMap<String, model::Method> {
        let names = self.method_names(entity).into_iter();
        let checked = names.filter_map(|text| {
            let method = self.method(entity, text)?;
            let name = &method.syntax.routine.name;
            let checked = model::Method {
                fingerprint: self.fingerprint(&method.syntax.routine),
                entry: self.settle(name, |body| body.entry(entity, &method)),
            };
            Some((text.to_owned(), checked))
        });
        checked.collect()
    }

    fn fingerprint(&self, routine: &'a ast::Routine) -> String {
        let mut called = BTreeMap::new();
        let mut pending: Vec<_> = routine.body.iter().collect();
        while let Some(stmt) = pending.pop() {
            pending.extend(stmt.blocks().into_iter().flatten());
            if let ast::StmtKind::Call(name, _) = &stmt.kind
                && let Some(procedure) = self.procedures.get(name.text.as_str())
                && (called.insert(&name.text, &procedure.syntax.canonical)).is_none()
            {
                pending.extend(&procedure.syntax.body);
            }
        }
        let mut text = routine.canonical.clone();
        text.extend(called.iter().map(|(name, own)| format!("\n{name}={own}")));
        text
    }
}

impl<'a> Body<'_, 'a> {
    fn entry(&mut self, entity: EntityId, method: &Implementation<'a>) -> Action {
        let routine = &method.syntax.routine;
        self.inline = true;
        let ty = Type {
            kind: Kind::Objects([entity].into()),
            multiplicity: Multiplicity::One,
        };
        let mut params = vec![self.variable(&method.syntax.receiver, Some(ty), Origin::Param)];
        for ((name, _), ty) in routine.params.iter().zip(&method.params) {
            params.push(self.variable(name, ty.clone(), Origin::Param));
        }
        let mut body = Vec::new();
        let result = self.result(method, None, routine.name.span, &mut body);
        let values = params.iter().map(|&param| SetExpr::Var(param)).collect();
        body.push(self.inline_method(method, values, result, routine.name.span));
        let owner = &self.schema.entities[entity].syntax.name.text;
        Action {
            name: format!("{owner}.{}", routine.name.text),
            ..self.finish(&routine.name, params, body)
        }
    }
}
