//! Runs Ruby code over what is known of its values, and writes down what it does to the store.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::rc::Rc;

use super::destroy::Procedures;
use super::state::{Frame, Id, Instance, Outcome, State, WHOLE_ACTION};
use super::value::{Arguments, Value};
use super::writers::Writers;
use crate::import::rails::app::{App, ModelId};
use crate::import::ruby::Place;
use crate::import::spec::{self, Expr, Gap, Op, Routine, Stmt, StmtKind, Type};

/// The parameter from which a routine picks the strings and numbers that it needs.
pub const INPUTS: &str = "inputs";

/// What all the routines of one application share.
pub struct Shared<'a> {
    pub app: &'a App,
    pub writers: Writers,
    pub procedures: RefCell<Procedures>,
    /// The loops that write, and whether each was translated.
    pub loops: RefCell<BTreeSet<(Place, bool)>>,
    /// Names that a variable must not take.
    pub taken: BTreeSet<String>,
}

/// Makes one action or procedure.
pub struct Translator<'a> {
    pub app: &'a App,
    pub shared: &'a Shared<'a>,
    pub state: State,
    pub out: Vec<Stmt>,
    pub frame: Rc<Frame>,
    pub place: Place,
    pub gaps: BTreeSet<Gap>,
    /// The tables that it writes to, if only in columns that the spec leaves out.
    pub touched: BTreeSet<ModelId>,
    /// By the text of the condition that tells them.
    pub outcomes: BTreeMap<String, Outcome>,
    /// The strings, as written, that each local of each frame has been given.
    pub texts: BTreeMap<(Id, String), Vec<String>>,
    /// The methods whose call of themselves has been skipped.
    pub recursions: BTreeSet<Place>,
    /// How many saves may be under way at once.
    pub deepest_save: usize,
    pub context: Context,
    /// How many times it has met code that raises.
    pub raises: usize,
    /// How much more code may be evaluated.
    pub fuel: usize,
    next_id: Id,
}

/// What encloses the code under way.
#[derive(Clone, Default)]
pub struct Context {
    /// How many writes came before the innermost transaction.
    pub transaction: Option<usize>,
    pub in_loop: bool,
    pub in_rescue: bool,
    pub is_validating: bool,
    /// The frame after which nothing is written, so that a run may as well be refused as leave it.
    pub last_frame: Option<Id>,
    /// Whether to render or redirect is to end the request with nothing more written.
    pub is_guard: bool,
    pub calls: Vec<Place>,
    pub saving: Vec<Id>,
}

const FUEL: usize = 150_000;

impl<'a> Translator<'a> {
    pub fn new(shared: &'a Shared<'a>, place: Place) -> Self {
        Self {
            app: shared.app,
            shared,
            state: State::default(),
            out: Vec::new(),
            frame: Rc::new(Frame {
                id: WHOLE_ACTION,
                home: WHOLE_ACTION,
                receiver: Value::Unknown,
                scope: String::new(),
                name: String::new(),
                arguments: Arguments::default(),
                overridden: Vec::new(),
            }),
            place,
            gaps: BTreeSet::new(),
            touched: BTreeSet::new(),
            outcomes: BTreeMap::new(),
            texts: BTreeMap::new(),
            recursions: BTreeSet::new(),
            deepest_save: usize::MAX,
            context: Context::default(),
            raises: 0,
            fuel: FUEL,
            next_id: WHOLE_ACTION + 1,
        }
    }

    pub fn finish(
        mut self,
        name: String,
        place: Place,
        mut params: Vec<(String, Type)>,
    ) -> Routine {
        if self.state.is_dead {
            self.emit(StmtKind::Require(Expr::Bool(false)));
        }
        let mut taken = self.shared.taken.clone();
        taken.extend(params.iter().map(|(name, _)| name.clone()));
        let mut body = spec::tidy(self.out, &taken);
        if spec::uses(&mut body, INPUTS) > 0 {
            params.push((INPUTS.to_owned(), Type::Written("set value".to_owned())));
        }
        Routine {
            name,
            place,
            params,
            body,
            unread: self.gaps.into_iter().collect(),
            ..Routine::default()
        }
    }

    pub fn fresh_id(&mut self) -> Id {
        self.next_id += 1;
        self.next_id - 1
    }

    /// A variable's name, unique until [`spec::tidy`] makes it readable.
    pub fn name(&mut self, hint: &str) -> String {
        format!("{hint}#{}", self.fresh_id())
    }

    pub fn allocate(&mut self, instance: Instance) -> Id {
        let id = self.fresh_id();
        self.state.heap.insert(id, Rc::new(instance));
        id
    }

    pub fn stmt(&self, kind: StmtKind, approximates: Option<&'static str>) -> Stmt {
        let place = self.place.clone();
        Stmt {
            kind,
            place,
            approximates,
        }
    }

    pub fn emit(&mut self, kind: StmtKind) {
        self.out.push(self.stmt(kind, None));
    }

    /// Emits a statement that changes the tables of `models`.
    pub fn write(&mut self, models: &[ModelId], kind: StmtKind) {
        self.touch(models);
        self.state.writes += 1;
        self.emit(kind);
    }

    pub fn touch(&mut self, models: &[ModelId]) {
        self.touched
            .extend(models.iter().map(|&id| self.app.root(id)));
    }

    /// Keeps what an expression is now.
    pub fn freeze(&mut self, hint: &str, value: Expr) -> Expr {
        if matches!(value, Expr::Bool(_) | Expr::Var(_)) || value.is_none() {
            return value;
        }
        let var = self.name(hint);
        self.emit(StmtKind::Let(var.clone(), value));
        Expr::Var(var)
    }

    /// Leaves out the runs in which `condition` is false.
    pub fn assume(&mut self, condition: Expr) {
        match self.state.simplify(condition) {
            Expr::Bool(true) => {}
            Expr::Bool(false) => self.state.is_dead = true,
            condition => {
                self.state.learn(condition.clone(), &self.outcomes);
                // Otherwise what is written stays written, whether or not the run goes on.
                let start = self.context.transaction;
                self.emit(match start.is_some_and(|start| self.state.writes > start) {
                    true => StmtKind::Require(condition),
                    false => StmtKind::Assume(condition),
                });
            }
        }
    }

    /// Records code that may write and is not understood.
    pub fn gap(&mut self, what: impl Into<String>) -> Value {
        let (place, what) = (self.place.clone(), what.into());
        self.gaps.insert(Gap { place, what });
        self.state.writes += 1;
        Value::Unknown
    }

    pub fn within<T>(
        &mut self,
        change: impl FnOnce(&mut Context),
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (outer, place) = (self.context.clone(), self.place.clone());
        change(&mut self.context);
        let result = run(self);
        (self.context, self.place) = (outer, place);
        result
    }

    /// Runs some code from the present state, and leaves that as it is.
    pub fn aside<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> (Side, T) {
        let (state, out) = (self.state.clone(), mem::take(&mut self.out));
        let result = self.within(|_| {}, run);
        let side = Side {
            state: mem::replace(&mut self.state, state),
            out: mem::replace(&mut self.out, out),
        };
        (side, result)
    }

    /// Every row of some models.
    pub fn table(&self, models: &[ModelId]) -> Expr {
        Expr::union(
            models
                .iter()
                .map(|&id| Expr::word(&self.app.model(id).entity)),
        )
    }

    pub fn no_row(&self, models: &[ModelId]) -> Expr {
        let names: Vec<&str> = models
            .iter()
            .map(|&id| &*self.app.model(id).entity)
            .collect();
        Expr::word(format!("none({})", names.join(" | ")))
    }

    /// The members of `rows`, which are of the models `from`, that are of the models `to`, and the
    /// models that those have. `None` if there can be none.
    pub fn narrow(
        &self,
        rows: Expr,
        from: &[ModelId],
        to: &[ModelId],
    ) -> Option<(Expr, Vec<ModelId>)> {
        let within = |id: ModelId, models: &[ModelId]| models.iter().any(|&m| self.app.is_a(id, m));
        if !from.is_empty() && from.iter().all(|&id| within(id, to)) {
            return Some((rows, from.to_vec()));
        }
        let ours = from.iter().filter(|&&id| within(id, to));
        let theirs = to.iter().filter(|&&id| within(id, from));
        let common = Vec::from_iter(ours.chain(theirs).copied().collect::<BTreeSet<_>>());
        let narrowed = |rows: Expr| match rows.is_none() {
            true => self.no_row(&common),
            false => rows.op(Op::Intersection, self.table(&common)),
        };
        (!common.is_empty()).then(|| (narrowed(rows), common.clone()))
    }
}

/// Where some code has led, and what it emitted.
pub struct Side {
    pub state: State,
    pub out: Vec<Stmt>,
}
