//! Says what each statement of a run did.

use std::collections::BTreeMap;

use super::changes::changes;
use super::digest::worth_telling;
use super::names::Names;
use crate::findings::{Step, StepKind, Value};
use crate::interpreter::{Atom, Deletion, Delta, Event, EventKind, Fact, Object, Run};
use crate::model::{FieldId, Multiplicity, Stmt, StmtId, StmtKind, WriteOp, statements};

const STALE_KEY: &str = "a stale key";

/// How much of a run is told.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Full,
    /// Less, if the run is long and its action stands for some code.
    Digest,
}

/// Those that are told, and how many are left out.
pub fn steps(names: &mut Names<'_>, events: &[Event], detail: Detail) -> (Vec<Step>, usize) {
    let statements: BTreeMap<_, _> = statements(&names.action.body)
        .into_iter()
        .map(|s| (s.id, s))
        .collect();
    let is_generated = names.model.is_generated(names.action);
    let is_maybe = |event: &Event| {
        (statements.get(&event.stmt)).is_some_and(|it| matches!(it.kind, StmtKind::Maybe(..)))
    };
    let told = match detail == Detail::Digest && is_generated {
        true => worth_telling(events, is_maybe),
        false => vec![true; events.len()],
    };
    let mut narrator = Narrator {
        names,
        omitted: 0,
        progress: BTreeMap::new(),
        hidden: Vec::new(),
        at_commit: false,
    };
    let steps = (events.iter().zip(told))
        .filter_map(|(event, is_told)| narrator.step(statements.get(&event.stmt)?, event, is_told))
        .collect();
    (steps, narrator.omitted)
}

/// With `to_the_end`, a run that keeps its earlier writes is shown undoing its open transaction.
pub fn steps_of_run(
    names: &mut Names<'_>,
    run: &Run,
    to_the_end: bool,
    detail: Detail,
) -> (Vec<Step>, usize) {
    let mut events = run.events.clone();
    if let Some(last) = run
        .events
        .last()
        .filter(|_| to_the_end && run.kept(names.model).is_some())
    {
        let outermost = statements(&names.action.body)
            .into_iter()
            .find(|stmt| matches!(stmt.kind, StmtKind::Transaction(_)) && stmt.contains(last.stmt));
        let began = outermost.and_then(|stmt| run.events.iter().rfind(|each| each.stmt == stmt.id));
        events.extend(began.map(|began| Event {
            kind: EventKind::RolledBack,
            ..began.clone()
        }));
    }
    steps(names, &events, detail)
}

struct Narrator<'n, 'a> {
    names: &'n mut Names<'a>,
    omitted: usize,
    /// For each loop reached, how many iterations have begun and how many there are.
    progress: BTreeMap<StmtId, (usize, usize)>,
    /// The depths of the enclosing `if`s and transactions that are not shown, and so don't indent.
    hidden: Vec<usize>,
    /// Whether the last event was a commit that failed.
    at_commit: bool,
}

impl Narrator<'_, '_> {
    fn step(&mut self, stmt: &Stmt, event: &Event, is_told: bool) -> Option<Step> {
        let kind = match event.kind {
            EventKind::Rescued => StepKind::Rescue,
            EventKind::RolledBack => StepKind::Rollback,
            _ => kind_of(&stmt.kind),
        };
        self.hidden.retain(|&depth| depth < event.depth);
        let follows_commit = std::mem::replace(&mut self.at_commit, kind == StepKind::Commit);
        let mut span = event.span;
        if stmt.is_scaffolding() {
            match (&stmt.kind, &event.kind) {
                (StmtKind::Assert(claim), EventKind::Checked(false)) => span = claim.span,
                (_, EventKind::Raised(_)) => {}
                // Of a lone write, only one that fails at its commit has anything to undo.
                (_, EventKind::RolledBack) if follows_commit => {}
                _ => {
                    self.hidden.extend(
                        matches!(event.kind, EventKind::Branched(_) | EventKind::Entered)
                            .then_some(event.depth),
                    );
                    return None;
                }
            }
        }
        if !is_told {
            self.hidden.push(event.depth);
            self.omitted += 1;
            return None;
        }
        let mut choice = None;
        let effect = match &event.kind {
            EventKind::Created(object) => self.creation(object, &event.delta),
            EventKind::Deleted(deletion) => self.deletion(deletion, &event.delta),
            EventKind::Wrote { owners, value } => self.write(stmt, owners, value, &event.delta),
            EventKind::Assigned(var, members) => self.names.variable(*var, members).to_string(),
            EventKind::Picked(var, members) => {
                let picked = self.names.variable(*var, members);
                choice = Some(picked.value.clone());
                format!("picks {picked}")
            }
            EventKind::Branched(taken) if kind == StepKind::Maybe => {
                choice = Some(Value::Bool(*taken));
                if *taken { "taken" } else { "not taken" }.to_owned()
            }
            EventKind::Branched(truth) => truth.to_string(),
            EventKind::LoopReached(0) => "no iterations".to_owned(),
            EventKind::LoopReached(total) => {
                self.progress.insert(stmt.id, (0, *total));
                return None;
            }
            EventKind::Iteration(var, iteration) => {
                let (begun, total) = self.progress.entry(stmt.id).or_default();
                *begun += 1;
                let name = &self.names.action.variables[*var].name;
                let member = choice.insert(self.names.atom(&iteration.member));
                format!("iteration {begun} of {total}: {name} = {member}")
            }
            EventKind::Checked(_) if stmt.is_scaffolding() => {
                "fails: there is no receiver".to_owned()
            }
            EventKind::Checked(held) => if *held { "holds" } else { "fails" }.to_owned(),
            EventKind::Called(arguments) => {
                let bound = arguments
                    .iter()
                    .map(|(var, members)| self.names.variable(*var, members).to_string());
                bound.collect::<Vec<_>>().join(", ")
            }
            EventKind::Locked(rows) if rows.is_empty() => "nothing to lock".to_owned(),
            EventKind::Locked(rows) => format!("locks {}", self.names.objects(rows)),
            EventKind::Raised(all) if kind == StepKind::Commit => {
                let (model, action) = (self.names.model, self.names.action);
                let names = all.iter().map(|each| model.exception_name(action, each));
                format!("raises {}", Vec::from_iter(names).join(", "))
            }
            EventKind::RolledBack if stmt.is_scaffolding() => "undoes that write".to_owned(),
            EventKind::RolledBack => "undoes the transaction's writes".to_owned(),
            EventKind::Entered | EventKind::Raised(_) | EventKind::Rescued => String::new(),
        };
        let sources = &self.names.model.sources;
        Some(Step {
            kind,
            location: sources.origin(span),
            depth: event.depth - self.hidden.len(),
            // The value of `maybe` is a whole block, which has steps of its own.
            source: match kind {
                StepKind::Maybe => "maybe:".to_owned(),
                StepKind::Try => "try:".to_owned(),
                StepKind::Transaction => "transaction:".to_owned(),
                StepKind::Rescue => format!("rescue: {}", one_line(sources.text(span))),
                StepKind::Commit => "(commit)".to_owned(),
                StepKind::Rollback => "(rollback)".to_owned(),
                _ => one_line(sources.text(span)),
            },
            effect,
            choice,
            changes: changes(self.names, event),
        })
    }

    fn creation(&mut self, object: &Object, delta: &Delta) -> String {
        let mut text = format!("creates {}", self.names.object(object));
        let model = self.names.model;
        let mut joint = " with";
        for &id in &model.entities[object.entity].fields {
            let held = delta.created.iter().filter_map(|fact| match fact {
                Fact::Field(field, _, held) if *field == id => Some(held),
                _ => None,
            });
            let held: Vec<_> = held.collect();
            let is_stale = delta.created.contains(&Fact::Stale(id, object.clone()));
            if is_stale || !held.is_empty() {
                let field = &model.fields[id];
                let value = match is_stale {
                    true => STALE_KEY.to_owned(),
                    false => self.names.value(&field.ty, held).to_string(),
                };
                text += &format!("{joint} {} = {value}", field.name);
                joint = ",";
            }
        }
        text
    }

    fn deletion(&mut self, deletion: &Deletion, delta: &Delta) -> String {
        if deletion.named.is_empty() {
            return "nothing to delete".to_owned();
        }
        let names = &mut *self.names;
        let named = names.objects(&deletion.named);
        if !deletion.restricted.is_empty() {
            return format!("fails to delete {named}");
        }
        let mut parts = vec![format!("deletes {named}")];
        if !deletion.cascaded.is_empty() {
            let owners = deletion.cascaded.iter().map(|link| &link.owner);
            parts.push(format!("cascades to {}", names.objects(owners)));
        }
        for fact in &delta.deleted {
            if let Fact::Field(field, owner, held) = fact
                && !delta.deleted.contains(&Fact::Live(owner.clone()))
            {
                let cell = names.cell(owner, *field);
                let many = names.model.fields[*field].ty.multiplicity == Multiplicity::Set;
                parts.push(
                    if delta.created.contains(&Fact::Stale(*field, owner.clone())) {
                        format!("leaves {cell} dangling")
                    } else if many {
                        format!("{cell} loses {}", names.atom(held))
                    } else {
                        format!("clears {cell}")
                    },
                );
            }
        }
        parts.join("; ")
    }

    fn write(&mut self, stmt: &Stmt, owners: &[Object], value: &[Atom], delta: &Delta) -> String {
        let mut writes = Vec::new();
        if let StmtKind::SetField {
            fields, op, stale, ..
        } = &stmt.kind
        {
            let value = (!stale).then_some(value);
            writes.extend(
                owners
                    .iter()
                    .filter_map(|owner| self.assignment(owner, fields, *op, value)),
            );
        }
        if writes.is_empty() {
            "no row to write to".to_owned()
        } else if *delta == Delta::default() {
            writes.join("; ") + " (no change)"
        } else {
            writes.join("; ")
        }
    }

    /// `None` where the owner's type has none of the fields. With no value, it writes a stale key.
    fn assignment(
        &mut self,
        owner: &Object,
        fields: &[FieldId],
        op: WriteOp,
        value: Option<&[Atom]>,
    ) -> Option<String> {
        let model = self.names.model;
        let own = &model.entities[owner.entity].fields;
        let field = *fields.iter().find(|field| own.contains(field))?;
        let op = match op {
            WriteOp::Assign => "=",
            WriteOp::Add => "+=",
            WriteOp::Remove => "-=",
        };
        let value = match value {
            Some(value) => self.names.value(&model.fields[field].ty, value).to_string(),
            None => STALE_KEY.to_owned(),
        };
        Some(format!("{} {op} {value}", self.names.cell(owner, field)))
    }
}

/// Source text, which YAML may have folded, on one line.
fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn kind_of(stmt: &StmtKind) -> StepKind {
    match stmt {
        StmtKind::Create { .. } => StepKind::Create,
        StmtKind::Delete(_) => StepKind::Delete,
        StmtKind::SetField { .. } | StmtKind::SetVar(..) => StepKind::Set,
        StmtKind::Let(..) => StepKind::Let,
        StmtKind::PickOne(..) | StmtKind::PickSubset(..) => StepKind::Pick,
        StmtKind::If(..) => StepKind::If,
        StmtKind::Maybe(..) => StepKind::Maybe,
        StmtKind::For(_) => StepKind::For,
        StmtKind::Require(_) => StepKind::Require,
        StmtKind::Assert(_) | StmtKind::Cutoff | StmtKind::Havoc(_) => StepKind::Assert,
        StmtKind::Call { .. } => StepKind::Call,
        StmtKind::Lock(_) => StepKind::Lock,
        StmtKind::Raise(_) => StepKind::Raise,
        StmtKind::Try(..) => StepKind::Try,
        StmtKind::Transaction(_) => StepKind::Transaction,
        StmtKind::Commit(_) => StepKind::Commit,
    }
}
