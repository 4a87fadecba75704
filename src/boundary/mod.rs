//! Decides whether the change between two versions of a spec stays inside its affected types.
//!
//! `partition` draws the boundary. `verdict` judges each action, by all of its runs (`pair`) where
//! `locality` shows that it reads nothing of its start, and otherwise with the prover. `clients`
//! searches the calls that any client could make.

mod clients;
mod compare;
mod locality;
mod options;
mod pair;
mod partition;
mod privacy;
mod shape;
mod starts;
#[cfg(test)]
mod tests;
mod trace;
mod verdict;

pub use compare::compare;
pub use options::BoundaryOptions;
