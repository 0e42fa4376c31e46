//! Protobuf's well-known types, which are shown as the values that they represent. An invalid one, such as a
//! timestamp whose nanoseconds exceed a second, is shown as an ordinary message and can be produced as one.

use chrono::{DateTime, Datelike, SecondsFormat, Utc};
use prost_reflect::Kind;
use prost_reflect::prost_types::Duration;
use weir_base::wording::quoted;

use super::super::is_finer_than_nanoseconds;
use super::decoding::MessageValues;
use super::wire::WireValue;
use super::{FieldShape, MessageId, ProtoField, Protobuf};
use weir_json::{self as json, JsonWriter, parse_decimal, parse_string};

/// The JSON field that names the type of the message in an Any.
const TYPE: &str = "@type";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum WellKnown {
    Any,
    Timestamp,
    Duration,
    FieldMask,
    /// A message that is shown as the value of its only field.
    Wrapper,
    /// `google.protobuf.Value`, which holds any JSON value.
    Value,
    Decimal,
    Date,
}

impl WellKnown {
    pub fn of(name: &str, fields: &[ProtoField]) -> Option<Self> {
        // A schema may define its own, different message under a well-known name, so the fields are checked
        // too.
        let has = |kinds: &[Kind]| {
            let is_standard = |(number, (field, kind)): (u32, (&ProtoField, &Kind))| {
                field.number == number && field.kind == *kind
            };
            fields.len() == kinds.len() && (1..).zip(fields.iter().zip(kinds)).all(is_standard)
        };
        let is_single =
            fields.iter().all(|field| !matches!(field.shape, FieldShape::List { .. } | FieldShape::Map));
        let are_members = fields.len() == 6 && fields.iter().all(|field| field.oneof == Some(0));
        Some(match name.strip_prefix("google.protobuf.").unwrap_or(name) {
            "confluent.type.Decimal" if is_single && has(&[Kind::Bytes, Kind::Uint32, Kind::Int32]) => {
                Self::Decimal
            }
            "google.type.Date" if is_single && has(&[Kind::Int32, Kind::Int32, Kind::Int32]) => Self::Date,
            _ if !name.starts_with("google.protobuf.") => return None,
            "Any" if is_single && has(&[Kind::String, Kind::Bytes]) => Self::Any,
            "Timestamp" if is_single && has(&[Kind::Int64, Kind::Int32]) => Self::Timestamp,
            "Duration" if is_single && has(&[Kind::Int64, Kind::Int32]) => Self::Duration,
            "FieldMask" if !is_single && has(&[Kind::String]) => Self::FieldMask,
            "Value" if are_members && fields.iter().filter_map(|field| field.message).count() == 2 => {
                Self::Value
            }
            "Struct" | "ListValue" if fields.len() == 1 && !is_single => Self::Wrapper,
            short if short.ends_with("Value") && matches!(fields, [only] if only.message.is_none()) => {
                Self::Wrapper
            }
            _ => return None,
        })
    }
}

impl Protobuf {
    /// Returns false if the caller must write it as an ordinary message.
    pub(super) fn write_well_known(
        &self,
        id: MessageId,
        values: &MessageValues,
        json: &mut JsonWriter,
    ) -> Result<bool, String> {
        let (fields, Some(well_known)) = (&self.messages[id].fields, self.messages[id].well_known) else {
            return Ok(false);
        };
        let bytes = |field| values.last(field).map_or(&[][..], WireValue::bytes);
        let number = |field: usize| {
            values.last(field).and_then(|wire| wire.integer(&fields[field].kind)).unwrap_or(0) as i64
        };
        let text = match well_known {
            WellKnown::Any => return Ok(self.write_any(bytes(0), bytes(1), json)),
            WellKnown::Wrapper => return self.write_field(&fields[0], values.all(0), json).map(|()| true),
            WellKnown::Decimal => return json.decimal(bytes(0), number(2)).map(|()| true),
            WellKnown::Value => {
                match (1..fields.len()).find(|field| values.last(*field).is_some()) {
                    Some(set)
                        if fields[set].message.is_none_or(|inner| {
                            self.messages[inner].well_known == Some(WellKnown::Wrapper)
                        }) =>
                    {
                        self.write_field(&fields[set], values.all(set), json)?
                    }
                    Some(_) => return Ok(false),
                    None => json.raw("null"),
                }
                return Ok(true);
            }
            WellKnown::Timestamp => u32::try_from(number(1))
                .ok()
                .filter(|nanos| *nanos < 1_000_000_000)
                .and_then(|nanos| DateTime::from_timestamp(number(0), nanos))
                .filter(|time| (1..=9999).contains(&time.year()))
                .map(|time| time.to_rfc3339_opts(SecondsFormat::AutoSi, true)),
            WellKnown::Duration => Some(Duration { seconds: number(0), nanos: number(1) as i32 })
                .filter(|length| length.seconds.unsigned_abs() < 1 << 40 && length.normalized() == *length)
                .map(|length| length.to_string()),
            WellKnown::Date => Some([0, 1, 2].map(number))
                .filter(|parts| matches!(parts, [0..=9999, 0..=12, 0..=31]))
                .map(|[year, month, day]| format!("{year:04}-{month:02}-{day:02}")),
            WellKnown::FieldMask => {
                let paths = values.all(0).map(|path| camel_case(str::from_utf8(path.bytes()).ok()?));
                paths.collect::<Option<Vec<_>>>().map(|paths| paths.join(","))
            }
        };
        Ok(text.map(|text| json.text(&text)).is_some())
    }

    /// Returns false and writes nothing if the schema lacks the inner type, or the bytes do not match it.
    fn write_any(&self, url: &[u8], bytes: &[u8], json: &mut JsonWriter) -> bool {
        let Some(id) = str::from_utf8(url).ok().and_then(|url| self.at_url(url)) else { return false };
        let start = json.mark();
        let mut write = || {
            let values = MessageValues::of(&self.messages[id], [bytes])?;
            json.open(b'{')?;
            json.field(TYPE)?;
            json.string(url)?;
            if self.messages[id].well_known.is_some() {
                json.field("value")?;
                self.write_message(id, &values, json)?;
            } else {
                self.write_fields(id, &values, json)?;
            }
            json.close(b'}');
            Ok::<_, String>(())
        };
        write().inspect_err(|_| json.roll_back(start)).is_ok()
    }

    fn at_url(&self, url: &str) -> Option<MessageId> {
        self.by_name.get(url.rsplit_once('/')?.1).copied()
    }

    /// Returns None if the caller must encode it as an ordinary message.
    pub(super) fn encode_well_known(&self, id: MessageId, json: &str) -> Option<Result<Vec<u8>, String>> {
        let fields = &self.messages[id].fields;
        let mut out = Vec::new();
        let mismatch = |example: &str| format!("{} is not {example}", quoted(json));
        let numbers = |numbers: &[i64]| {
            let mut out = Vec::new();
            let set = (1..).zip(numbers).filter(|(_, number)| **number != 0);
            set.for_each(|(field, number)| WireValue::Varint(*number as u64).put_field(field, &mut out));
            out
        };
        Some(match self.messages[id].well_known? {
            WellKnown::Any => return self.encode_any(json),
            WellKnown::Wrapper => self.encode_field(&fields[0], json, &mut out).map(|()| out),
            WellKnown::Value => {
                let (member, json) = match json.as_bytes().first()? {
                    b'n' => (0, "0"),
                    b'"' => (2, json),
                    b't' | b'f' => (3, json),
                    b'{' => (4, json),
                    b'[' => (5, json),
                    _ => (1, json),
                };
                let is_standard = fields[member]
                    .message
                    .is_none_or(|inner| self.messages[inner].well_known == Some(WellKnown::Wrapper));
                is_standard.then(|| self.encode_field(&fields[member], json, &mut out))?.map(|()| out)
            }
            _ if json.starts_with('{') => return None,
            WellKnown::Timestamp | WellKnown::Duration if is_finer_than_nanoseconds(json) => {
                Err(mismatch("in whole nanoseconds"))
            }
            WellKnown::Decimal => parse_decimal(json).ok_or_else(|| mismatch("a decimal")).map(|number| {
                let (digits, scale) = number.into_bigint_and_exponent();
                WireValue::Bytes(&digits.to_signed_bytes_be()).put_field(1, &mut out);
                [out, numbers(&[0, 0, scale])].concat()
            }),
            WellKnown::Timestamp => parse_string(json)
                .and_then(|text| text.parse::<DateTime<Utc>>().ok())
                .map(|time| numbers(&[time.timestamp(), time.timestamp_subsec_nanos().into()]))
                .ok_or_else(|| mismatch("a time such as 2026-01-31T10:00:00Z")),
            WellKnown::Duration => parse_string(json)
                .and_then(|text| text.parse::<Duration>().ok())
                .map(|length| numbers(&[length.seconds, length.nanos.into()]))
                .ok_or_else(|| mismatch("a duration such as 1.5s")),
            WellKnown::Date => parse_string(json)
                .and_then(|text| {
                    text.split('-')
                        .map(|part| part.parse::<i32>().ok().map(i64::from))
                        .collect::<Option<Vec<_>>>()
                })
                .filter(|parts| matches!(parts[..], [_, month, day] if month <= 12 && day <= 31))
                .map(|parts| numbers(&parts))
                .ok_or_else(|| mismatch("a date such as 2026-01-31")),
            WellKnown::FieldMask => {
                parse_string(json).ok_or_else(|| mismatch("paths with commas between")).map(|paths| {
                    paths.split_terminator(',').for_each(|path| {
                        WireValue::Bytes(snake_case(path).as_bytes()).put_field(1, &mut out)
                    });
                    out
                })
            }
        })
    }

    fn encode_any(&self, json: &str) -> Option<Result<Vec<u8>, String>> {
        let mut given = json::fields(json)?;
        let url = parse_string(given.remove(given.iter().position(|(name, _)| name == TYPE)?).1.get())?;
        let held = self
            .at_url(&url)
            .ok_or_else(|| format!("the schema has no message for the {TYPE} {}", quoted(&url)));
        let held = held.and_then(|id| match (self.messages[id].well_known, &given[..]) {
            (None, _) => self.encode_fields(id, given),
            (_, [(name, value)]) if name == "value" => self.encode_message(id, value.get()),
            _ => Err(format!("beside the {TYPE} {}, give only its value", quoted(&url))),
        });
        Some(held.map(|held| {
            let mut out = Vec::new();
            let set = (1..).zip([url.as_bytes(), &held]).filter(|(_, bytes)| !bytes.is_empty());
            set.for_each(|(field, bytes)| WireValue::Bytes(bytes).put_field(field, &mut out));
            out
        }))
    }
}

/// Returns None for a path that would not convert back to the same snake case.
fn camel_case(path: &str) -> Option<String> {
    let capitalised = |word: &str| Some(word.get(..1)?.to_ascii_uppercase() + word.get(1..)?);
    let mut words = path.split('_');
    let first = words.next()?.to_owned();
    let camel = words.try_fold(first, |camel, word| Some(camel + &capitalised(word)?))?;
    let is_plain = !camel.is_empty() && camel.bytes().all(|ch| ch.is_ascii_alphanumeric() || ch == b'.');
    (is_plain && snake_case(&camel) == path).then_some(camel)
}

fn snake_case(path: &str) -> String {
    let parted =
        |ch: char| ch.is_ascii_uppercase().then_some('_').into_iter().chain([ch.to_ascii_lowercase()]);
    path.chars().flat_map(parted).collect()
}
