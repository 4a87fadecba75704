//! Values that the code does not determine, as choices in the spec.

use super::state::Instance;
use super::translator::{INPUTS, Translator};
use super::value::{Relation, Value};
use crate::import::rails::app::{ColumnKind, ModelId};
use crate::import::rails::inflect;
use crate::import::spec::{Expr, StmtKind};

pub const UNKNOWN_QUERY: &str = "an unknown query";
const UNKNOWN_VALUE: &str = "an unknown value";

/// Whether a search can come back empty.
#[derive(Clone, Copy)]
pub enum Finding {
    Always,
    IfAny,
    Perhaps,
}

impl Translator<'_> {
    /// A variable's name for rows of these models.
    pub fn hint(&self, models: &[ModelId]) -> String {
        match models {
            [only] => inflect::underscore(&self.app.model(*only).entity),
            _ => "record".to_owned(),
        }
    }

    pub fn any_subset(&mut self, hint: &str, set: Expr, why: Option<&'static str>) -> Expr {
        let var = self.name(hint);
        self.out
            .push(self.stmt(StmtKind::PickSubset(var.clone(), set), why));
        Expr::Var(var)
    }

    /// The rows that a relation has now.
    pub fn load(&mut self, rows: &Relation) -> Expr {
        let hint = inflect::pluralize(&self.hint(&rows.models));
        match rows.is_known() || rows.set.is_none() {
            true => self.freeze(&hint, rows.set.clone()),
            false => self.any_subset(&hint, rows.set.clone(), Some(UNKNOWN_QUERY)),
        }
    }

    /// One member of `set`, or else `empty`, which also gives the variable its type.
    fn pick(
        &mut self,
        hint: &str,
        set: Expr,
        empty: Expr,
        finding: Finding,
        why: Option<&'static str>,
    ) -> Expr {
        let (var, member) = (self.name(hint), self.name(hint));
        let pick = self.stmt(StmtKind::Pick(member.clone(), set.clone()), why);
        let keep = self.stmt(StmtKind::SetVar(var.clone(), Expr::var(&member)), None);
        let search = match finding {
            Finding::Always => {
                self.out.push(pick);
                return Expr::Var(member);
            }
            Finding::IfAny => {
                self.stmt(StmtKind::If(set.some(), vec![pick, keep], Vec::new()), None)
            }
            Finding::Perhaps => self.stmt(StmtKind::Maybe(vec![pick, keep], Vec::new()), why),
        };
        self.emit(StmtKind::Let(var.clone(), empty));
        self.out.push(search);
        Expr::Var(var)
    }

    pub fn pick_record(
        &mut self,
        models: &[ModelId],
        set: Expr,
        finding: Finding,
        why: Option<&'static str>,
    ) -> Value {
        if set.is_none() {
            return Value::Nil;
        }
        let row = self.pick(&self.hint(models), set, self.no_row(models), finding, why);
        match finding {
            Finding::Always => {
                Value::Record(self.allocate(Instance::new(models.to_vec(), row, Expr::Bool(true))))
            }
            _ => self.record(models, row),
        }
    }

    /// The record for a set of at most one row.
    pub fn record(&mut self, models: &[ModelId], row: Expr) -> Value {
        let row = self.freeze(&self.hint(models), row);
        let exists = self.freeze("found", row.clone().some());
        Value::Record(self.allocate(Instance::new(models.to_vec(), row, exists)))
    }

    /// Any record that `source` might stand for.
    pub fn any_record(&mut self, models: &[ModelId], source: &Value) -> Value {
        let (finding, why) = latitude(source);
        self.pick_record(models, self.table(models), finding, why)
    }

    /// What a column that is no boolean holds when it is given `source`.
    pub fn scalar(&mut self, hint: &str, kind: &ColumnKind, source: &Value) -> Expr {
        let (finding, why) = latitude(source);
        match (kind, source) {
            (_, Value::Nil) => Expr::none(),
            (_, Value::Scalar(other, held)) if other == kind => held.clone(),
            (ColumnKind::Enum(values), _) => {
                if let Some(value) = values
                    .iter()
                    .find(|value| source.text() == Some(&value.label))
                {
                    return Expr::word(&value.name);
                }
                let all = Expr::union(values.iter().map(|value| Expr::word(&value.name)));
                self.pick(hint, all, Expr::none(), Finding::Always, why)
            }
            _ => {
                let known = match source {
                    Value::Param(path) | Value::Text(path) => Some(path),
                    _ => None,
                };
                if let Some(held) = known.and_then(|path| self.state.inputs.get(path)) {
                    return held.clone();
                }
                let held = self.pick(
                    hint,
                    Expr::var(INPUTS),
                    Expr::word("none(value)"),
                    finding,
                    why,
                );
                self.state
                    .inputs
                    .extend(known.map(|path| (path.clone(), held.clone())));
                held
            }
        }
    }
}

/// A request can hold anything, so to choose its parameters freely is no approximation.
fn latitude(source: &Value) -> (Finding, Option<&'static str>) {
    match source {
        Value::Param(_) => (Finding::Perhaps, None),
        Value::Unknown | Value::Scalar(..) | Value::Key(..) | Value::Record(_) => {
            (Finding::Perhaps, Some(UNKNOWN_VALUE))
        }
        _ => (Finding::Always, Some(UNKNOWN_VALUE)),
    }
}
