//! The simplifier, the printer and the grounding, each held against a naive evaluator.

mod examples;
mod naive;
mod properties;
mod reader;
