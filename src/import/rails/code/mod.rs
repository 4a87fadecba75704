//! Translates what an application does: destroying each model, and each controller action.
//!
//! The code is run over abstract [`value`]s. Methods and callbacks are translated in place, and
//! whatever may write and is not understood becomes a gap.

mod associations;
mod attributes;
mod branch;
mod choices;
mod collections;
mod computed;
mod controllers;
mod destroy;
mod eval;
mod join;
mod loops;
mod methods;
mod plain;
mod queries;
mod records;
mod saving;
mod sql;
mod state;
mod summary;
mod translator;
mod value;
mod writers;

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::app::{App, ModelId, Rule};
use super::inflect;
use crate::import::ruby::{Class, Place};
use crate::import::spec::{self, Expr, Gap, Routine, Type};
use translator::{INPUTS, Shared, Translator};
use writers::Writers;

/// In statements. The prover takes many seconds over a longer one.
const LONGEST_ACTION: usize = 250;

#[derive(Debug, Default)]
pub struct Translation {
    pub procedures: Vec<Routine>,
    pub actions: Vec<Routine>,
    /// The controller actions that write, or may.
    pub writing_actions: usize,
    /// Those of them in which nothing is unread.
    pub full_actions: usize,
    /// Of the loops that write.
    pub loops_read: usize,
    pub loops_unread: usize,
    pub unread: Vec<Gap>,
}

pub fn translate(app: &App) -> Translation {
    let shared = Shared {
        app,
        writers: Writers::of(app),
        procedures: RefCell::default(),
        loops: RefCell::default(),
        taken: taken_names(app),
    };
    let mut translation = Translation {
        actions: app
            .ids()
            .map(|model| destroy_action(&shared, model))
            .collect(),
        ..Translation::default()
    };
    for class in app
        .program
        .classes
        .values()
        .filter(|class| is_routable(app, class))
    {
        for (name, method) in controllers::actions(&app.program, class) {
            let (mut action, touched) =
                controller_action(&shared, class, name, &method.routine.place);
            if touched.is_empty() && action.unread.is_empty() {
                continue;
            }
            translation.writing_actions += 1;
            translation.full_actions += usize::from(action.unread.is_empty());
            action.may_fail = touched
                .iter()
                .flat_map(|&table| value_constraints(app, table))
                .collect();
            translation.actions.push(action);
        }
    }
    let loops = shared.loops.into_inner();
    let unread_loops: BTreeSet<_> = loops
        .iter()
        .filter(|(_, is_read)| !is_read)
        .map(|(place, _)| place)
        .collect();
    translation.loops_unread = unread_loops.len();
    translation.loops_read = loops
        .iter()
        .filter(|(place, _)| !unread_loops.contains(place))
        .count();
    let procedures = shared.procedures.into_inner().into_values().flatten();
    // Each caller has its procedures' gaps already.
    let routines = procedures.map(|procedure| Routine {
        unread: Vec::new(),
        ..procedure.routine
    });
    translation.procedures = routines.collect();
    let unread: BTreeSet<_> = translation
        .actions
        .iter()
        .flat_map(|action| action.unread.clone())
        .collect();
    translation.unread = unread.into_iter().collect();
    translation
}

/// The action, and the tables that it writes. A long one is made again with less detail.
fn controller_action(
    shared: &Shared,
    class: &Class,
    name: &str,
    place: &Place,
) -> (Routine, BTreeSet<ModelId>) {
    let mut made = Default::default();
    for deepest_save in [usize::MAX, 2, 1] {
        let mut translator = Translator::new(shared, place.clone());
        translator.deepest_save = deepest_save;
        translator.request(&class.name, name);
        let touched = translator.touched.clone();
        let mut action =
            translator.finish(format!("{}#{name}", class.name), place.clone(), Vec::new());
        let is_short = spec::length(&mut action.body) <= LONGEST_ACTION;
        made = (action, touched);
        if is_short {
            break;
        }
    }
    made
}

fn destroy_action(shared: &Shared, id: ModelId) -> Routine {
    let model = shared.app.model(id);
    let mut translator = Translator::new(shared, model.place.clone());
    translator.destroy(&[id], Expr::var("row"), true);
    let params = vec![("row".to_owned(), Type::Written(model.entity.clone()))];
    Routine {
        destroys: Some(model.entity.clone()),
        ..translator.finish(
            format!("{}.destroy", model.class),
            model.place.clone(),
            params,
        )
    }
}

/// A controller that only serves as the parent of others is named after no model.
fn is_routable(app: &App, class: &Class) -> bool {
    let is_parent =
        (app.program.classes.values()).any(|other| other.superclass.as_ref() == Some(&class.name));
    let model = inflect::camelize(&inflect::singularize(&controllers::controller_name(
        &class.name,
    )));
    let has_model = app.program.resolve(&model, &class.name).is_some();
    !class.is_module
        && class.name.ends_with("Controller")
        && (!is_parent || has_model || class.name == "ApplicationController")
}

/// The constraints on a table's strings and numbers. Those are chosen freely, so a failure on one
/// would say nothing of the code.
fn value_constraints(app: &App, table: ModelId) -> BTreeSet<String> {
    let models = app
        .ids()
        .filter(|&id| app.root(id) == table)
        .map(|id| app.model(id));
    let constraints = models.flat_map(|model| {
        model
            .constraints
            .iter()
            .filter(|constraint| match &constraint.rule {
                Rule::Present(field) => model.column(field).is_some(),
                Rule::Unique { fields, .. } => {
                    fields.iter().any(|field| model.column(field).is_some())
                }
            })
    });
    constraints
        .map(|constraint| constraint.name.clone())
        .collect()
}

fn taken_names(app: &App) -> BTreeSet<String> {
    let columns = app.models.iter().flat_map(|model| &model.columns);
    let values = columns.flat_map(|column| column.enum_values());
    values
        .map(|value| value.name.clone())
        .chain([INPUTS.to_owned()])
        .collect()
}
