//! The `coexec` command.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main().into()
}
