//! Drives `scripts/rig`, which runs the servers and the witness.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use serde_json::Value;

/// A running rig. It stops its servers when its input closes, so none outlives the test process.
pub struct Rig {
    /// What it said when it was ready.
    pub ready: Value,
    process: Mutex<(Child, BufReader<ChildStdout>)>,
}

pub fn rig(arguments: &[&str]) -> Command {
    let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/rig"));
    command.args(arguments);
    command
}

/// Runs a command that must succeed, and gives what it printed.
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let printed = String::from_utf8_lossy(&output.stdout);
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} failed:\n{printed}\n{complaint}");
    printed.into_owned()
}

impl Rig {
    pub fn start(arguments: &[&str]) -> Self {
        let mut child = rig(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        Self { ready: read_line(&mut output), process: Mutex::new((child, output)) }
    }

    #[track_caller]
    pub fn ask(&self, op: &str, mut fields: Value) -> Value {
        fields["op"] = op.into();
        let (child, output) = &mut *self.process.lock().unwrap_or_else(PoisonError::into_inner);
        child.stdin.as_mut().unwrap().write_all(format!("{fields}\n").as_bytes()).unwrap();
        let mut answer = read_line(output);
        assert!(answer["error"].is_null(), "{op} failed: {}", answer["error"]);
        answer["ok"].take()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        let _ = self.process.get_mut().unwrap_or_else(PoisonError::into_inner).0.wait();
    }
}

fn read_line(output: &mut impl BufRead) -> Value {
    let mut line = String::new();
    output.read_line(&mut line).unwrap();
    serde_json::from_str(&line).expect("the rig stopped; its error is above")
}
