//! Writing to the standard streams, without the panic of `println!` when one is closed.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anstream::{AutoStream, ColorChoice};
use coexec::{Diagnostics, printable};

use super::exit::Fatal;

/// A reader that stops early, as `head` does, changes neither the verdicts nor the exit code.
pub fn print(text: &str) -> Result<(), Fatal> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Fatal::new(format!("can't write the report: {error}")))
        }
        _ => Ok(()),
    }
}

/// `auto` then goes by each stream, and by `NO_COLOR` and its kin.
pub fn set_color(choice: clap::ColorChoice) {
    let choice = match choice {
        clap::ColorChoice::Auto => ColorChoice::Auto,
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Never => ColorChoice::Never,
    };
    choice.write_global();
}

pub fn stdout_has_color() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

fn stderr_has_color() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}

pub fn diagnose(errors: &Diagnostics) {
    complain(&errors.render(stderr_has_color()));
}

/// One line, whatever it holds.
pub fn note(line: &str) {
    complain(&printable(line));
}

pub fn complain(message: &dyn Display) {
    let message = message.to_string();
    let mut text = String::new();
    for line in message.split('\n') {
        // A name in an error can hold a line break, and CI runners obey a line that starts so.
        let guard = if line.trim_start().starts_with("::") {
            "\\"
        } else {
            ""
        };
        text += &format!("{guard}{line}\n");
    }
    if let Some(rest) = text.strip_prefix("error:").filter(|_| stderr_has_color()) {
        let style = anstyle::AnsiColor::BrightRed.on_default().bold();
        text = format!("{style}error{style:#}:{rest}");
    }
    // There is nowhere left to report a failure to write here.
    let _ = io::stderr().write_all(text.as_bytes());
}
