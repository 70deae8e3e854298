//! The `loadpred` command. It reads options and writes results; the forecasting is in the library.
#![expect(clippy::print_stderr, reason = "progress and errors go to standard error")]

mod commands;
mod options;
mod output;
mod parallel;
mod report;

use std::{io, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};
use commands::{backtest, forecast, inspect, right_size, serve, sites, train};

/// Tells a scheduler how much load is coming, and how much to allocate for it.
#[derive(Debug, Parser)]
#[command(name = "loadpred", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The threads to use. Results don't depend on it [default: every core]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
}

const EXAMPLES: &str = "\
Examples:
  loadpred forecast cpu.csv --lead 10m --risk 1%
  loadpred backtest cpu.csv --lead 10m --strategy auto --strategy hpa --report cpu.html
  loadpred inspect --prometheus http://localhost:9090 --query 'sum(up)' --since 30d --step 5m";

#[derive(Debug, Subcommand)]
enum Command {
    Forecast(forecast::Arguments),
    Backtest(backtest::Arguments),
    RightSize(right_size::Arguments),
    Serve(serve::Arguments),
    Train(train::Arguments),
    Sites(sites::Arguments),
    Inspect(inspect::Arguments),
    /// Prints a script that completes commands and options in a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if reader_has_gone(&error) => ExitCode::SUCCESS,
        Err(error) => {
            parallel::clear_progress();
            let lines: Vec<_> = format!("{error:#}").lines().map(output::printable).collect();
            eprintln!("error: {}", lines.join("\n"));
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> anyhow::Result<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(cli.threads.unwrap_or(0).into())
        .stack_size(8 << 20)
        .build_global()?;
    match cli.command {
        Command::Forecast(arguments) => arguments.run(),
        Command::Backtest(arguments) => arguments.run(),
        Command::RightSize(arguments) => arguments.run(),
        Command::Serve(arguments) => arguments.run(),
        Command::Train(arguments) => arguments.run(),
        Command::Sites(arguments) => arguments.run(),
        Command::Inspect(arguments) => arguments.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "loadpred", &mut script);
            Ok(io::Write::write_all(&mut io::stdout(), &script)?)
        }
    }
}

/// Whether the program at the other end of a pipe, such as `head`, has stopped reading.
fn reader_has_gone(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(loadpred::Error::Io { cause, .. }) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
