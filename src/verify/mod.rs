//! Decides a model's loops and properties.

mod absence;
mod action;
pub mod boundary;
mod compare;
mod cost;
mod decode;
pub mod driver;
mod emit;
mod focus;
mod hints;
mod ids;
mod induction;
mod ladder;
mod loops;
mod options;
mod partial;
mod query;
mod reasons;
mod route;
mod rules;
mod strategy;
mod use_after_delete;
mod vacuity;

pub use compare::compare;
pub use driver::{ParseShardError, Progress, Shard};
pub use options::{Approach, Options};
use std::num::NonZeroUsize;

use crate::findings::{Scope, SpecReport};
use crate::model::Model;
use crate::source::{self, Diagnostics, FileId, STACK_BYTES};
use driver::Schedule;
use emit::Emitter;
use rules::{RuleIndex, Rules};

/// What all the work on one spec shares.
struct Session<'a> {
    model: &'a Model,
    options: &'a Options,
    rules: RuleIndex,
    /// The rules that the options select as properties.
    selected_rules: Rules,
    emitter: Emitter,
}

impl<'a> Session<'a> {
    fn new(model: &'a Model, options: &'a Options) -> Self {
        Self {
            model,
            options,
            rules: RuleIndex::new(model, options.shortcuts),
            selected_rules: (model.rules.iter())
                .filter(|(_, rule)| options.selects_property(&rule.claim.name))
                .map(|(id, _)| id)
                .collect(),
            emitter: Emitter::new(options.emit_smt.clone()),
        }
    }
}

/// Decides the loops and the properties of the selected actions.
pub fn check(model: &Model, options: &Options) -> Result<SpecReport, Diagnostics> {
    in_one_job(model, options, Scope::Check)
}

/// Decides the loops of the selected actions.
pub fn loops(model: &Model, options: &Options) -> Result<SpecReport, Diagnostics> {
    in_one_job(model, options, Scope::Loops)
}

fn in_one_job(model: &Model, options: &Options, scope: Scope) -> Result<SpecReport, Diagnostics> {
    let schedule = Schedule {
        scope,
        jobs: NonZeroUsize::MIN,
        shard: Shard::default(),
    };
    driver::run(&[(model, options)], schedule, |_| {}).remove(0)
}

fn on_deep_stack<T: Send>(
    model: &Model,
    work: impl FnOnce() -> Result<T, Diagnostics> + Send,
) -> Result<T, Diagnostics> {
    source::on_deep_stack(model.sources.path(FileId(0)), work)
}
