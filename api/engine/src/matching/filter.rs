//! A CEL expression over a record.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;

use cel::extractors::This;
use cel::{Context, ExecutionError, IdedExpr, Value};
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

use super::projection::Wanted;
use super::syntax::{self, Parsed, VARIABLES};
use crate::decoding::{Content, Lens, writable_time};
use crate::wording::quoted;

/// How much of a record a filter may look at: with no loop, with one, and with one inside another.
/// A loop's cost can be the square of that, and a nested one's the cube.
const ROOM: [usize; 3] = [300_000, 3000, 250];

pub(super) struct Filter {
    expression: IdedExpr,
    wanted: Wanted,
    functions: Context<'static, 'static>,
    room: usize,
}

impl Filter {
    /// The error is a sentence that starts with the place.
    pub fn compile(source: &str) -> Result<Self, String> {
        let Parsed { expression, patterns, loop_depth } = syntax::parse(source)?;
        let mut functions = Context::default();
        let matches = move |This(text): This<Arc<String>>, pattern: Arc<String>| {
            patterns.get(&*pattern).is_some_and(|regex| regex.is_match(&text))
        };
        functions.add_function("matches", matches).map_err(|cause| cause.to_string())?;
        Ok(Self { wanted: Wanted::by(&expression), expression, functions, room: ROOM[loop_depth as usize] })
    }

    pub fn expression(&self) -> &IdedExpr {
        &self.expression
    }

    /// The error is a clause.
    pub fn evaluate(&self, lens: &Lens, partition: i32, record: &RecordView) -> Result<bool, String> {
        let (mut context, room, mut undecoded) =
            (self.functions.new_inner_scope(), Cell::new(self.room), None);
        for name in VARIABLES {
            let Some(wanted) = self.wanted.field(name) else { continue };
            let mut part = |part: RecordPart, bytes: Option<&[u8]>| {
                let (value, fault) =
                    bytes.map_or((Value::Null, None), |bytes| read(lens, part, bytes, wanted, &room));
                undecoded =
                    undecoded.take().or(fault.map(|cause| format!("the {name} can't be decoded: {cause}")));
                value
            };
            let value = match name {
                "key" => part(RecordPart::Key, record.key),
                "value" => part(RecordPart::Value, record.value),
                "headers" => headers(lens, record, &room),
                "partition" => Value::Int(partition.into()),
                "offset" => Value::Int(record.offset),
                _ => record
                    .timestamp
                    .and_then(writable_time)
                    .map_or(Value::Null, |time| Value::Timestamp(time.into())),
            };
            context.add_variable_from_value(name, value);
        }
        if room.get() == 0 {
            return Err("the record is too large for this filter".into());
        }
        match context.resolve(&self.expression) {
            Ok(Value::Bool(truth)) => Ok(truth),
            Ok(_) => Err("the filter gives something else than true or false".into()),
            Err(ExecutionError::NoSuchKey(name)) => {
                Err(undecoded.unwrap_or_else(|| format!("there is no field {}", quoted(&name))))
            }
            Err(cause) => Err(undecoded.unwrap_or_else(|| format!("{:.200}", cause.to_string()))),
        }
    }
}

/// What can't be decoded is its text or its bytes, with the reason.
fn read(
    lens: &Lens,
    part: RecordPart,
    bytes: &[u8],
    wanted: &Wanted,
    room: &Cell<usize>,
) -> (Value, Option<String>) {
    let whole = |value: Value| {
        room.set(room.get().saturating_sub(bytes.len() / 64));
        value
    };
    match lens.read(part, bytes).content {
        Content::Json(json) => match wanted.parse(&json, room) {
            Ok(value) => (value, None),
            Err(cause) => (whole((*json).into()), Some(format!("it is not JSON ({cause})"))),
        },
        Content::Text(text) => (whole(text.into()), None),
        Content::Bytes => (whole(bytes.to_vec().into()), None),
        Content::Undecodable(cause) => (whole(bytes.to_vec().into()), Some(cause)),
    }
}

/// Of a repeated header, the last.
fn headers(lens: &Lens, record: &RecordView, room: &Cell<usize>) -> Value {
    let mut headers = HashMap::new();
    for (name, value) in record.headers().take(room.get()) {
        let value = lens.header(name, value);
        room.set(room.get().saturating_sub(1 + value.map_or(0, <[u8]>::len) / 64));
        let value = value.map_or(Value::Null, |bytes| {
            std::str::from_utf8(bytes).map_or_else(|_| bytes.to_vec().into(), Value::from)
        });
        headers.insert(String::from_utf8_lossy(name).into_owned(), value);
    }
    headers.into()
}
