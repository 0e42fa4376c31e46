//! Decodes Kafka Streams' windowed keys: the original key, followed by the window's timestamps.

use weir_base::time::writable_time;
use weir_base::wording;
use weir_model::decoding::RecordFormat;

use weir_json::{JsonWriter, StringMode};

/// The years 2001 to 2100, in milliseconds.
const LIKELY_TIMES: std::ops::Range<i64> = 978_307_200_000..4_133_980_800_000;

pub(in crate::decoding) struct Windowed<'a> {
    pub key: &'a [u8],
    start: i64,
    /// Only session windows store their end.
    end: Option<i64>,
    /// Only the changelog of a window store has a sequence number.
    sequence: Option<i32>,
}

fn split_time(bytes: &[u8]) -> Option<(&[u8], i64)> {
    bytes.split_last_chunk().map(|(rest, time)| (rest, i64::from_be_bytes(*time)))
}

impl<'a> Windowed<'a> {
    /// The windowed format that the bytes seem to be in, judging by whether they end in plausible timestamps.
    #[inline]
    pub fn likely_format(bytes: &[u8]) -> Option<RecordFormat> {
        let likely =
            |bytes| split_time(bytes).filter(|(rest, time)| !rest.is_empty() && LIKELY_TIMES.contains(time));
        match likely(bytes) {
            Some((rest, start)) if likely(rest).is_some_and(|(_, end)| end >= start) => {
                Some(RecordFormat::SessionWindowed)
            }
            Some(_) => Some(RecordFormat::Windowed),
            None => likely(&bytes[..bytes.len().checked_sub(4)?]).map(|_| RecordFormat::Windowed),
        }
    }

    pub fn split(format: RecordFormat, bytes: &'a [u8]) -> Option<Self> {
        let (key, start) = split_time(bytes)?;
        if format == RecordFormat::SessionWindowed {
            return split_time(key).map(|(key, end)| Self { key, start, end: Some(end), sequence: None });
        }
        let in_store = bytes.split_last_chunk().and_then(|(rest, sequence)| {
            let (key, start) = split_time(rest).filter(|(_, start)| LIKELY_TIMES.contains(start))?;
            Some(Self { key, start, end: None, sequence: Some(i32::from_be_bytes(*sequence)) })
        });
        in_store.filter(|_| !LIKELY_TIMES.contains(&start)).or(Some(Self {
            key,
            start,
            end: None,
            sequence: None,
        }))
    }

    /// `key` is the JSON that the inner key decodes to.
    pub fn json(&self, key: &str) -> Result<String, String> {
        let mut json = JsonWriter::new(key.len(), StringMode::Written);
        json.open(b'{')?;
        json.field("key")?;
        json.raw(key);
        for (name, ms) in [("window_start", Some(self.start)), ("window_end", self.end)] {
            let Some(ms) = ms else { continue };
            json.field(name)?;
            write_time(ms, &mut json);
        }
        if let Some(sequence) = self.sequence {
            json.field("sequence")?;
            json.integer(sequence);
        }
        json.close(b'}');
        json.finish()
    }
}

pub(super) fn write_time(ms: i64, json: &mut JsonWriter) {
    match writable_time(ms).filter(|_| ms >= 0) {
        Some(_) => json.text(&wording::moment(ms)),
        None => json.integer(ms),
    }
}
