//! `coexec boundary`: whether the change between two versions of a spec stays inside its affected types.
//!
//! `partition` draws the boundary, and `overall` puts the report together. `verdict` judges each
//! action: as `unchanged`, by all of its runs (`pair`) where it reads nothing of its start, or else
//! by a `proof` about the `merge` of both versions. `clients` searches the calls that any client
//! could make.

mod clients;
mod merge;
mod options;
mod overall;
mod pair;
mod partition;
mod privacy;
mod proof;
mod report;
mod shape;
mod starts;
#[cfg(test)]
mod tests;
mod trace;
mod unchanged;
mod verdict;

pub use options::BoundaryOptions;
pub use overall::compare;
