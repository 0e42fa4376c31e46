//! The records of a decompressed batch, read in place.

use super::{Batch, BatchError};

/// A record whose parts are slices of its batch.
#[derive(Debug, Clone, Copy)]
pub struct RecordView<'a> {
    pub offset: i64,
    /// Milliseconds since 1970. None when the producer set none.
    pub timestamp: Option<i64>,
    pub key: Option<&'a [u8]>,
    pub value: Option<&'a [u8]>,
    pub header_count: usize,
    pub(super) headers: &'a [u8],
    /// The whole of it, as it is encoded.
    pub encoded: &'a [u8],
}

impl<'a> RecordView<'a> {
    /// Keys with their values, in the order written.
    pub fn headers(&self) -> impl Iterator<Item = (&'a [u8], Option<&'a [u8]>)> + use<'a> {
        let mut rest = self.headers;
        (0..self.header_count).map_while(move |_| header(&mut rest))
    }
}

impl Batch {
    /// `plain` is what [`super::Unpacker::unpack`] gave. It stops after the first record that is broken.
    pub fn views<'a>(
        &'a self,
        mut plain: &'a [u8],
    ) -> impl Iterator<Item = Result<RecordView<'a>, BatchError>> {
        let mut is_broken = false;
        (0..self.count)
            .map_while(move |_| (!is_broken).then(|| self.read(&mut plain).inspect_err(|_| is_broken = true)))
    }

    /// Takes the next record off `rest`.
    fn read<'a>(&self, rest: &mut &'a [u8]) -> Result<RecordView<'a>, BatchError> {
        let record = self
            .parse_record(rest)
            .ok_or_else(|| BatchError::Corrupt("a record in it is cut short".into()))?;
        if !(self.base_offset..=self.last_offset).contains(&record.offset) {
            return Err(BatchError::Corrupt(format!(
                "a record claims offset {}, outside its batch",
                record.offset
            )));
        }
        Ok(record)
    }

    fn parse_record<'a>(&self, rest: &mut &'a [u8]) -> Option<RecordView<'a>> {
        let encoded = bytes(rest)??;
        let (_attributes, mut fields) = encoded.split_first()?;
        let time_delta = varint(&mut fields)?;
        let offset_delta = varint(&mut fields)?;
        let key = bytes(&mut fields)?;
        let value = bytes(&mut fields)?;
        let header_count = usize::try_from(varint(&mut fields)?).unwrap_or(0);
        let headers = fields;
        // Checked here so that reading them later can't fail.
        (0..header_count).try_for_each(|_| header(&mut fields).map(drop))?;
        let timestamp =
            self.append_time.or(self.base_timestamp.checked_add(time_delta)).filter(|time| *time != -1);
        Some(RecordView {
            offset: self.base_offset.saturating_add(offset_delta),
            timestamp,
            key,
            value,
            header_count,
            headers,
            encoded,
        })
    }
}

pub(super) fn header<'a>(rest: &mut &'a [u8]) -> Option<(&'a [u8], Option<&'a [u8]>)> {
    Some((bytes(rest)?.unwrap_or_default(), bytes(rest)?))
}

/// After a length, of which a negative one means null.
fn bytes<'a>(rest: &mut &'a [u8]) -> Option<Option<&'a [u8]>> {
    let Ok(length) = usize::try_from(varint(rest)?) else { return Some(None) };
    rest.split_off(..length).map(Some)
}

/// Zigzag-encoded.
fn varint(rest: &mut &[u8]) -> Option<i64> {
    let mut zigzag = 0;
    for shift in (0..64).step_by(7) {
        let byte = *rest.split_off_first()?;
        zigzag |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64));
        }
    }
    None
}
