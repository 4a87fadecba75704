//! End-to-end tests of the binary. They are one crate, so that they are linked once.
#![cfg(test)]

mod action;
mod compare;
mod docs;
mod driver;
mod errors;
mod exit_codes;
mod expected;
mod failures;
mod html;
mod induction;
mod json;
mod models;
mod paths;
mod run;
mod selection;
mod smt;
mod spec_schema;
mod start;
mod support;
mod text;
mod use_after_delete;
