//! Decides a model's loops and properties: which queries to ask, and in what order.
//!
//! Nothing here can make a verdict wrong, since each takes a value that only `evidence` makes.
//! A check goes `driver` → `check` → `portfolio`, which alternates `proof_attempts` and `search`.

mod action;
mod check;
mod cost;
mod decode;
pub mod driver;
mod emit;
mod empty_sorts;
mod goal;
mod hints;
mod ids;
mod induction;
mod joint_proof;
mod joint_search;
mod lints;
mod loops;
mod memory;
mod metered;
mod model_advice;
mod options;
mod portfolio;
mod proof_attempts;
mod reasons;
mod recall;
mod rules;
mod search;
mod slicing;
mod spec;
mod unread_code;
mod use_after_delete;
mod vacuity;

use std::num::NonZeroUsize;

pub use action::ActionContext;
pub use cost::Cost;
pub use driver::{ParseShardError, Progress, Shard};
pub use loops::Loops;
pub use options::{Approach, Options};
pub use portfolio::Decision;
pub use spec::SpecContext;

use crate::findings::{Scope, SpecReport};
use crate::model::Model;
use crate::source::Diagnostics;
use driver::Schedule;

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
        budget: None,
    };
    driver::run(&[(model, options)], schedule, |_| {}).remove(0)
}
