//! Gives each finding an id that other runs give it too.

use std::collections::HashMap;

use crate::findings::{PropertyKind, SpecReport, stable_id};
use crate::paths;

pub fn assign(report: &mut SpecReport) {
    let spec = paths::in_project(&report.path);
    for check in &mut report.checks {
        // Of two namesakes, the assert keeps the plain id.
        let is_shadowed = check.tracking.has_namesake && check.kind != PropertyKind::Assert;
        let topic = if is_shadowed { "rule" } else { "property" };
        check.tracking.id = stable_id(&[&spec, &check.action, topic, &check.property]);
    }
    for each in &mut report.loops {
        each.tracking.id = stable_id(&[&spec, &each.action, "loop", &each.name]);
    }
    for each in &mut report.partial_actions {
        each.id = stable_id(&[&spec, &each.action, "partial_model"]);
    }
    // A warning has no name, and its message can hold line numbers.
    let mut seen = HashMap::<_, usize>::new();
    for warning in &mut report.warnings {
        let action = warning.action.clone().unwrap_or_default();
        let kind = warning.kind.word();
        let count = seen.entry((action.clone(), kind)).or_default();
        *count += 1;
        warning.id = stable_id(&[&spec, &action, kind, &count.to_string()]);
    }
}
