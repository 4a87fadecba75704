//! Writing to the standard streams, without the panic of `println!` when one is closed.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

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

pub fn complain(message: &dyn Display) {
    // There is nowhere left to report a failure to write here.
    let _ = writeln!(io::stderr(), "{message}");
}
