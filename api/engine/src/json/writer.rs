//! Writes what a record decodes to, up to a limit. Errors are clauses.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;

/// Lists and objects. serde_json, which reads the result, stops at 128.
pub(crate) const DEEPEST: usize = 120;
const LARGEST_JSON: usize = 32 << 20;
/// A record can claim far more than it holds, such as a list of a billion nulls.
const LEAST_LIMIT: usize = 1 << 20;
const LIMIT_FOR_A_BYTE: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Strings {
    Written,
    /// Names and strings are left empty, for a search that has already looked at those.
    Omitted,
}

pub(crate) struct Json {
    text: Vec<u8>,
    limit: usize,
    depth: usize,
    strings: Strings,
}

/// A place in the text to go back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark(usize, usize);

impl Json {
    /// For what so many bytes decode to.
    pub fn new(bytes: usize, strings: Strings) -> Self {
        let limit = bytes.saturating_mul(LIMIT_FOR_A_BYTE).clamp(LEAST_LIMIT, LARGEST_JSON);
        Self { text: Vec::with_capacity((2 * bytes + 64).min(4096)), limit, depth: 0, strings }
    }

    pub fn finish(self) -> Result<String, String> {
        self.check_size()?;
        String::from_utf8(self.text).map_err(|cause| cause.to_string())
    }

    pub fn raw(&mut self, json: &str) {
        self.text.extend_from_slice(json.as_bytes());
    }

    pub fn truth(&mut self, truth: bool) {
        self.raw(if truth { "true" } else { "false" });
    }

    pub fn integer(&mut self, number: impl itoa::Integer) {
        self.raw(itoa::Buffer::new().format(number));
    }

    /// JSON has no number for an infinity or a NaN, so they are text, as Java writes them.
    pub fn float<T: std::fmt::Debug + Into<f64> + Copy>(&mut self, number: T) {
        match number.into() {
            wide if wide.is_finite() => _ = write!(self.text, "{number:?}"),
            f64::INFINITY => self.text("Infinity"),
            f64::NEG_INFINITY => self.text("-Infinity"),
            _ => self.text("NaN"),
        }
    }

    /// From its digits without the point, in two's complement.
    pub fn decimal(&mut self, unscaled: &[u8], scale: i64) -> Result<(), String> {
        if unscaled.len() > 400 || scale.unsigned_abs() > 990 {
            return Err("a decimal in it has more than a thousand digits".into());
        }
        self.raw(&BigDecimal::new(BigInt::from_signed_bytes_be(unscaled), scale).to_plain_string());
        Ok(())
    }

    /// Text that is worked out, and so is not in the record's bytes.
    pub fn text(&mut self, text: &str) {
        let _ = serde_json::to_writer(&mut self.text, text);
    }

    /// Text as the record has it. What is not UTF-8 is replaced, as Java does.
    pub fn string(&mut self, bytes: &[u8]) -> Result<(), String> {
        match self.strings {
            Strings::Omitted => self.raw("\"\""),
            Strings::Written => {
                self.make_room(bytes.len())?;
                self.text(&String::from_utf8_lossy(bytes));
            }
        }
        Ok(())
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.make_room(bytes.len())?;
        self.text(&BASE64_STANDARD.encode(bytes));
        Ok(())
    }

    /// `bracket` is `{` or `[`.
    pub fn open(&mut self, bracket: u8) -> Result<(), String> {
        self.text.push(bracket);
        self.depth += 1;
        if self.depth > DEEPEST { Err(format!("it is nested more than {DEEPEST} deep")) } else { Ok(()) }
    }

    pub fn close(&mut self, bracket: u8) {
        self.text.push(bracket);
        self.depth -= 1;
    }

    /// Before each item of a list.
    pub fn item(&mut self) -> Result<(), String> {
        if !matches!(self.text.last(), Some(b'[' | b'{')) {
            self.text.push(b',');
        }
        self.check_size()
    }

    /// Before each field of an object.
    pub fn field(&mut self, name: &str) -> Result<(), String> {
        self.item()?;
        if self.strings == Strings::Written {
            self.text(name);
            self.text.push(b':');
        }
        Ok(())
    }

    /// An object in the order of its keys, of which the last of equal ones counts. `write_entry` writes a key, a
    /// [`Self::colon`] and a value, and gives the colon's mark. It gives None when there is no more.
    pub fn map(
        &mut self,
        mut write_entry: impl FnMut(&mut Self) -> Result<Option<Mark>, String>,
    ) -> Result<(), String> {
        self.open(b'{')?;
        let (first, mut entries) = (self.text.len(), Vec::new());
        loop {
            let start = self.text.len();
            let Some(Mark(colon, _)) = write_entry(self)? else { break };
            self.text.push(b',');
            self.check_size()?;
            entries.push([start, colon - 2, self.text.len()].map(|at| (at - first) as u32));
        }
        let written = self.text.split_off(first);
        let key = |[start, colon, _]: &[u32; 3]| &written[*start as usize..*colon as usize];
        if self.strings == Strings::Written {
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

    /// Between the key and the value of a map's entry.
    pub fn colon(&mut self) -> Mark {
        self.text.push(b':');
        self.mark()
    }

    pub fn mark(&self) -> Mark {
        Mark(self.text.len(), self.depth)
    }

    pub fn go_back(&mut self, Mark(length, depth): Mark) {
        self.text.truncate(length);
        self.depth = depth;
    }

    fn make_room(&self, bytes: usize) -> Result<(), String> {
        match self.text.len() + bytes > self.limit {
            true => Err(format!("it decodes to more than {} MiB", self.limit >> 20)),
            false => Ok(()),
        }
    }

    fn check_size(&self) -> Result<(), String> {
        self.make_room(0)
    }
}
