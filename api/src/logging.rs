use std::io::{IsTerminal, stderr};

use tracing_subscriber::EnvFilter;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Text,
    Json,
}

/// Logs go to standard error: by default as text on a terminal, and as JSON lines anywhere else.
pub fn start(format: Option<LogFormat>) {
    let filter = EnvFilter::try_from_env("WEIR_LOG").unwrap_or_else(|_| EnvFilter::new("warn,weir=info"));
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(stderr)
        .with_target(false)
        .log_internal_errors(false);
    match (format, stderr().is_terminal()) {
        (Some(LogFormat::Json), _) | (None, false) => logs.json().flatten_event(true).init(),
        (_, is_terminal) => logs.with_ansi(is_terminal).init(),
    }
}
