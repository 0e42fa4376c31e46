//! Kafka's four codecs, each held to one limit on what it may produce.

use std::io::Read;

use bytes::Bytes;

use super::BatchError;
use crate::wire::Reader;

pub(super) const LARGEST_BATCH: usize = 64 << 20;
/// Java clients wrap snappy blocks in the framing of the xerial library; librdkafka does not.
const XERIAL_MAGIC: &[u8] = b"\x82SNAPPY\0";
const XERIAL_HEADER_BYTES: usize = 16;

pub(super) fn decompress(codec: i16, body: &Bytes) -> Result<Bytes, BatchError> {
    match codec {
        0 => return Ok(body.clone()),
        1 => read_limited(flate2::bufread::MultiGzDecoder::new(&body[..]), body.len()),
        2 => snappy(body),
        3 => read_limited(lz4_flex::frame::FrameDecoder::new(&body[..]), body.len()),
        4 => read_limited(zstd::Decoder::with_buffer(&body[..]).map_err(corrupt)?, body.len()),
        other => Err(corrupt(format!("unknown compression codec {other}"))),
    }
    .map(Bytes::from)
}

fn read_limited(decoder: impl Read, compressed_bytes: usize) -> Result<Vec<u8>, BatchError> {
    let mut plain = Vec::with_capacity(compressed_bytes.saturating_mul(4).min(LARGEST_BATCH));
    decoder.take(LARGEST_BATCH as u64 + 1).read_to_end(&mut plain).map_err(corrupt)?;
    if plain.len() > LARGEST_BATCH { Err(BatchError::TooLarge) } else { Ok(plain) }
}

fn snappy(body: &Bytes) -> Result<Vec<u8>, BatchError> {
    let mut plain = Vec::new();
    if !body.starts_with(XERIAL_MAGIC) {
        return append_snappy_block(body, &mut plain).map(|()| plain);
    }
    let mut blocks = Reader(body.clone());
    blocks.take(XERIAL_HEADER_BYTES)?;
    while !blocks.0.is_empty() {
        let length = blocks.i32()? as u32 as usize;
        append_snappy_block(&blocks.take(length)?, &mut plain)?;
    }
    Ok(plain)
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
