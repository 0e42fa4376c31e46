//! The flags that say where a connector's offsets go.

use clap::Args;
use serde_json::Value;
use weir_model::changes::groups::{Target, TargetType};
use weir_model::connect::{ConnectorOffsetChange, ConnectorOffsetInput};

use crate::arguments::parse_whole_number;
use crate::exit::{Exit, Result};
use crate::groups::{parse_target, target_of};

const NO_OFFSET: &str = "null";

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct OffsetTarget {
    /// For a sink: move to earliest, latest, a time with its zone, or how long ago, such as 2h
    #[arg(long, value_parser = parse_target)]
    to: Option<Target>,
    /// For a sink: move to this offset on every partition
    #[arg(long, value_parser = parse_whole_number)]
    to_offset: Option<i64>,
    /// For a sink: move by this many offsets. A negative number moves back
    #[arg(long, value_parser = parse_whole_number, allow_hyphen_values = true)]
    shift: Option<i64>,
    /// A partition, as weir connectors offsets lists it. Can be repeated, each time with an --offset
    #[arg(long, value_parser = parse_object, value_name = "JSON")]
    partition: Vec<String>,
}

/// The text is passed on as it is, so that a long number keeps its digits.
fn parse_object(written: &str) -> std::result::Result<String, String> {
    match serde_json::from_str::<Value>(written) {
        Ok(Value::Object(_)) => Ok(written.trim().to_owned()),
        _ => Err("give a JSON object, in single quotes so that the shell does not change it".into()),
    }
}

pub fn parse_offset(written: &str) -> std::result::Result<String, String> {
    if written.trim() == NO_OFFSET { Ok(NO_OFFSET.into()) } else { parse_object(written) }
}

impl OffsetTarget {
    pub fn into_change(self, offsets: Vec<String>) -> Result<ConnectorOffsetChange> {
        if self.partition.len() != offsets.len() {
            return Err(Exit::Invalid.because("give one --offset for each --partition"));
        }
        let to_offset =
            self.to_offset.map(|offset| Target { offset: Some(offset), ..target_of(TargetType::Offset) });
        let shift = self.shift.map(|by| Target { by: Some(by), ..target_of(TargetType::Shift) });
        let pairs = Vec::from_iter(self.partition.into_iter().zip(offsets).map(|(partition, offset)| {
            ConnectorOffsetInput { partition, offset: (offset != NO_OFFSET).then_some(offset) }
        }));
        Ok(ConnectorOffsetChange {
            reset: None,
            to: self.to.or(to_offset).or(shift),
            offsets: (!pairs.is_empty()).then_some(pairs),
        })
    }
}
