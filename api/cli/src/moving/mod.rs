//! `weir records`.

mod copying;
mod dump;
mod produce;
mod record_file;
mod restore;

use clap::Subcommand;

use crate::api::Api;
use crate::exit::Result;

#[derive(Subcommand)]
pub enum Command {
    /// Copy records to another topic, to another cluster, or to the topic that a header names
    Copy(Box<copying::Copy>),
    /// Count a topic's dead letters by origin and root cause
    DeadLetters { topic: String },
    /// Publish dead letters to the topic that they came from, without their error headers
    SendBack(Box<copying::SendBack>),
    /// Write a topic's records to a file of JSON Lines
    Dump(dump::Dump),
    /// Write a file's records to a topic. Run it again to continue after an interruption
    Restore(restore::Restore),
    /// Write each line of standard input as a record
    Produce(produce::Produce),
}

pub fn run(command: Command, api: &Api) -> Result {
    match command {
        Command::Copy(arguments) => copying::copy(*arguments, api),
        Command::DeadLetters { topic } => copying::dead_letters(&topic, api),
        Command::SendBack(arguments) => copying::send_back(*arguments, api),
        Command::Dump(arguments) => dump::dump(arguments, api),
        Command::Restore(arguments) => restore::restore(arguments, api),
        Command::Produce(arguments) => produce::produce(arguments, api),
    }
}
