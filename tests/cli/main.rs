//! End-to-end tests of the binary. They are one crate, so that they are linked once.
#![cfg(test)]

mod docs;
mod errors;
mod exit_codes;
mod expected;
mod json;
mod paths;
mod selection;
mod smt;
mod support;
mod text;
