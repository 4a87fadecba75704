//! The commands that set a user up: `init`, `schema` and `completions`.

mod init;

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::args::Cli;
use super::exit::{Exit, Fatal};
use super::output;

pub use init::{InitArgs, init};

#[derive(Args)]
pub struct CompletionsArgs {
    /// The shell to write the script for
    shell: Shell,
}

pub fn schema() -> Result<Exit, Fatal> {
    output::print(include_str!("spec.schema.json"))?;
    Ok(Exit::Success)
}

pub fn completions(args: &CompletionsArgs) -> Result<Exit, Fatal> {
    // The generator panics if a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    let mut command = Cli::command().version(env!("CARGO_PKG_VERSION"));
    clap_complete::generate(args.shell, &mut command, "coexec", &mut script);
    output::print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Success)
}
