//! Arguments, walking, threads, watching, writing fixes, exit status.

mod args;
mod baseline;
mod cache;
mod check;
mod commands;
mod console;
mod fix;
mod git;
mod inputs;
mod panics;
mod parts;
mod results;
mod since;
mod watch;
mod write;

use std::process::ExitCode;

use clap::Parser;

use crate::pipeline;
use crate::report::{Status, printable};
use args::{Arguments, Command};

/// How a command ended, or why it could not be done.
type Ending = Result<Status, String>;

/// Runs the command.
pub fn main() -> ExitCode {
    let command = Arguments::parse_from(inputs::with_dashed_files(std::env::args_os())).command;
    panics::report_each_once();
    let ending = crate::probe::guarded(|| match command {
        // It mostly waits, which would take a thread from the pool.
        Command::Server { .. } => run(command),
        _ => pipeline::on_pool(|| run(command)),
    });
    // The panic has been reported by now.
    ExitCode::from(ending.map_or(Status::Trouble, status_of) as u8)
}

fn status_of(ending: Ending) -> Status {
    ending.unwrap_or_else(|message| {
        console::tell(&format!("error: {}\n", printable(&message)));
        Status::Trouble
    })
}

fn run(command: Command) -> Ending {
    match command {
        Command::Check(arguments) if arguments.watch => watch::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Eq(arguments) => commands::equation(&arguments),
        Command::Show(arguments) => commands::show(&arguments),
        Command::Mutate(arguments) => commands::mutate(&arguments),
        Command::Init(arguments) => commands::init(&arguments),
        Command::Server { .. } => crate::server::run(),
        Command::Completions { shell } => commands::completions(shell),
    }
}
