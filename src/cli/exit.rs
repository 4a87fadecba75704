//! How the process ends.

use std::fmt;
use std::process::ExitCode;

use coexec::findings::{Report, Scope};
use coexec::{ScanReport, printable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    Finding = 1,
    BadInput = 2,
    Unknown = 3,
    Interrupted = 130,
}

impl Exit {
    pub fn of_scan(report: &ScanReport) -> Self {
        if !report.errors.is_empty() {
            Self::BadInput
        } else if report.findings.iter().any(|it| it.fails) {
            Self::Finding
        } else if report.unknown.iter().any(|it| it.tracking.known.is_none()) {
            Self::Unknown
        } else {
            Self::Success
        }
    }

    pub fn of(report: &Report) -> Self {
        let total = report.summary();
        let (findings, unknowns) = match report.scope {
            Scope::Loops => (total.interfering_loops, total.unknown_loops),
            _ => (total.violated, total.unknown),
        };
        if total.errors > 0 {
            Self::BadInput
        } else if findings > total.known_failures {
            Self::Finding
        } else if unknowns > total.known_unknowns {
            Self::Unknown
        } else {
            Self::Success
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// An error that lies in no spec, and leaves nothing to report.
#[derive(Debug)]
pub struct Fatal {
    message: String,
    help: Option<String>,
}

impl Fatal {
    pub fn new(message: String) -> Self {
        let help = None;
        Self { message, help }
    }

    pub fn help(self, help: impl Into<Option<String>>) -> Self {
        let help = help.into();
        Self { help, ..self }
    }
}

impl fmt::Display for Fatal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error: {}", printable(&self.message))?;
        match &self.help {
            Some(help) => write!(f, "\n  = help: {}", printable(help)),
            None => Ok(()),
        }
    }
}
