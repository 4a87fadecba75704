//! The state of checking one rule, action or procedure, and the variables that are in scope.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Procedure;
use super::entities::Schema;
use super::invoke::Recursion;
use super::methods::Implementation;
use super::report::Report;
use super::returns::Exit;
use super::rules::SharedProperty;
use crate::model::{
    BoundId, EntityId, EnumId, Id, Invocation, Kind, Multiplicity, StmtId, Table, Type, Unread,
    VarId, Variable,
};
use crate::source::{Problem, Span};
use crate::syntax::ast::{Name, Routine};

/// What all the bodies of a spec share.
pub struct Context<'a> {
    pub schema: &'a Schema<'a>,
    pub report: Report<'a>,
    pub bound_names: Vec<String>,
    pub properties: FxHashMap<String, SharedProperty>,
    pub procedures: IndexMap<&'a str, Procedure<'a>>,
    /// By the type that declares them.
    pub methods: BTreeMap<(EntityId, &'a str), Rc<Implementation<'a>>>,
    /// Calls that close a cycle, and so are never inlined.
    pub recursive_calls: FxHashSet<Span>,
    /// What the `set` statements seen so far say about each `let`.
    pub writes: FxHashMap<LetKey, Writes>,
    /// The statements and expressions that inlining and rechecking have added.
    pub repeated_work: usize,
    /// Whether a limit on size or depth has been reported.
    pub over_limit: bool,
}

/// A `let`, by the name of its routine and its rank among that routine's variables. Its own span
/// wouldn't do: a YAML alias can put one `let` in two places.
pub type LetKey = (Span, usize);

#[derive(Clone, Default, PartialEq)]
pub struct Writes {
    /// Some write isn't single.
    pub many: bool,
    /// The other enum values that it is given, where it starts as a bare enum value.
    pub enum_values: BTreeSet<EnumId>,
}

impl<'a> Context<'a> {
    pub fn new(schema: &'a Schema<'a>, report: Report<'a>) -> Self {
        Self {
            schema,
            report,
            bound_names: Vec::new(),
            properties: FxHashMap::default(),
            procedures: IndexMap::new(),
            methods: BTreeMap::new(),
            recursive_calls: FxHashSet::default(),
            writes: FxHashMap::default(),
            repeated_work: 0,
            over_limit: false,
        }
    }

    pub fn binder(&mut self, name: String) -> BoundId {
        self.bound_names.push(name);
        BoundId::from_index(self.bound_names.len() - 1)
    }
}

pub struct Body<'c, 'a> {
    pub context: &'c mut Context<'a>,
    pub schema: &'a Schema<'a>,
    pub frame: Frame<'a>,
    pub place: Place,
    pub variables: Table<VarId, Variable>,
    pub statement_count: usize,
    /// Statements and expressions checked.
    pub work: usize,
    /// Blocks and calls round the current statement.
    pub depth: usize,
    /// Whether calls are inlined, or only checked and listed in `calls`.
    pub inline: bool,
    pub calls: Vec<(usize, Span)>,
    /// The name given to each loop, by its routine and its rank there.
    pub loop_names: FxHashMap<(Span, usize), String>,
    /// The last number given to each name.
    pub loop_numbers: FxHashMap<String, usize>,
    /// Asserts and `ensures`.
    pub properties: FxHashMap<&'a str, Span>,
    /// Whether an error may have hidden an assert.
    pub asserts_hidden: bool,
    /// Whether a `set` has widened a `let`, so that its earlier uses need checking again.
    pub widened: bool,
    /// What the routines read so far leave out, by its place.
    pub unread: IndexMap<Span, Unread>,
    pub recursion: Recursion,
    pub invocations: BTreeMap<StmtId, Invocation>,
    pub recurses: bool,
}

/// The routine that is being read: a procedure sees nothing of its caller.
#[derive(Default)]
pub struct Frame<'a> {
    pub routine: Span,
    pub scope: IndexMap<&'a str, Local>,
    pub lets: usize,
    pub loops: usize,
    /// In a method.
    pub exit: Option<Exit>,
    /// Whether an error may have hidden a variable.
    pub incomplete: bool,
}

impl Frame<'_> {
    pub fn of(routine: &Routine) -> Self {
        Self {
            routine: routine.name.span,
            incomplete: routine.incomplete,
            ..Self::default()
        }
    }
}

/// Which of the words that look back in time an expression may use.
#[derive(Clone, Default)]
pub struct Place {
    pub allows_old: bool,
    pub inside_old: bool,
    /// In a loop's invariant: the kind of that loop's members.
    pub hint: Option<Option<Kind>>,
}

#[derive(Clone)]
pub struct Local {
    pub origin: Origin,
    pub ty: Option<Type>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Origin {
    /// An action's parameter.
    Param(VarId),
    /// A procedure's parameter, or bound by `for`, `pick` or `as`.
    Fixed(VarId),
    Let {
        var: VarId,
        key: LetKey,
        /// A bare enum value doesn't say which enum it is from.
        open_enum: bool,
    },
    /// A procedure's `updates` parameter. Where the procedure is inlined, this is its caller's.
    Updated(VarId),
    Bound(BoundId),
}

impl<'c, 'a> Body<'c, 'a> {
    pub fn new(context: &'c mut Context<'a>) -> Self {
        Self {
            schema: context.schema,
            context,
            frame: Frame::default(),
            place: Place::default(),
            variables: Table::default(),
            statement_count: 0,
            work: 0,
            depth: 0,
            inline: false,
            calls: Vec::new(),
            loop_names: FxHashMap::default(),
            loop_numbers: FxHashMap::default(),
            properties: FxHashMap::default(),
            asserts_hidden: false,
            widened: false,
            unread: IndexMap::new(),
            recursion: Recursion::default(),
            invocations: BTreeMap::new(),
            recurses: false,
        }
    }

    pub fn fail<T>(&mut self, problem: Problem) -> Option<T> {
        self.context.report.fail(problem)
    }

    pub fn note_unread(&mut self, routine: &'a Routine) {
        for item in &routine.unread {
            self.unread.entry(item.span).or_insert_with(|| Unread {
                what: item.what.clone(),
                span: item.span,
                writes: item.writes.as_ref().map(|all| {
                    let resolve = |each| self.schema.written(each, &mut self.context.report);
                    all.iter().filter_map(resolve).collect()
                }),
            });
        }
    }

    pub fn quote(&self, span: Span) -> String {
        self.context.report.quote(span)
    }

    /// Runs `check`, then forgets the variables that it bound.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, incomplete) = (self.frame.scope.len(), self.frame.incomplete);
        let checked = check(self);
        self.frame.scope.truncate(outer);
        self.frame.incomplete = incomplete;
        checked
    }

    /// Adds a variable to the action, and puts it in scope.
    pub fn variable(
        &mut self,
        name: &'a Name,
        ty: Option<Type>,
        origin: impl FnOnce(VarId) -> Origin,
    ) -> VarId {
        let var = self.unnamed(&name.text, ty.as_ref());
        self.bind(name, ty, origin(var));
        var
    }

    /// Adds a variable that the spec can't name.
    pub fn unnamed(&mut self, shown: &str, ty: Option<&Type>) -> VarId {
        let unknown = Type {
            kind: Kind::Nothing,
            multiplicity: Multiplicity::Set,
        };
        self.variables.push(Variable {
            name: shown.to_owned(),
            ty: ty.map_or(unknown, |ty| self.schema.model_type(ty)),
            reassigned: false,
        })
    }

    pub fn bind(&mut self, name: &'a Name, ty: Option<Type>, origin: Origin) {
        let text = name.text.as_str();
        let clash = if let Some(other) = self.frame.scope.get_mut(text) {
            // There is no telling which of the two a later use means.
            other.ty = None;
            Some(("another variable in scope", other.span))
        } else {
            let entity = self.schema.entity_ids.get(text);
            let entity = entity.map(|&id| ("an entity", self.schema.entities[id].syntax.name.span));
            let clash =
                entity.or_else(|| Some(("an enum value", *self.schema.enum_values.get(text)?)));
            let (ty, span) = (ty.filter(|_| clash.is_none()), name.span);
            self.frame.scope.insert(text, Local { origin, ty, span });
            clash
        };
        if let Some((what, other)) = clash {
            let report = &mut self.context.report;
            let message = format!("the variable `{text}` is named like {what}");
            let help = format!(
                "rename it, or the one at {}",
                report.sources.location(other)
            );
            report.add(Problem::new(name.span, message).help(help));
        }
    }
}
