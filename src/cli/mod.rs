//! The command line. Only this module prints, or decides how the process exits.

mod allocator;
mod args;
mod boundary;
mod compare;
mod decide;
mod destination;
mod exit;
mod import;
mod interrupt;
mod load;
mod output;
mod paths;
mod progress;
mod publish;
mod report_targets;
mod run;
mod scan;
mod selection;
mod start;
mod watch;

use std::thread;

use clap::{CommandFactory, FromArgMatches};
use coexec::findings::Scope;
use tracing_subscriber::EnvFilter;

use args::{Cli, Command};
use exit::{Exit, Fatal};

/// Reading a spec recurses over its nesting, and a main thread's stack is small on some systems.
const STACK_BYTES: usize = 256 << 20;

pub fn main() -> Exit {
    allocator::keep_freed_memory();
    let version = format!(
        "{} (Z3 {})",
        env!("CARGO_PKG_VERSION"),
        coexec::z3_version()
    );
    let matches = Cli::command().version(version).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    output::set_color(cli.color);
    start_logging(cli.verbose);

    let worker = thread::Builder::new().stack_size(STACK_BYTES);
    let outcome = worker
        .spawn(move || run(cli.command))
        .map_err(|error| Fatal::new(format!("can't start a thread: {error}")))
        .and_then(|worker| {
            // A panic must not pass for a verdict, so it keeps its own exit code.
            worker
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
    outcome.unwrap_or_else(|fatal| {
        output::complain(&fatal);
        Exit::BadInput
    })
}

fn run(command: Command) -> Result<Exit, Fatal> {
    match command {
        Command::Scan(args) => scan::run(&args),
        Command::Boundary(args) => boundary::run(&args),
        Command::Compare(args) => compare::run(&args),
        Command::Run(args) => run::run(&args),
        Command::Import(framework) => import::run(&framework),
        Command::Init(args) => start::init(&args),
        Command::Schema => start::schema(),
        Command::Completions(args) => start::completions(&args),
        Command::Check {
            common,
            watch: true,
            ..
        } => watch::run(&common, || watch::specs(&common)),
        Command::Check { common, checks, .. } => decide::run(Scope::Check, &common, &checks),
        Command::Loops { common } => decide::run(Scope::Loops, &common, &Default::default()),
    }
}

/// `-v` wins over `RUST_LOG`, as a flag does over the environment.
fn start_logging(verbose: u8) {
    let filter = match verbose {
        0 => EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("off")),
        1 => EnvFilter::new("coexec=info"),
        2 => EnvFilter::new("coexec=debug"),
        _ => EnvFilter::new("coexec=trace"),
    };
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_ansi(false)
        .log_internal_errors(false)
        .init();
}
