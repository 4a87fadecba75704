//! The statement that a counterexample points at.

use std::collections::BTreeSet;

use super::{Check, Counterexample, PropertyKind, Step, StepKind, Value};

impl Counterexample {
    /// A generated procedure stands for a framework's work, so there the caller is to blame.
    pub(crate) fn blamed_step(&self, check: &Check) -> Option<&Step> {
        let step = self.deciding_step(check)?;
        let (mut blamed, mut depth) = (step, step.depth);
        let earlier = self
            .steps
            .iter()
            .take_while(|each| !std::ptr::eq(*each, step));
        for outer in earlier.collect::<Vec<_>>().into_iter().rev() {
            if outer.depth < depth {
                depth = outer.depth;
                if outer.kind == StepKind::Call && outer.location.in_spec.is_some() {
                    blamed = outer;
                }
            }
        }
        Some(blamed)
    }

    /// Where the run failed, or else the last write that touches a culprit or a row it refers to.
    pub(crate) fn deciding_step(&self, check: &Check) -> Option<&Step> {
        if let Some(refused) = self.refused_write(check) {
            return Some(refused);
        }
        if matches!(check.kind, PropertyKind::Assert | PropertyKind::Restrict) {
            return self.steps.last();
        }
        let culprits: BTreeSet<&str> = self.culprits.iter().map(String::as_str).collect();
        let rows = self.before.iter().chain(&self.after);
        // What a deleted culprit referred to is not what deleted it.
        let survivors: BTreeSet<_> = self.after.iter().map(|row| &row.id).collect();
        let rows =
            rows.filter(|row| culprits.contains(row.id.as_str()) && survivors.contains(&row.id));
        let fields = rows.flat_map(|row| &row.fields);
        let near: BTreeSet<_> = fields.flat_map(|field| rows_in(&field.value)).collect();
        let claimed: BTreeSet<_> = words(&self.claim).collect();
        let writes = self.steps.iter().filter(|step| changes_store(step));
        // Of equals, `max_by_key` takes the last.
        writes.max_by_key(|step| {
            let names = |set: &BTreeSet<&str>| words(&step.effect).any(|word| set.contains(word));
            let is_claimed = step.kind != StepKind::Set || names(&claimed);
            (names(&culprits) || names(&near), is_claimed)
        })
    }

    /// A write that the database refuses is in the spec as the raising of its constraint, and has no culprit.
    pub(crate) fn refused_write(&self, check: &Check) -> Option<&Step> {
        let mut raises = self.steps.iter().filter(|it| it.kind == StepKind::Raise);
        raises.find(|it| !self.commits && it.source.ends_with(&check.property))
    }
}

fn changes_store(step: &Step) -> bool {
    // A write to a field starts with its row, and one to a variable doesn't.
    let is_field = || words(&step.effect).take(1).any(|word| word.contains('#'));
    match step.kind {
        StepKind::Create => true,
        StepKind::Delete => step.effect.contains('#'),
        StepKind::Set => is_field() && !step.effect.ends_with("(no change)"),
        _ => false,
    }
}

fn rows_in(value: &Value) -> Vec<&str> {
    match value {
        Value::Row(id) => vec![id],
        Value::Many(members) => members.iter().flat_map(rows_in).collect(),
        _ => Vec::new(),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '#')
        .filter(|word| !word.is_empty())
}
