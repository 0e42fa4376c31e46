//! Waits for a gate to be passed, in calls that are short enough for any proxy.

use std::time::{Duration, Instant};

use clap::Args;
use weir_client::Call;
use weir_model::gates::{GatePassed, WaitOptions};

use crate::api::Api;
use crate::arguments::parse_duration;
use crate::exit::{Exit, Result};
use crate::output;

/// The first call is short, so that the reason for waiting is soon printed.
const FIRST_CALL_TIMEOUT: Duration = Duration::from_secs(3);
const LATER_CALL_TIMEOUT: Duration = Duration::from_secs(45);
/// The pause after a call that Weir could not answer.
const RETRY_DELAY: Duration = Duration::from_secs(1);

#[derive(Args)]
pub struct WaitFlags {
    /// How long to wait for the condition to become true
    #[arg(long, value_parser = parse_duration, default_value = "5m")]
    timeout: Duration,
    /// How long the condition must then stay true
    #[arg(long = "for", value_parser = parse_duration, value_name = "DURATION")]
    hold: Option<Duration>,
    /// Pass even if this check can't be made, given by its code, such as quorum_unknown
    #[arg(long, value_name = "CODE")]
    waive: Vec<String>,
}

impl WaitFlags {
    /// `gate` makes each call, from how long that call may wait.
    pub fn wait(&self, api: &Api, gate: impl Fn(&WaitOptions) -> Call<GatePassed>) -> Result {
        let began = Instant::now();
        let spinner = output::spinner("Waiting");
        let hold = self.hold.unwrap_or_default();
        let mut call_timeout = FIRST_CALL_TIMEOUT;
        let mut last_message = String::new();
        loop {
            let timeout = self.timeout.saturating_sub(began.elapsed()).min(call_timeout);
            let query = WaitOptions {
                timeout_seconds: Some(timeout.as_secs_f64().ceil() as i64),
                for_seconds: Some(hold.as_secs() as i64),
                waive: Some(self.waive.join(",")),
            };
            match api.send_with_extra_time(gate(&query), hold) {
                Ok(passed) => {
                    let passed = GatePassed { waited_ms: began.elapsed().as_millis() as i64, ..passed };
                    drop(spinner);
                    output::notices(&passed.waived);
                    api.format
                        .show(&passed, || format!("Passed after {}.", output::duration(passed.waited_ms)));
                    return Ok(());
                }
                Err(failure) if began.elapsed() >= self.timeout => return Err(failure),
                Err(failure)
                    if matches!(failure.exit, Exit::GateNotPassed | Exit::Failed)
                        || failure.has_code("group_not_found")
                        || failure.has_code("connector_not_found") =>
                {
                    if last_message != failure.message {
                        spinner.suspend(|| output::remark(&format!("Waiting: {}", failure.message)));
                    }
                    if failure.exit == Exit::Failed {
                        std::thread::sleep(RETRY_DELAY);
                    }
                    call_timeout = LATER_CALL_TIMEOUT;
                    last_message = failure.message;
                }
                Err(refusal) => return Err(refusal),
            }
        }
    }
}
