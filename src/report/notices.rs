//! A report as a flat list of things to say about lines, which the formats for CI share.

use super::text;
use crate::findings::{
    Check, CheckVerdict, Known, Location, LoopReport, LoopVerdict, PartialAction, Report, Scope,
    SpecReport, StaleEntry, Step, Warning, stable_id,
};
use crate::paths;
use crate::source::{Diagnostic, printable};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Error,
    Warning,
    Note,
}

pub struct Notice<'a> {
    pub id: String,
    pub rule: &'static str,
    pub level: Level,
    /// One sentence.
    pub title: String,
    /// As the text report has it, on any number of lines.
    pub detail: String,
    pub location: &'a Location,
    pub related: Vec<(String, &'a Location)>,
    pub steps: &'a [Step],
    pub known: Option<&'a Known>,
}

pub fn all(report: &Report) -> Vec<Notice<'_>> {
    let mut notices: Vec<_> = report.errors.iter().map(Notice::of_error).collect();
    for spec in &report.specs {
        notices.extend(verdicts(report.scope, spec));
        notices.extend(spec.warnings.iter().map(Notice::of_warning));
        notices.extend(spec.partial_actions.iter().map(Notice::of_partial));
    }
    let stale = report.baseline.iter().flat_map(|baseline| &baseline.stale);
    notices.extend(stale.map(Notice::of_stale));
    notices
}

fn verdicts(scope: Scope, spec: &SpecReport) -> Vec<Notice<'_>> {
    match scope {
        Scope::Check => spec.checks.iter().filter_map(Notice::of_check).collect(),
        Scope::Loops => spec.loops.iter().filter_map(Notice::of_loop).collect(),
    }
}

impl<'a> Notice<'a> {
    pub fn new(id: &str, rule: &'static str, title: String, location: &'a Location) -> Self {
        Self {
            id: id.to_owned(),
            rule,
            level: Level::Warning,
            title,
            detail: String::new(),
            location,
            related: Vec::new(),
            steps: &[],
            known: None,
        }
    }

    pub fn of_check(check: &'a Check) -> Option<Self> {
        let (rule, level, run) = match &check.verdict {
            CheckVerdict::Proved => return None,
            CheckVerdict::Violated {
                counterexample: run,
            } => ("violated", Level::Error, Some(run)),
            CheckVerdict::Unknown(_) => ("unknown", Level::Warning, None),
        };
        let blamed = run.and_then(|run| run.blamed_step(check));
        let location = blamed.map_or(&check.location, |step| &step.location);
        let property = format!("the property `{}`", check.property);
        let title = text::checks::title(check);
        Some(Self {
            level,
            detail: text::checks::detail(check),
            related: vec![
                (format!("the action `{}`", check.action), &check.location),
                (property, &check.property_location),
            ],
            steps: run.map_or(&[], |run| &run.steps),
            known: check.tracking.known.as_ref(),
            ..Self::new(&check.tracking.id, rule, title, location)
        })
    }

    pub fn of_loop(each: &'a LoopReport) -> Option<Self> {
        let (rule, level) = match each.verdict {
            LoopVerdict::Coexecutable => return None,
            LoopVerdict::Interfering { .. } => ("interfering_loop", Level::Error),
            LoopVerdict::Unknown(_) => ("unknown_loop", Level::Warning),
        };
        let title = text::loops::title(each);
        Some(Self {
            level,
            detail: text::loops::detail(each),
            known: each.tracking.known.as_ref(),
            ..Self::new(&each.tracking.id, rule, title, &each.location)
        })
    }

    pub fn of_warning(warning: &'a Warning) -> Self {
        let title = warning.message.clone();
        Self {
            detail: text::warning_detail(warning),
            steps: (warning.counterexample.as_ref()).map_or(&[], |run| &run.steps),
            ..Self::new(&warning.id, warning.kind.word(), title, &warning.location)
        }
    }

    pub fn of_partial(partial: &'a PartialAction) -> Self {
        let title = text::fidelity::title(partial);
        let unread = partial.unread.iter();
        Self {
            level: Level::Note,
            detail: text::fidelity::detail(partial),
            related: unread
                .map(|each| (each.what.clone(), &each.location))
                .collect(),
            ..Self::new(&partial.id, "partial_model", title, &partial.location)
        }
    }

    pub fn of_error(error: &'a Diagnostic) -> Self {
        let file = paths::in_project(&error.location.path);
        let id = stable_id(&[&file, "bad_input", &error.message]);
        Self {
            level: Level::Error,
            detail: error.help.clone().unwrap_or_default(),
            ..Self::new(&id, "bad_input", error.message.clone(), &error.location)
        }
    }

    pub fn of_stale(entry: &'a StaleEntry) -> Self {
        let (key, name) = entry.topic.parts();
        let id = stable_id(&[&entry.spec, &entry.action, "stale", key, name]);
        let title = text::baseline::stale_title(entry);
        Self {
            level: Level::Note,
            ..Self::new(&id, "stale_baseline_entry", title, &entry.location)
        }
    }

    /// The title on one line, then any detail.
    pub fn message(&self) -> String {
        let title = printable(&self.title);
        format!("{title}\n{}", self.detail).trim_end().to_owned()
    }
}
