//! The report as JUnit XML: a suite for each spec, and a case for each check or loop.

use super::notices::{Level, Notice};
use super::xml::{attribute, escape};
use crate::findings::{Location, Report, Scope, SpecReport};
use crate::paths;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Passed,
    Failure,
    Error,
    Skipped,
}

struct Case<'a> {
    name: String,
    location: &'a Location,
    status: Status,
    notice: Option<Notice<'a>>,
    is_partial: bool,
}

struct Suite<'a> {
    name: String,
    cases: Vec<Case<'a>>,
    /// What changes no exit code.
    remarks: Vec<Notice<'a>>,
}

pub fn render(report: &Report) -> String {
    let specs = report.specs.iter().map(|spec| of_spec(report.scope, spec));
    let suites: Vec<_> = specs
        .chain(of_errors(report))
        .chain(of_stale(report))
        .collect();
    document(&suites)
}

/// One suite, of cases that pass unless they have a notice.
pub fn single_suite<'a>(
    path: &str,
    cases: impl Iterator<Item = (String, &'a Location, Option<Notice<'a>>)>,
    remarks: Vec<Notice<'a>>,
) -> String {
    let cases = cases.map(|(name, location, notice)| Case::new(name, location, notice, false));
    // The top of a repository has no path of its own.
    let name = Some(paths::in_project(path)).filter(|it| !it.is_empty());
    document(&[Suite {
        name: name.unwrap_or_else(|| ".".to_owned()),
        cases: cases.collect(),
        remarks,
    }])
}

fn document(suites: &[Suite<'_>]) -> String {
    let all: Vec<_> = suites.iter().flat_map(|suite| &suite.cases).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <testsuites name=\"coexec\" {}>\n{}</testsuites>\n",
        counts(&all),
        suites.iter().map(Suite::render).collect::<String>()
    )
}

fn of_spec(scope: Scope, spec: &SpecReport) -> Suite<'_> {
    let checks = spec.checks.iter().map(|check| {
        let name = format!("{} keeps {}", check.action, check.property);
        Case::new(
            name,
            &check.location,
            Notice::of_check(check),
            check.partial,
        )
    });
    let loops = spec.loops.iter().map(|each| {
        let name = format!("loop {} in {}", each.name, each.action);
        Case::new(name, &each.location, Notice::of_loop(each), each.partial)
    });
    Suite {
        name: paths::in_project(&spec.path),
        cases: match scope {
            Scope::Check => checks.collect(),
            Scope::Loops => loops.collect(),
        },
        remarks: (spec.warnings.iter().map(Notice::of_warning))
            .chain(spec.partial_actions.iter().map(Notice::of_partial))
            .collect(),
    }
}

fn of_errors(report: &Report) -> impl Iterator<Item = Suite<'_>> {
    let files = (report.errors).chunk_by(|a, b| a.location.path == b.location.path);
    files.map(|errors| {
        let cases = errors.iter().map(|error| Case {
            name: format!(
                "loads past {}:{}",
                error.location.line, error.location.column
            ),
            location: &error.location,
            status: Status::Error,
            notice: Some(Notice::of_error(error)),
            is_partial: false,
        });
        Suite {
            name: paths::in_project(&errors[0].location.path),
            cases: cases.collect(),
            remarks: Vec::new(),
        }
    })
}

fn of_stale(report: &Report) -> Option<Suite<'_>> {
    let baseline = report.baseline.as_ref()?;
    (!baseline.stale.is_empty()).then(|| Suite {
        name: paths::in_project(&baseline.path),
        cases: Vec::new(),
        remarks: baseline.stale.iter().map(Notice::of_stale).collect(),
    })
}

fn counts(cases: &[&Case<'_>]) -> String {
    let count = |status| cases.iter().filter(|case| case.status == status).count();
    format!(
        r#"tests="{}" failures="{}" errors="{}" skipped="{}""#,
        cases.len(),
        count(Status::Failure),
        count(Status::Error),
        count(Status::Skipped)
    )
}

fn body(notice: &Notice<'_>) -> String {
    let text = format!("{}: {}", notice.location, notice.message());
    text.lines().map(escape).collect::<Vec<_>>().join("\n")
}

impl Suite<'_> {
    fn render(&self) -> String {
        let name = attribute(&self.name);
        let counts = counts(&Vec::from_iter(&self.cases));
        let mut xml = format!("  <testsuite name=\"{name}\" {counts}>\n");
        xml.extend(self.cases.iter().map(|case| case.render(&name)));
        if !self.remarks.is_empty() {
            let remarks: Vec<_> = self.remarks.iter().map(body).collect();
            xml += &format!("    <system-err>{}</system-err>\n", remarks.join("\n"));
        }
        xml + "  </testsuite>\n"
    }
}

impl<'a> Case<'a> {
    fn new(
        name: String,
        location: &'a Location,
        notice: Option<Notice<'a>>,
        is_partial: bool,
    ) -> Self {
        let status = match &notice {
            None => Status::Passed,
            Some(notice) if notice.known.is_some() => Status::Skipped,
            Some(notice) if notice.level == Level::Note => Status::Skipped,
            Some(notice) if notice.level == Level::Error => Status::Failure,
            // An unknown fails the run, so it must not look harmless.
            Some(_) => Status::Error,
        };
        Self {
            name,
            location: notice.as_ref().map_or(location, |notice| notice.location),
            status,
            notice,
            is_partial,
        }
    }

    fn render(&self, class: &str) -> String {
        let open = format!(
            r#"    <testcase classname="{class}" name="{}" file="{}" line="{}""#,
            attribute(&self.name),
            attribute(&paths::in_project(&self.location.path)),
            self.location.line
        );
        let Some(notice) = &self.notice else {
            // A notice's title says so too.
            return open
                + match self.is_partial {
                    true => ">\n      <system-out>partial model</system-out>\n    </testcase>\n",
                    false => "/>\n",
                };
        };
        let (title, rule, body) = (attribute(&notice.title), notice.rule, body(notice));
        let fault = |tag| format!(r#"<{tag} type="{rule}" message="{title}">{body}</{tag}>"#);
        let inner = match self.status {
            Status::Failure => fault("failure"),
            Status::Error => fault("error"),
            Status::Skipped | Status::Passed => {
                let reason = notice.known.and_then(|known| known.reason.as_deref());
                let reason = reason.map_or(String::new(), |why| format!(" ({})", attribute(why)));
                let known = notice.known.map_or("", |_| "known, ");
                format!(r#"<skipped message="{known}{title}{reason}"/>"#)
            }
        };
        format!("{open}>\n      {inner}\n    </testcase>\n")
    }
}
