//! The way into the library.

mod batch;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use batch::{Batch, SolverUsage};

use crate::boundary::{self, BoundaryOptions};
use crate::execute::{self, RunOptions};
use crate::findings::{BoundaryReport, ComparedCheck, RunReport, SpecReport};
use crate::model::{Failure, Model, OnDelete, Property, StmtKind, statements};
use crate::source::{Diagnostics, FileId, on_deep_stack};
use crate::verify::Options;
use crate::{compare, solver, typecheck, verify};

/// A spec that has been read and type-checked.
#[derive(Clone, Debug)]
pub struct Spec {
    pub(crate) model: Model,
}

impl Spec {
    /// Reads a spec file.
    ///
    /// # Errors
    /// All that is wrong with it, or that it can't be read.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        let path = path.as_ref();
        on_deep_stack(path, || typecheck::load(path)).map(|model| Self { model })
    }

    /// Reads a spec from text. Findings and errors give `path` as its place.
    ///
    /// # Errors
    /// All that is wrong with it.
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<Self, Diagnostics> {
        let path = path.as_ref();
        on_deep_stack(path, || typecheck::from_text(path, text)).map(|model| Self { model })
    }

    /// Looks at a file's top-level keys, to search folders by: `None` if it is plainly not a spec,
    /// and otherwise the paths in its `include`. A spec with errors is still a spec.
    pub fn survey(path: impl AsRef<Path>) -> Option<Vec<PathBuf>> {
        crate::syntax::survey(path.as_ref())
    }

    /// Decides the selected actions' loops and properties.
    ///
    /// # Errors
    /// The invariants contradict each other, or the queries can't be written where asked.
    pub fn check(&self, options: &Options) -> Result<SpecReport, Diagnostics> {
        verify::check(&self.model, options)
    }

    /// Decides the selected actions' loops alone.
    ///
    /// # Errors
    /// As for [`Spec::check`].
    pub fn loops(&self, options: &Options) -> Result<SpecReport, Diagnostics> {
        verify::loops(&self.model, options)
    }

    /// Measures each model of a loop on the selected checks that a loop can affect, one at a time.
    ///
    /// Each figure is the median of `repeat` runs, or of one if that is zero. Unrolling is measured
    /// for each number of iterations from 1 to `unroll`. [`Options::approach`] is ignored.
    ///
    /// # Errors
    /// As for [`Spec::check`].
    pub fn compare(
        &self,
        options: &Options,
        repeat: u32,
        unroll: u32,
    ) -> Result<Vec<ComparedCheck>, Diagnostics> {
        compare::compare(&self.model, options, repeat, unroll)
    }

    /// Decides whether the change from this version to `new` stays inside the affected types.
    ///
    /// # Errors
    /// The options name a type that neither version has, or the coupling file is wrong.
    pub fn boundary(
        &self,
        new: &Spec,
        options: &BoundaryOptions,
    ) -> Result<BoundaryReport, Diagnostics> {
        self.boundary_with(new, options, |_| {})
    }

    /// As [`Spec::boundary`]. Meanwhile it shows `watch` the report so far, whenever that changes.
    ///
    /// # Errors
    /// As for [`Spec::boundary`].
    pub fn boundary_with(
        &self,
        new: &Spec,
        options: &BoundaryOptions,
        mut watch: impl FnMut(&BoundaryReport) + Send,
    ) -> Result<BoundaryReport, Diagnostics> {
        let compare = || boundary::compare(&self.model, &new.model, options, &mut watch);
        on_deep_stack(self.model.path(), compare)
    }

    /// Runs one action, once, on a store.
    ///
    /// # Errors
    /// There is no such action, or the store or the arguments are wrong or break a rule.
    pub fn run(&self, action: &str, options: &RunOptions) -> Result<RunReport, Diagnostics> {
        execute::run(&self.model, action, options)
    }

    /// Searches every run from the start of each counterexample that is saved in a JSON file.
    ///
    /// # Errors
    /// The file is malformed, or has no counterexample that the options select.
    pub fn replay(
        &self,
        saved: impl AsRef<Path>,
        options: &RunOptions,
    ) -> Result<RunReport, Diagnostics> {
        execute::replay(&self.model, saved.as_ref(), options)
    }

    /// The spec's own file, then those that it includes.
    pub fn files(&self) -> Vec<PathBuf> {
        let paths = (0..).map(|index| self.model.sources.path(FileId(index)));
        let paths = paths.take_while(|path| !path.as_os_str().is_empty());
        paths.map(Path::to_owned).collect()
    }

    /// The files of code that it stands for, as its `at`s name them.
    pub fn origin_files(&self) -> Vec<PathBuf> {
        let paths = self.model.sources.origin_paths().into_iter();
        paths.map(Path::to_owned).collect()
    }

    /// The names that [`Options::action`] can select. Any other selects nothing.
    pub fn action_names(&self) -> BTreeSet<String> {
        let actions = self.model.actions.iter();
        actions.map(|(_, action)| action.name.clone()).collect()
    }

    /// The names that [`Options::property`] can select. Any other selects nothing.
    pub fn property_names(&self) -> BTreeSet<String> {
        let model = &self.model;
        let rules = model.rules.iter().map(|(_, rule)| rule.claim.name.clone());
        let mut names: BTreeSet<_> = rules.collect();
        let restricts: Vec<_> = (model.fields.iter())
            .filter(|(_, field)| field.on_delete == OnDelete::Restrict)
            .map(|(id, _)| Property::Avoids(Failure::Restrict(id)))
            .collect();
        for (_, action) in model.actions.iter() {
            names.extend(
                restricts
                    .iter()
                    .map(|each| model.property_name(action, each)),
            );
            names.extend(action.ensures.iter().map(|claim| claim.name.clone()));
            for stmt in statements(&action.body) {
                if let StmtKind::Assert(claim) = &stmt.kind {
                    names.insert(claim.name.clone());
                }
            }
        }
        names
    }
}

/// The version of the Z3 library in use.
pub fn z3_version() -> String {
    solver::version()
}
