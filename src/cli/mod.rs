//! The command line: arguments, printing, signals and exit status, and the commands that Python lacks.

#[cfg(feature = "cuda")]
mod compare_devices;
mod completions;
mod interrupt;
mod lower_bound;
mod next;
mod progress;
mod terminal;
#[cfg(test)]
mod tests;
mod verify;

use crate::base::error::{Error, Result};
use crate::base::workers::STACK_BYTES;
use crate::commands::session::{Global, Session, no_workers};
use crate::commands::{analyze, bounds, check, claims, learn, merge, model, refute, sweep, value};
use crate::jobs::Status;
use clap::{CommandFactory, Parser, Subcommand};
use std::process::ExitCode;
use terminal::Terminal;

/// Exact analysis of POMDPs and predictive state representations: which assumptions hold, whether
/// the lemmas do, and how many samples the theorems promise.
#[derive(Parser)]
#[command(name = "pomcheck", version, max_term_width = 100, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

/// The exit status for an error.
const BAD_INPUT: u8 = 2;

const AFTER_HELP: &str = "Example:
  pomcheck analyze tiger

Exit status: 0 done; 1 a claim or conjecture is violated, or a certificate is invalid;
2 bad input or usage; 3 undecided. Ctrl-C or SIGTERM prints what is proved so far.

An output FILE of - is standard output; the report then goes to standard error.";

#[derive(Subcommand)]
enum Command {
    Analyze(analyze::Analyze),
    Value(value::Value),
    Check(check::Check),
    Refute(refute::Refute),
    Claims(claims::Claims),
    Bounds(bounds::Bounds),
    LowerBound(lower_bound::Lower),
    Sweep(sweep::Sweep),
    Merge(merge::Merge),
    Learn(learn::Learn),
    #[cfg(feature = "cuda")]
    CompareDevices(compare_devices::CompareDevices),
    Verify(verify::Verify),
    Model(model::Generate),
    Convert(model::Convert),
    Completions(completions::Completions),
}

/// Runs the `pomcheck` command on the arguments of this process. Not part of the stable interface.
pub fn run_command_line() -> ExitCode {
    let outcome = match Arguments::try_parse() {
        Ok(arguments) => run_on_deep_stack(arguments),
        Err(misuse) if misuse.use_stderr() => misuse.exit(),
        Err(help) => terminal::printed(help.print()).map(|()| Status::Done),
    };
    let status = outcome.inspect_err(|error| terminal::complain("error", &error.to_string()));
    interrupt::pass_on();
    ExitCode::from(status.map_or(BAD_INPUT, |status| status as u8))
}

fn run_on_deep_stack(Arguments { command, global }: Arguments) -> Result<Status> {
    global.pool().build_global().map_err(no_workers)?;
    let work = move || run(command, &Session::new(global, &Terminal::default()));
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
    let worker = worker.map_err(|cause| Error::new(format!("a thread could not be started: {cause}")))?;
    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn run(command: Command, session: &Session) -> Result<Status> {
    match command {
        Command::Analyze(arguments) => arguments.run(session),
        Command::Value(arguments) => arguments.run(session),
        Command::Claims(arguments) => arguments.run(session),
        Command::Bounds(arguments) => arguments.run(session),
        Command::LowerBound(arguments) => arguments.run(session),
        Command::Sweep(arguments) => arguments.run(session),
        Command::Merge(arguments) => arguments.run(session),
        Command::Learn(arguments) => arguments.run(session),
        #[cfg(feature = "cuda")]
        Command::CompareDevices(arguments) => arguments.run(session),
        Command::Verify(arguments) => arguments.run(session),
        Command::Model(arguments) => arguments.run(session),
        Command::Convert(arguments) => arguments.run(session),
        Command::Refute(arguments) => arguments.run(session),
        Command::Check(arguments) => arguments.run(session),
        Command::Completions(arguments) => arguments.run(Arguments::command(), session),
    }
}
