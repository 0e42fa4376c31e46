//! Reads Kafka's primitive types from bytes that nobody vouches for.

use bytes::{Buf, Bytes};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Malformed(pub String);

type Result<T> = std::result::Result<T, Malformed>;

fn cut_short<E>(_: E) -> Malformed {
    Malformed("it ends too early".into())
}

/// Never panics, never copies a byte string, and allocates only for items that are really there.
#[derive(Debug, Clone)]
pub(crate) struct Reader(pub Bytes);

impl Reader {
    pub fn i8(&mut self) -> Result<i8> {
        self.0.try_get_i8().map_err(cut_short)
    }

    pub fn i16(&mut self) -> Result<i16> {
        self.0.try_get_i16().map_err(cut_short)
    }

    pub fn i32(&mut self) -> Result<i32> {
        self.0.try_get_i32().map_err(cut_short)
    }

    pub fn i64(&mut self) -> Result<i64> {
        self.0.try_get_i64().map_err(cut_short)
    }

    pub fn take(&mut self, length: usize) -> Result<Bytes> {
        if length > self.0.len() { Err(cut_short(())) } else { Ok(self.0.split_to(length)) }
    }

    fn unsigned_varint(&mut self) -> Result<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.0.try_get_u8().map_err(cut_short)?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(Malformed("a number runs past ten bytes".into()))
    }

    pub fn string(&mut self) -> Result<String> {
        let length = usize::try_from(self.i16()?).unwrap_or(0);
        self.text(length)
    }

    pub fn array<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = usize::try_from(self.i32()?).unwrap_or(0);
        self.items(count, item)
    }

    pub fn compact_nullable_string(&mut self) -> Result<Option<String>> {
        self.compact_length()?.map(|length| self.text(length)).transpose()
    }

    pub fn compact_string(&mut self) -> Result<String> {
        self.compact_nullable_string().map(Option::unwrap_or_default)
    }

    /// A null array reads as an empty one.
    pub fn compact_array<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.compact_length()?.unwrap_or(0);
        self.items(count, item)
    }

    /// A structure of a flexible version: its fields, then tagged fields, which are skipped.
    pub fn structure<T>(&mut self, fields: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let value = fields(self)?;
        for _ in 0..self.unsigned_varint()? {
            self.unsigned_varint()?;
            let length = usize::try_from(self.unsigned_varint()?).map_err(cut_short)?;
            self.take(length)?;
        }
        Ok(value)
    }

    pub fn nullable_structure<T>(
        &mut self,
        fields: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        if self.i8()? < 0 { Ok(None) } else { self.structure(fields).map(Some) }
    }

    pub fn structures<T>(&mut self, mut fields: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.compact_array(|reader| reader.structure(&mut fields))
    }

    fn compact_length(&mut self) -> Result<Option<usize>> {
        Ok(usize::try_from(self.unsigned_varint()?).map_err(cut_short)?.checked_sub(1))
    }

    fn text(&mut self, length: usize) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.take(length)?).into_owned())
    }

    fn items<T>(&mut self, count: usize, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if count > self.0.len() {
            return Err(Malformed(format!("it claims {count} items in {} bytes", self.0.len())));
        }
        (0..count).map(|_| item(self)).collect()
    }
}
