//! Proves that the actions on a data store keep its invariants, for stores of every size, or
//! shows a small run that breaks one.
//!
//! ```
//! use coexec::findings::CheckVerdict;
//! use coexec::{Options, Spec};
//!
//! let text = "
//! entities:
//!   User:
//!   Post:
//!     fields:
//!       author: {type: User, required: true, inverse: posts}
//! actions:
//!   destroy_user:
//!     params: {user: User}
//!     do:
//!       - for: post in user.posts
//!         do:
//!           - delete: post
//!       - delete: user
//!   destroy_user_only:
//!     params: {user: User}
//!     do:
//!       - delete: user
//! ";
//! let report = Spec::parse("forum.yaml", text)?.check(&Options::default())?;
//!
//! assert_eq!(report.checks[0].verdict, CheckVerdict::Proved);
//! let CheckVerdict::Violated { counterexample } = &report.checks[1].verdict else {
//!     panic!("deleting only the user leaves a post without an author");
//! };
//! assert_eq!(counterexample.culprits, ["Post#1"]);
//! # Ok::<(), coexec::Diagnostics>(())
//! ```

mod api;
mod baseline;
mod boundary;
mod cache;
mod compare;
#[cfg(test)]
mod conformance;
mod encode;
mod evidence;
mod execute;
mod explain;
pub mod findings;
mod import;
mod infer;
mod interpreter;
mod logic;
mod model;
mod paths;
mod report;
mod scan;
mod slicing;
mod solver;
#[cfg(test)]
mod soundness;
mod source;
mod symbolic;
mod syntax;
mod typecheck;
mod verify;

pub use api::{Batch, SolverUsage, Spec, z3_version};
pub use baseline::{Baseline, Coverage};
pub use boundary::BoundaryOptions;
pub use execute::RunOptions;
pub use import::{
    Import, ImportCoverage, ImportOptions, ImportProgress, LeftOut, SqlImport, Tally, Unread,
    import_rails, import_rails_with, import_sql,
};
pub use report::Format;
// For the command line alone, and no part of the API.
pub use source::{Diagnostic, Diagnostics, Severity};
pub use verify::{Approach, Options, ParseShardError, Progress, Shard};
#[doc(hidden)]
pub use {findings::scan::ScanReport, scan::Scan, source::printable};

/// Code that must not compile, which `tests/architecture` tries to.
#[cfg(forgeries)]
#[path = "../tests/architecture/forgeries/attempts.rs"]
mod forgeries;

/// Runs the example in the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/cli.md")]
struct CliPage;
