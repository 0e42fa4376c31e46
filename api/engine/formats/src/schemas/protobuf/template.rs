//! Makes sample JSON of a message, for a person to fill in.

use prost_reflect::Kind;
use serde_json::Value;
use weir_base::time::{now_ms, time_at};

use super::super::framing::Datum;
use super::super::{MAX_TEMPLATE_DEPTH, MAX_TEMPLATE_VALUES};
use super::well_known::WellKnown;
use super::{FieldShape, MessageId, ProtoField, Protobuf};

impl Protobuf {
    /// The full names of the messages that a record can be.
    pub(in crate::schemas) fn message_names(&self) -> Vec<String> {
        let own = self.messages.iter().filter(|message| message.is_in_root_file && !message.is_generated);
        own.map(|message| message.name.clone()).collect()
    }

    pub(in crate::schemas) fn name_of(&self, datum: Datum) -> Option<String> {
        self.message_of(datum).map(|(id, _)| self.messages[id].name.clone())
    }

    /// Returns the message's full name too.
    pub(in crate::schemas) fn template(&self, message: Option<&str>) -> Result<(String, String), String> {
        let id = self.named(message)?;
        Ok((self.messages[id].name.clone(), self.sample(id, &mut Vec::new(), &mut 0).unwrap_or("{}".into())))
    }

    /// `outer` has the messages that it is inside of.
    fn sample(&self, id: MessageId, outer: &mut Vec<MessageId>, count: &mut usize) -> Option<String> {
        let message = &self.messages[id];
        match message.well_known {
            Some(WellKnown::Timestamp) => return Some(format!("\"{}\"", time_at(now_ms()).format("%FT%TZ"))),
            Some(WellKnown::Date) => return Some(format!("\"{}\"", time_at(now_ms()).format("%F"))),
            Some(WellKnown::Duration) => return Some("\"0s\"".into()),
            Some(WellKnown::Decimal) => return Some("0".into()),
            Some(WellKnown::Wrapper) => return self.sample_field(message.fields.first()?, outer, count),
            Some(_) => return None,
            None if outer.contains(&id) || outer.len() >= MAX_TEMPLATE_DEPTH => return None,
            None => outer.push(id),
        }
        let mut chosen = Vec::new();
        let members = message.fields.iter().filter_map(|field| {
            let is_free = field.oneof.is_none_or(|oneof| !chosen.contains(&oneof));
            let json = is_free.then(|| self.sample_field(field, outer, count))??;
            chosen.extend(field.oneof);
            Some(format!("{}:{json}", Value::from(field.name.as_str())))
        });
        let members = Vec::from_iter(members).join(",");
        outer.pop();
        Some(format!("{{{members}}}"))
    }

    fn sample_field(
        &self,
        field: &ProtoField,
        outer: &mut Vec<MessageId>,
        count: &mut usize,
    ) -> Option<String> {
        *count += 1;
        let one = match (field.shape, field.message, &field.kind) {
            _ if *count > MAX_TEMPLATE_VALUES => return None,
            (FieldShape::Map, ..) => "{}".into(),
            (_, Some(inner), _) => self.sample(inner, outer, count)?,
            (.., Kind::String | Kind::Bytes) => "\"\"".into(),
            (.., Kind::Bool) => "false".into(),
            (.., Kind::Enum(choices)) => Value::from(choices.default_value().name()).to_string(),
            _ => "0".into(),
        };
        Some(if matches!(field.shape, FieldShape::List { .. }) { format!("[{one}]") } else { one })
    }
}
