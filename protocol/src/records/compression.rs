//! Kafka's four codecs, each held to a limit on what it may produce.

use std::io::{Read, Write};

use bytes::Bytes;

use super::{Batch, BatchError};
use crate::wire::Reader;

pub const MAX_BATCH_BYTES: usize = 64 << 20;
/// Java clients wrap snappy blocks in the framing of the xerial library; librdkafka does not.
const XERIAL_MAGIC: &[u8] = b"\x82SNAPPY\0";
const XERIAL_HEADER_BYTES: usize = 16;
/// Room that is kept from one batch to the next.
const KEPT_BYTES: usize = 4 << 20;

/// The numbers are those in a batch's attributes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compression {
    #[default]
    None,
    Gzip,
    Snappy,
    Lz4,
    Zstd,
}

impl Compression {
    pub(super) fn numbered(codec: i16) -> Self {
        [Self::Gzip, Self::Snappy, Self::Lz4, Self::Zstd]
            .into_iter()
            .find(|it| *it as i16 == codec)
            .unwrap_or_default()
    }

    pub(super) fn compress(self, plain: &[u8]) -> Option<Vec<u8>> {
        match self {
            Self::None => None,
            Self::Gzip => {
                let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
                encoder.write_all(plain).and_then(|()| encoder.finish()).ok()
            }
            Self::Snappy => snap::raw::Encoder::new().compress_vec(plain).ok(),
            Self::Lz4 => {
                let frame = lz4_flex::frame::FrameInfo::new().block_size(lz4_flex::frame::BlockSize::Max64KB);
                let mut encoder = lz4_flex::frame::FrameEncoder::with_frame_info(frame, Vec::new());
                encoder.write_all(plain).ok().and_then(|()| encoder.finish().ok())
            }
            Self::Zstd => zstd::bulk::compress(plain, zstd::DEFAULT_COMPRESSION_LEVEL).ok(),
        }
    }
}

/// Checks and decompresses batch after batch, into the same memory.
#[derive(Default)]
pub struct Unpacker {
    plain: Vec<u8>,
    zstd: Option<zstd::bulk::Decompressor<'static>>,
}

impl Unpacker {
    /// Fails if the batch needs more than `room`. At the maximum `room`, an uncompressed batch always fits.
    pub fn unpack<'a>(&'a mut self, batch: &'a Batch, room: usize) -> Result<&'a [u8], BatchError> {
        match batch.verified()? {
            (0, body) if body.len() > room && room < MAX_BATCH_BYTES => Err(BatchError::TooLarge),
            (0, body) => Ok(body),
            (codec, body) => self.decompress(codec, body, room).map(|()| &self.plain[..]),
        }
    }

    /// Frees what a large batch has taken.
    pub fn rest(&mut self) {
        if self.plain.capacity() > KEPT_BYTES {
            self.plain = Vec::new();
        }
    }

    fn decompress(&mut self, codec: i16, body: &Bytes, room: usize) -> Result<(), BatchError> {
        self.plain.clear();
        // Growing step by step would hold two copies at once. Pages that are not written to cost nothing.
        self.plain.reserve_exact(if room < MAX_BATCH_BYTES {
            body.len().saturating_mul(4).min(room)
        } else {
            room + 1
        });
        match codec {
            1 => self.read_limited(flate2::bufread::MultiGzDecoder::new(&body[..]), room),
            2 => snappy(body, &mut self.plain, room),
            3 => self.read_limited(lz4_flex::frame::FrameDecoder::new(&body[..]), room),
            4 if self.zstd_at_once(body) => Ok(()),
            4 => self.read_limited(zstd::Decoder::with_buffer(&body[..]).map_err(corrupt)?, room),
            other => Err(corrupt(format!("unknown compression codec {other}"))),
        }?;
        if self.plain.len() > room { Err(BatchError::TooLarge) } else { Ok(()) }
    }

    /// Far faster than a stream, but only for what fits the room at hand.
    fn zstd_at_once(&mut self, body: &[u8]) -> bool {
        self.zstd.get_or_insert_default().decompress_to_buffer(body, &mut self.plain).is_ok()
    }

    fn read_limited(&mut self, decoder: impl Read, room: usize) -> Result<(), BatchError> {
        self.plain.clear();
        decoder.take(room as u64 + 1).read_to_end(&mut self.plain).map(drop).map_err(corrupt)
    }
}

fn snappy(body: &Bytes, plain: &mut Vec<u8>, room: usize) -> Result<(), BatchError> {
    if !body.starts_with(XERIAL_MAGIC) {
        return append_snappy_block(body, plain, room);
    }
    let mut blocks = Reader(body.clone());
    blocks.take(XERIAL_HEADER_BYTES)?;
    while !blocks.0.is_empty() {
        let length = blocks.i32()? as u32 as usize;
        append_snappy_block(&blocks.take(length)?, plain, room)?;
    }
    Ok(())
}

fn append_snappy_block(block: &[u8], plain: &mut Vec<u8>, room: usize) -> Result<(), BatchError> {
    let start = plain.len();
    let claimed = snap::raw::decompress_len(block).map_err(corrupt)?;
    if claimed > room - start {
        return Err(BatchError::TooLarge);
    }
    plain.resize(start + claimed, 0);
    snap::raw::Decoder::new().decompress(block, &mut plain[start..]).map(drop).map_err(corrupt)
}

fn corrupt(cause: impl ToString) -> BatchError {
    BatchError::Corrupt(cause.to_string())
}
