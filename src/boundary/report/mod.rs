//! A comparison of two versions, in each output format.

mod text;

use crate::findings::{
    BoundaryAction, BoundaryReport, BoundaryVerdict, ClientVerdict, Clients, Location, Spread,
    stable_id,
};
use crate::paths;
use crate::report::notices::{Level, Notice};
use crate::report::{Format, json, junit, sarif};

impl BoundaryReport {
    /// [`Format::Text`], with a terminal's colour codes.
    pub fn render_colored(&self) -> String {
        text::render(self, true)
    }

    /// The whole report, ending in a newline. Formats that only checks have give text.
    pub fn render(&self, format: Format) -> String {
        // A client is in neither file, so it stands at the top of the new one.
        let top = Location {
            path: self.new.clone(),
            line: 1,
            column: 1,
            in_spec: None,
        };
        let actions = self.actions.iter().map(|each| {
            let name = format!("{} is bounded", each.action);
            (name, &each.location, of_action(self, each))
        });
        let clients = self.clients.iter().map(|clients| {
            let name = "search for a client that tells the versions apart".to_owned();
            (name, &top, of_clients(clients, &top))
        });
        let cases = actions.chain(clients);
        let warnings = self.warnings.iter().map(Notice::of_warning);
        match format {
            Format::Json => json::pretty(self),
            Format::Junit => junit::single_suite(&self.new, cases, warnings.collect()),
            Format::Sarif => {
                let notices: Vec<_> = cases
                    .filter_map(|(_, _, notice)| notice)
                    .chain(warnings)
                    .collect();
                sarif::log(&notices, !self.interrupted, false)
            }
            Format::Text | Format::Github | Format::Html => text::render(self, false),
        }
    }
}

fn of_action<'a>(report: &BoundaryReport, each: &'a BoundaryAction) -> Option<Notice<'a>> {
    let (rule, level, steps) = match &each.verdict {
        BoundaryVerdict::Bounded { .. } => return None,
        BoundaryVerdict::Spreads { evidence, .. } => match evidence {
            Spread::BrokenCoupling(run) => ("spreads", Level::Error, &run.steps[..]),
            Spread::Difference(_) => ("spreads", Level::Error, &[][..]),
        },
        BoundaryVerdict::Unknown(_) => ("unknown_boundary", Level::Warning, &[][..]),
    };
    let id = stable_id(&[&paths::in_project(&report.new), &each.action, "boundary"]);
    Some(Notice {
        level,
        steps,
        detail: text::detail(each),
        ..Notice::new(&id, rule, text::title(each), &each.location)
    })
}

fn of_clients<'a>(clients: &Clients, top: &'a Location) -> Option<Notice<'a>> {
    let id = stable_id(&[&paths::in_project(&top.path), "clients"]);
    (clients.verdict == ClientVerdict::Spreads).then(|| Notice {
        level: Level::Error,
        detail: text::client_detail(clients),
        ..Notice::new(&id, "spreads", text::CLIENT_TITLE.to_owned(), top)
    })
}
