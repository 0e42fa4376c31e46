//! One landed record, and the bytes that it is kept in.

/// A row's timestamp, offset, partition and generation.
pub type Key = (i64, i64, i32, i32);

/// Stands for what a key or value decodes to, while its schema can't be had.
pub const AWAITING: &str = "";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Row {
    /// Rises each time that the topic's offsets start afresh.
    pub generation: i32,
    pub partition: i32,
    pub offset: i64,
    /// Milliseconds since 1970, or -1.
    pub timestamp: i64,
    /// Microseconds since 1970.
    pub landed_at: i64,
    pub key: Option<Vec<u8>>,
    pub value: Option<Vec<u8>>,
    /// As [`Row::pack_headers`] gives them.
    pub packed_headers: Vec<u8>,
    /// JSON, where the bytes are not that or plain text themselves.
    pub decoded_key: Option<String>,
    pub decoded_value: Option<String>,
}

/// A borrowed [`Row`].
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    /// The key, and the value.
    pub bytes: [Option<&'a [u8]>; 2],
    pub decoded: [Option<&'a str>; 2],
    pub packed_headers: &'a [u8],
}

type Header<'a> = (&'a [u8], Option<&'a [u8]>);

impl Row {
    /// As ClickHouse's RowBinary has an array of a string and a nullable one.
    pub fn pack_headers<'a>(count: usize, headers: impl Iterator<Item = Header<'a>>) -> Vec<u8> {
        let mut packed = Vec::new();
        put_length(&mut packed, count);
        for (name, value) in headers {
            put_bytes(&mut packed, name);
            put_nullable(&mut packed, value);
        }
        packed
    }

    pub fn headers(&self) -> impl Iterator<Item = Header<'_>> {
        self.view().headers()
    }

    pub fn size(&self) -> usize {
        self.view().bytes.iter().flatten().map(|bytes| bytes.len()).sum::<usize>() + self.packed_headers.len()
    }

    /// With what it decodes to.
    pub fn size_in_memory(&self) -> usize {
        self.size() + self.view().decoded.iter().flatten().map(|json| json.len()).sum::<usize>()
    }

    pub fn sort_key(&self) -> Key {
        (self.timestamp, self.offset, self.partition, self.generation)
    }

    pub(super) fn view(&self) -> View<'_> {
        View {
            bytes: [self.key.as_deref(), self.value.as_deref()],
            decoded: [self.decoded_key.as_deref(), self.decoded_value.as_deref()],
            packed_headers: &self.packed_headers,
        }
    }
}

impl<'a> View<'a> {
    pub fn headers(self) -> impl Iterator<Item = Header<'a>> {
        let mut reader = Reader(self.packed_headers);
        (0..reader.length().unwrap_or(0)).map_while(move |_| Some((reader.bytes()?, reader.nullable()?)))
    }
}

pub(super) fn put_length(out: &mut Vec<u8>, mut length: usize) {
    while length >= 0x80 {
        out.push(length as u8 | 0x80);
        length >>= 7;
    }
    out.push(length as u8);
}

pub(super) fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_length(out, bytes.len());
    out.extend_from_slice(bytes);
}

pub(super) fn put_nullable(out: &mut Vec<u8>, bytes: Option<&[u8]>) {
    out.push(bytes.is_none().into());
    bytes.into_iter().for_each(|bytes| put_bytes(out, bytes));
}

/// Each method gives None where the bytes run out.
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    fn length(&mut self) -> Option<usize> {
        let mut length = 0;
        for shift in (0..63).step_by(7) {
            let byte = *self.0.split_off_first()?;
            length |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return length.try_into().ok();
            }
        }
        None
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.length()?;
        self.0.split_off(..length)
    }

    pub fn nullable(&mut self) -> Option<Option<&'a [u8]>> {
        if *self.0.split_off_first()? == 1 { Some(None) } else { self.bytes().map(Some) }
    }

    pub fn number(&mut self) -> Option<i64> {
        Some(i64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?))
    }

    pub fn packed_headers(&mut self) -> Option<&'a [u8]> {
        let whole = self.0;
        (0..self.length()?).try_for_each(|_| self.bytes().and_then(|_| self.nullable()).map(drop))?;
        Some(&whole[..whole.len() - self.0.len()])
    }
}
