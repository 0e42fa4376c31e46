//! Writes a decoded record as JSON, with limits on size and depth. Errors are lowercase phrases, for callers
//! to put in their own messages.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;

/// How deep lists and objects may nest. serde_json, which reads the result, stops at 128.
pub const MAX_DEPTH: usize = 120;
const MAX_SIZE_LIMIT: usize = 32 << 20;
/// The output is limited in proportion to the input, because a few bytes can describe something huge, such as
/// a list of a billion nulls.
const MIN_SIZE_LIMIT: usize = 1 << 20;
const MAX_EXPANSION: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum StringMode {
    Written,
    /// Names and strings are left out, for a search that has already looked for its text in them.
    Omitted,
}

pub struct JsonWriter {
    text: Vec<u8>,
    limit: usize,
    depth: usize,
    strings: StringMode,
}

/// A position in the output, with its depth, to roll back to.
#[derive(Clone, Copy)]
pub struct Mark(usize, usize);

impl JsonWriter {
    /// `bytes` is the size of the encoded input, which sets the limit on the output.
    #[inline]
    pub fn new(bytes: usize, strings: StringMode) -> Self {
        let limit = bytes.saturating_mul(MAX_EXPANSION).clamp(MIN_SIZE_LIMIT, MAX_SIZE_LIMIT);
        Self { text: Vec::with_capacity((2 * bytes + 64).min(4096)), limit, depth: 0, strings }
    }

    #[inline]
    pub fn finish(self) -> Result<String, String> {
        self.check_size()?;
        String::from_utf8(self.text).map_err(|cause| cause.to_string())
    }

    #[inline]
    pub fn raw(&mut self, json: &str) {
        self.text.extend_from_slice(json.as_bytes());
    }

    #[inline]
    pub fn boolean(&mut self, boolean: bool) {
        self.raw(if boolean { "true" } else { "false" });
    }

    #[inline]
    pub fn integer(&mut self, number: impl itoa::Integer) {
        self.raw(itoa::Buffer::new().format(number));
    }

    /// JSON has no number for an infinity or a NaN, so they are text, as Java writes them.
    #[inline]
    pub fn float<T: std::fmt::Debug + Into<f64> + Copy>(&mut self, number: T) {
        match number.into() {
            wide if wide.is_finite() => _ = write!(self.text, "{number:?}"),
            f64::INFINITY => self.text("Infinity"),
            f64::NEG_INFINITY => self.text("-Infinity"),
            _ => self.text("NaN"),
        }
    }

    /// `unscaled` is the number without its decimal point, big-endian in two's complement.
    #[inline]
    pub fn decimal(&mut self, unscaled: &[u8], scale: i64) -> Result<(), String> {
        if unscaled.len() > 400 || scale.unsigned_abs() > 990 {
            return Err("a decimal in it has more than a thousand digits".into());
        }
        self.raw(&BigDecimal::new(BigInt::from_signed_bytes_be(unscaled), scale).to_plain_string());
        Ok(())
    }

    /// Writes a computed string, such as a date. It is never omitted, because it is not in the record's
    /// bytes.
    #[inline]
    pub fn text(&mut self, text: &str) {
        let _ = serde_json::to_writer(&mut self.text, text);
    }

    /// Writes a string that is in the record's bytes. Invalid UTF-8 is replaced, as Java does.
    #[inline]
    pub fn string(&mut self, bytes: &[u8]) -> Result<(), String> {
        match self.strings {
            StringMode::Omitted => self.raw("\"\""),
            StringMode::Written => {
                self.check_room_for(bytes.len())?;
                self.text(&String::from_utf8_lossy(bytes));
            }
        }
        Ok(())
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.check_room_for(bytes.len())?;
        self.text(&BASE64_STANDARD.encode(bytes));
        Ok(())
    }

    /// `bracket` is `{` or `[`.
    #[inline]
    pub fn open(&mut self, bracket: u8) -> Result<(), String> {
        self.text.push(bracket);
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(format!("it is nested more than {MAX_DEPTH} levels deep"))
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn close(&mut self, bracket: u8) {
        self.text.push(bracket);
        self.depth -= 1;
    }

    /// Call it before each item of a list.
    #[inline]
    pub fn item(&mut self) -> Result<(), String> {
        if !matches!(self.text.last(), Some(b'[' | b'{')) {
            self.text.push(b',');
        }
        self.check_size()
    }

    /// Call it before the value of each field of an object.
    #[inline]
    pub fn field(&mut self, name: &str) -> Result<(), String> {
        self.item()?;
        if self.strings == StringMode::Written {
            self.text(name);
            self.text.push(b':');
        }
        Ok(())
    }

    /// Writes an object sorted by key. If a key is repeated, its last value wins. `write_entry` writes a key,
    /// a [`Self::colon`] and a value, and returns the colon's mark, or None after the last entry.
    #[inline]
    pub fn map(
        &mut self,
        mut write_entry: impl FnMut(&mut Self) -> Result<Option<Mark>, String>,
    ) -> Result<(), String> {
        self.open(b'{')?;
        let first = self.text.len();
        let mut entries = Vec::new();
        loop {
            let start = self.text.len();
            let Some(Mark(colon, _)) = write_entry(self)? else { break };
            self.text.push(b',');
            self.check_size()?;
            entries.push([start, colon - 2, self.text.len()].map(|at| (at - first) as u32));
        }
        let written = self.text.split_off(first);
        let key = |[start, colon, _]: &[u32; 3]| &written[*start as usize..*colon as usize];
        if self.strings == StringMode::Written {
            entries.reverse();
            entries.sort_by_key(key);
            entries.dedup_by_key(|entry| key(entry));
        }
        for [start, _, end] in entries {
            self.text.extend_from_slice(&written[start as usize..end as usize]);
        }
        self.text.pop_if(|last| *last == b',');
        self.close(b'}');
        Ok(())
    }

    /// Call it between the key and the value of a map's entry.
    #[inline]
    pub fn colon(&mut self) -> Mark {
        self.text.push(b':');
        self.mark()
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark(self.text.len(), self.depth)
    }

    #[inline]
    pub fn roll_back(&mut self, Mark(length, depth): Mark) {
        self.text.truncate(length);
        self.depth = depth;
    }

    #[inline]
    fn check_room_for(&self, bytes: usize) -> Result<(), String> {
        match self.text.len() + bytes > self.limit {
            true => Err(format!("it decodes to more than {} MiB", self.limit >> 20)),
            false => Ok(()),
        }
    }

    #[inline]
    fn check_size(&self) -> Result<(), String> {
        self.check_room_for(0)
    }
}
