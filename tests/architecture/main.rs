//! The rules of `docs/architecture.md`, held against the source.
#![cfg(test)]

mod forgeries;
mod layers;
mod sources;
mod verdicts;
