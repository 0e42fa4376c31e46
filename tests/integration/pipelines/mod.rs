//! The CLI, gates, desired state, and clients generated from the OpenAPI document.

mod cli;
mod clients;
mod connectors;
mod contract;
mod desired;
mod gates;
mod schemas;

use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;
use weir_tests::{Weir, output_of};

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// What a command printed, to standard output and to standard error.
#[track_caller]
pub(crate) fn exits(code: i32, mut command: Command) -> (String, String) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let [printed, remarked] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(status.code(), Some(code), "{command:?}\n{printed}\n{remarked}");
    (printed, remarked)
}

/// A folder of files, in which commands are run.
pub(crate) struct Workspace<'a> {
    weir: &'a Weir,
    folder: TempDir,
}

impl<'a> Workspace<'a> {
    pub(crate) fn new(weir: &'a Weir) -> Self {
        Self { weir, folder: TempDir::new().unwrap() }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn save(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::write(&path, content).unwrap();
        path
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.weir.cli(line);
        command.current_dir(self.folder.path());
        command
    }

    #[track_caller]
    pub(crate) fn run(&self, code: i32, line: &str) -> (String, String) {
        exits(code, self.command(line))
    }
}

/// Runs a script in which `weir` is at hand.
#[track_caller]
fn shell(weir: &Weir, script: &str) -> String {
    let path = format!("{}:{}", Weir::binary().parent().unwrap().display(), std::env::var("PATH").unwrap());
    let client = weir.cli("");
    let variables = client.get_envs().filter_map(|(name, value)| Some((name, value?)));
    output_of(Command::new("bash").args(["-c", script]).envs(variables).env("PATH", path))
}
