//! Waiting at a gate, in calls short enough for any proxy.

use std::time::{Duration, Instant};

use clap::Args;
use weir_model::gates::GatePassed;

use super::api::{Api, Query};
use super::{Exit, Result, length_of_time, output};

/// The first is short, so that the reason for waiting is soon on show.
const CALLS: [Duration; 2] = [Duration::from_secs(3), Duration::from_secs(45)];

#[derive(Args)]
pub struct Patience {
    /// By when it must begin to hold
    #[arg(long, value_parser = length_of_time, default_value = "5m")]
    timeout: Duration,
    /// How long it must then go on holding
    #[arg(long = "for", value_parser = length_of_time, value_name = "DURATION")]
    hold: Option<Duration>,
    /// An unknown to let through, such as quorum_unknown
    #[arg(long, value_name = "CODE")]
    waive: Vec<String>,
}

impl Patience {
    pub fn wait(&self, api: &Api, path: &str, conditions: Query) -> Result {
        api.cluster()?;
        let (began, spinner, hold) =
            (Instant::now(), output::spinner("Waiting"), self.hold.unwrap_or_default());
        let (mut call, mut said) = (CALLS[0], String::new());
        loop {
            let seconds = self.timeout.saturating_sub(began.elapsed()).min(call).as_secs_f64().ceil();
            let query = [
                ("timeout_seconds", seconds.to_string()),
                ("for_seconds", hold.as_secs().to_string()),
                ("waive", self.waive.join(",")),
            ];
            match api.wait::<GatePassed>(
                path,
                &[conditions, &query.map(|(name, value)| (name, Some(value)))].concat(),
                hold,
            ) {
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
                    if matches!(failure.exit, Exit::GateShut | Exit::Failed)
                        || failure.message.ends_with("(group_not_found)") =>
                {
                    if said != failure.message {
                        spinner.suspend(|| output::remark(&format!("Waiting: {}", failure.message)));
                    }
                    std::thread::sleep(Duration::from_secs((failure.exit == Exit::Failed).into()));
                    (call, said) = (CALLS[1], failure.message);
                }
                Err(refusal) => return Err(refusal),
            }
        }
    }
}
