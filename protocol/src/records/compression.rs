//! Kafka's four codecs, each held to one limit on what it may produce.

use std::io::Read;

use bytes::Bytes;

use super::{Batch, BatchError};
use crate::wire::Reader;

pub(super) const LARGEST_BATCH: usize = 64 << 20;
/// Java clients wrap snappy blocks in the framing of the xerial library; librdkafka does not.
const XERIAL_MAGIC: &[u8] = b"\x82SNAPPY\0";
const XERIAL_HEADER_BYTES: usize = 16;
/// Room that is kept from one batch to the next.
const KEPT_BYTES: usize = 4 << 20;

/// Checks and decompresses batch after batch, into the same memory.
#[derive(Default)]
pub struct Unpacker {
    plain: Vec<u8>,
    zstd: Option<zstd::bulk::Decompressor<'static>>,
}

impl Unpacker {
    pub fn unpack<'a>(&'a mut self, batch: &'a Batch) -> Result<&'a [u8], BatchError> {
        match batch.verified()? {
            (0, body) => Ok(body),
            (codec, body) => self.decompress(codec, body).map(|()| &self.plain[..]),
        }
    }

    pub(super) fn into_plain(mut self, batch: &Batch) -> Result<Bytes, BatchError> {
        match batch.verified()? {
            (0, body) => Ok(body.clone()),
            (codec, body) => self.decompress(codec, body).map(|()| self.plain.into()),
        }
    }

    fn decompress(&mut self, codec: i16, body: &Bytes) -> Result<(), BatchError> {
        self.plain.clear();
        self.plain.shrink_to(KEPT_BYTES);
        self.plain.reserve(body.len().saturating_mul(4).min(LARGEST_BATCH));
        match codec {
            1 => self.read_limited(flate2::bufread::MultiGzDecoder::new(&body[..])),
            2 => snappy(body, &mut self.plain),
            3 => self.read_limited(lz4_flex::frame::FrameDecoder::new(&body[..])),
            4 if self.zstd_at_once(body) => Ok(()),
            4 => self.read_limited(zstd::Decoder::with_buffer(&body[..]).map_err(corrupt)?),
            other => Err(corrupt(format!("unknown compression codec {other}"))),
        }
    }

    /// Far faster than a stream, but only for what fits the room at hand.
    fn zstd_at_once(&mut self, body: &[u8]) -> bool {
        self.zstd.get_or_insert_default().decompress_to_buffer(body, &mut self.plain).is_ok()
    }

    fn read_limited(&mut self, decoder: impl Read) -> Result<(), BatchError> {
        self.plain.clear();
        decoder.take(LARGEST_BATCH as u64 + 1).read_to_end(&mut self.plain).map_err(corrupt)?;
        if self.plain.len() > LARGEST_BATCH { Err(BatchError::TooLarge) } else { Ok(()) }
    }
}

fn snappy(body: &Bytes, plain: &mut Vec<u8>) -> Result<(), BatchError> {
    if !body.starts_with(XERIAL_MAGIC) {
        return append_snappy_block(body, plain);
    }
    let mut blocks = Reader(body.clone());
    blocks.take(XERIAL_HEADER_BYTES)?;
    while !blocks.0.is_empty() {
        let length = blocks.i32()? as u32 as usize;
        append_snappy_block(&blocks.take(length)?, plain)?;
    }
    Ok(())
}

fn append_snappy_block(block: &[u8], plain: &mut Vec<u8>) -> Result<(), BatchError> {
    let (start, claimed) = (plain.len(), snap::raw::decompress_len(block).map_err(corrupt)?);
    if claimed > LARGEST_BATCH - start {
        return Err(BatchError::TooLarge);
    }
    plain.resize(start + claimed, 0);
    snap::raw::Decoder::new().decompress(block, &mut plain[start..]).map(drop).map_err(corrupt)
}

fn corrupt(cause: impl ToString) -> BatchError {
    BatchError::Corrupt(cause.to_string())
}
