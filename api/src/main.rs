//! Weir: an operations console for Apache Kafka.

mod config;
mod http;
mod logging;
mod maintenance;
mod memory;
mod private_files;
mod routes;
mod server;

use std::error::Error;
use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

/// As clap uses for a bad command line.
const BAD_CONFIGURATION: u8 = 2;

#[derive(Parser)]
#[command(name = "weir", version, about, after_help = weir_cli::HELP)]
enum Command {
    /// Serve the API and the app
    Serve(Box<config::Flags>),
    /// Print the OpenAPI document
    Openapi,
    /// Print a one-time link that sets the password of admin, and makes admin an administrator again
    RecoverAdmin {
        #[command(flatten)]
        storage: config::StorageFlags,
        #[command(flatten)]
        address: config::AddressFlags,
    },
    /// Back up or copy Weir's database
    #[command(subcommand)]
    Database(maintenance::DatabaseCommand),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    #[command(flatten)]
    Client(Box<weir_cli::Command>),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Serve(flags) => match config::Config::resolve(*flags) {
            Ok(config) => server::run(config),
            Err(error) => return fail(&error, ExitCode::from(BAD_CONFIGURATION)),
        },
        Command::Openapi => print_openapi(),
        Command::Completions { shell } => print_completions(shell),
        Command::Client(command) => return weir_cli::run(*command),
        Command::RecoverAdmin { storage, address } => maintenance::recover_admin(storage, &address),
        Command::Database(command) => maintenance::run(command),
    };
    outcome.map_or_else(|error| fail(&error, ExitCode::FAILURE), |()| ExitCode::SUCCESS)
}

fn print_openapi() -> Result<(), Box<dyn Error>> {
    Ok(std::io::stdout().write_all(http::openapi::document().to_yaml()?.as_bytes())?)
}

fn print_completions(shell: clap_complete::Shell) -> Result<(), Box<dyn Error>> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut <Command as clap::CommandFactory>::command(), "weir", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

fn fail(error: &dyn std::fmt::Display, code: ExitCode) -> ExitCode {
    let _ = writeln!(std::io::stderr(), "weir: {error}");
    code
}
