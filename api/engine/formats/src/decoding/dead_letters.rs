//! Reads the headers that Kafka Connect, Spring Kafka and Kafka Streams put on a record that they have failed on.

use std::borrow::Cow;

use weir_base::wording::prefix;
use weir_model::records::{DeadLetter, DeadLetterWriter};
use weir_protocol::RecordView;

use super::RecordDecoder;

const MAX_CAUSE_BYTES: usize = 500;
const MAX_GENERAL_CAUSE_BYTES: usize = 200;
const UNKNOWN_CAUSE: &str = "No cause is given";

/// One library's names for its headers. Each follows the prefix.
struct Convention {
    writer: DeadLetterWriter,
    prefix: &'static str,
    /// The topic, the partition and the offset.
    origin: [&'static str; 3],
    consumer: &'static str,
    /// Each with the names of the class, the message and the stack trace. Spring has a second set for keys.
    exceptions: &'static [[&'static str; 3]],
}

const fn spring(prefix: &'static str) -> Convention {
    Convention {
        writer: DeadLetterWriter::Spring,
        prefix,
        origin: ["original-topic", "original-partition", "original-offset"],
        consumer: "original-consumer-group",
        exceptions: &[
            ["exception-cause-fqcn", "exception-message", "exception-stacktrace"],
            ["exception-fqcn", "exception-message", "exception-stacktrace"],
            ["key-exception-fqcn", "key-exception-message", "key-exception-stacktrace"],
        ],
    }
}

/// Spring's second prefix is that of its retry topics, and the third that of Spring Cloud Stream.
const CONVENTIONS: [Convention; 5] = [
    Convention {
        writer: DeadLetterWriter::Connect,
        prefix: "__connect.errors.",
        origin: ["topic", "partition", "offset"],
        consumer: "connector.name",
        exceptions: &[["exception.class.name", "exception.message", "exception.stacktrace"]],
    },
    Convention {
        writer: DeadLetterWriter::Streams,
        prefix: "__streams.errors.",
        origin: ["topic", "partition", "offset"],
        consumer: "application.id",
        exceptions: &[["exception", "message", "stacktrace"]],
    },
    spring("kafka_dlt-"),
    spring("kafka_"),
    spring("x-"),
];

const ERROR_HEADER_PREFIXES: [&str; 9] = [
    "__connect.errors.",
    "__streams.errors.",
    "kafka_dlt-",
    "kafka_original-",
    "kafka_exception-",
    "kafka_key-exception-",
    "retry_topic-",
    "springDeserializerException",
    "x-exception-",
];

pub fn is_error_header(name: &[u8]) -> bool {
    ERROR_HEADER_PREFIXES.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
        || name.strip_prefix(b"x-original-").is_some_and(|rest| {
            matches!(rest, b"topic" | b"partition" | b"offset" | b"timestamp" | b"timestamp-type")
        })
}

/// A dead letter's headers, as one caller may see them.
pub struct DeadLetterHeaders<'a> {
    decoder: &'a RecordDecoder,
    record: &'a RecordView<'a>,
    convention: &'static Convention,
}

impl RecordDecoder {
    pub fn dead_letter<'a>(&'a self, record: &'a RecordView<'a>) -> Option<DeadLetterHeaders<'a>> {
        let mut each = CONVENTIONS.iter().filter(|_| record.header_count > 0);
        each.find_map(|convention| {
            let headers = DeadLetterHeaders { decoder: self, record, convention };
            headers.of_origin(0).map(|_| headers)
        })
    }
}

impl<'a> DeadLetterHeaders<'a> {
    fn values(&self, wanted: &'static str) -> impl Iterator<Item = &'a [u8]> {
        let prefix = self.convention.prefix.as_bytes();
        let named = self
            .record
            .headers()
            .filter(move |(name, _)| name.strip_prefix(prefix) == Some(wanted.as_bytes()));
        named.filter_map(|(name, value)| self.decoder.header(name, value))
    }

    /// Spring adds its headers again at each retry topic that a record passes, so there the first is the origin. With
    /// the others, an earlier one is left over from an earlier failure.
    fn of_origin(&self, index: usize) -> Option<&'a [u8]> {
        let mut values = self.values(self.convention.origin[index]);
        if self.convention.writer == DeadLetterWriter::Spring { values.next() } else { values.last() }
    }

    fn text(&self, name: &'static str) -> Option<Cow<'a, str>> {
        self.values(name).last().map(String::from_utf8_lossy)
    }

    /// Spring writes numbers as bytes, and the others as text. No partition or offset is so large that its first byte
    /// is a digit.
    fn number(&self, index: usize) -> Option<i64> {
        let bytes = self.of_origin(index)?;
        let number = match bytes.first()? {
            b'0'..=b'9' => str::from_utf8(bytes).ok()?.parse().ok()?,
            0..=8 if bytes.len() == 4 => i32::from_be_bytes(bytes.try_into().ok()?).into(),
            0..=8 => i64::from_be_bytes(bytes.try_into().ok()?),
            _ => return None,
        };
        Some(number)
    }

    pub fn topic(&self) -> Cow<'a, str> {
        let name = self.of_origin(0).unwrap_or_default();
        String::from_utf8_lossy(&name[..name.len().min(249)])
    }

    pub fn partition(&self) -> Option<i32> {
        self.number(1)?.try_into().ok()
    }

    /// The first line of the innermost exception. Only the stack trace has that, where there is one.
    fn cause(&self) -> Option<String> {
        let exceptions = || self.convention.exceptions.iter();
        let from_trace = exceptions().find_map(|[.., trace]| self.text(trace)).and_then(|trace| {
            let innermost = trace.rsplit("\nCaused by: ").next()?;
            innermost.lines().next().filter(|line| !line.is_empty()).map(str::to_owned)
        });
        let from_others = || {
            exceptions().find_map(|[class, message, _]| {
                let message =
                    self.text(message).and_then(|message| Some(format!(": {}", message.lines().next()?)));
                Some(format!("{}{}", self.text(class)?, message.unwrap_or_default()))
            })
        };
        let cause = from_trace
            .or_else(from_others)
            .or_else(|| exceptions().find_map(|[_, message, _]| self.text(message)).map(String::from))?;
        Some(prefix(cause.trim(), MAX_CAUSE_BYTES).to_owned())
    }

    /// The cause without its package, and without what differs from record to record.
    pub fn general_cause(&self) -> String {
        self.cause().map_or(UNKNOWN_CAUSE.into(), |cause| generalised(&cause))
    }

    pub fn present(&self) -> DeadLetter {
        DeadLetter {
            writer: self.convention.writer.into(),
            topic: self.topic().into(),
            partition: self.partition(),
            offset: self.number(2),
            consumer: self.text(self.convention.consumer).map(|name| prefix(&name, 249).to_owned()),
            cause: self.cause(),
        }
    }
}

/// Replaces what is quoted, and each word with a digit in it.
fn generalised(cause: &str) -> String {
    let (class, message) = cause.split_once(": ").unwrap_or((cause, ""));
    let (mut general, mut rest) = match class.contains(' ') {
        true => (String::new(), cause),
        false => {
            let separator = if message.is_empty() { "" } else { ": " };
            (format!("{}{separator}", class.rsplit('.').next().unwrap_or(class)), message)
        }
    };
    let is_in_word = |letter: char| letter.is_alphanumeric() || "-_.@'".contains(letter);
    while let Some(first) = rest.chars().next() {
        let quoted =
            ['"', '\''].contains(&first).then(|| rest[1..].find(first).map_or(rest.len(), |end| end + 2));
        let word = rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len());
        let (piece, after) = rest.split_at(quoted.unwrap_or(word.max(first.len_utf8())));
        let varies =
            quoted.is_some() || piece.contains(|letter: char| letter.is_ascii_digit() || letter == '@');
        general.push_str(if varies { "…" } else { piece });
        rest = after;
    }
    prefix(&general, MAX_GENERAL_CAUSE_BYTES).trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use weir_protocol::{Header, Outgoing, Record};

    use super::*;

    fn read(masks: &[&str], headers: &[(&str, &[u8])]) -> Option<(DeadLetter, String)> {
        let header = |(name, value): &(&str, &[u8])| Header {
            key: name.to_string().into(),
            value: Some(value.to_vec().into()),
        };
        let record = Record::at(
            0,
            Outgoing { timestamp: 0, key: None, value: None, headers: headers.iter().map(header).collect() },
        );
        let decoder = RecordDecoder::standalone(masks, None);
        decoder.dead_letter(&record.view()).map(|letter| (letter.present(), letter.general_cause()))
    }

    #[test]
    fn the_origin_and_the_innermost_cause_are_found() {
        let trace = b"a.Outer: failed\n\tat x\nCaused by: b.Mid: no\n\tSuppressed: c.S\n\tCaused by: d.T\r\n\
                      Caused by: java.lang.NumberFormatException: For input string: \"12 EUR\" in order A-4711\r\n\tat y";
        let spring: [(&str, &[u8]); 6] = [
            ("kafka_dlt-original-topic", b"orders"),
            ("kafka_dlt-original-partition", &[0, 0, 0, 49]),
            ("kafka_dlt-original-offset", &(1i64 << 40).to_be_bytes()),
            ("kafka_dlt-original-topic", b"orders-retry"),
            ("kafka_dlt-exception-fqcn", b"a.Outer"),
            ("kafka_dlt-exception-stacktrace", trace),
        ];
        let (letter, general) = read(&[], &spring).unwrap();
        assert_eq!(
            (letter.topic.as_str(), letter.partition, letter.offset),
            ("orders", Some(49), Some(1 << 40))
        );
        assert_eq!(general, "NumberFormatException: For input string: … in order …");
        assert!(
            spring.iter().all(|(name, _)| is_error_header(name.as_bytes()))
                && !is_error_header(b"kafka_correlationId")
        );
        let (masked, _) = read(&["headers.kafka_dlt-exception-stacktrace"], &spring).unwrap();
        assert!(!masked.cause.unwrap().contains("EUR"));

        let streams: [(&str, &[u8]); 4] = [
            ("__streams.errors.topic", b"clicks"),
            ("__streams.errors.partition", b"1234"),
            ("__streams.errors.exception", b"java.lang.IllegalStateException"),
            ("__streams.errors.message", b"can't reach 'stock'"),
        ];
        let (letter, general) = read(&[], &streams).unwrap();
        assert_eq!(
            (letter.partition, letter.offset, general.as_str()),
            (Some(1234), None, "IllegalStateException: can't reach …")
        );
        assert!(read(&[], &[("topic", b"orders")]).is_none());
    }
}
