//! The baseline for lag: the program in `benches/kadm`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;
use weir_tests::output_of;

pub struct Program(TempDir);

pub struct Reading {
    pub lag: i64,
    pub took: Duration,
}

impl Program {
    pub fn build() -> Self {
        let folder = TempDir::new().unwrap();
        let mut go = Command::new("go");
        go.args(["build", "-buildvcs=false", "-o"]).arg(folder.path());
        output_of(go.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/kadm")));
        Self(folder)
    }

    /// Starts it, and gives a way to ask it for the lag of all groups again and again.
    pub fn with_client<T>(&self, bootstrap: &str, work: impl FnOnce(&mut dyn FnMut() -> Reading) -> T) -> T {
        let mut command = Command::new(self.0.path().join("kadm"));
        let mut child = command.arg(bootstrap).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let result = work(&mut || {
            writeln!(child.stdin.as_mut().unwrap()).unwrap();
            let reading: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
            let took = Duration::from_micros(reading["microseconds"].as_u64().unwrap());
            Reading { lag: reading["lag"].as_i64().unwrap(), took }
        });
        assert!(child.wait().unwrap().success());
        result
    }
}
