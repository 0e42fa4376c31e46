//! Batches built by hand, for the cases that real producers won't write. The integration tests read
//! what they do write.

use std::io::Write;

use bytes::{BufMut, Bytes};
use proptest::prelude::*;

use super::committed::AbortedTransaction;
use super::*;

const TRANSACTIONAL: i16 = 0x10;
const MARKER: i16 = 0x30;

fn varint(value: i64) -> Vec<u8> {
    let mut zigzag = ((value << 1) ^ (value >> 63)) as u64;
    let mut bytes = Vec::new();
    while zigzag >= 0x80 {
        bytes.push(zigzag as u8 | 0x80);
        zigzag >>= 7;
    }
    bytes.push(zigzag as u8);
    bytes
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&varint(bytes.len() as i64), bytes].concat()
}

fn record(offset_delta: i64, time_delta: i64, key: &[u8]) -> Vec<u8> {
    let headers = [varint(2), sized(b"\xff"), varint(-1), sized(b"\xff"), sized(b"")].concat();
    sized(&[vec![0], varint(time_delta), varint(offset_delta), sized(key), varint(-1), headers].concat())
}

fn batch(offset: i64, attributes: i16, producer_id: i64, count: i32, body: &[u8]) -> Vec<u8> {
    let mut checked = Vec::new();
    checked.put_i16(attributes);
    checked.put_i32(count.saturating_sub(1));
    [1000, 2000, producer_id].into_iter().for_each(|field| checked.put_i64(field));
    checked.put_bytes(0, 6);
    checked.put_i32(count);
    checked.put_slice(body);
    let mut whole = Vec::new();
    whole.put_i64(offset);
    whole.put_i32(checked.len() as i32 + 9);
    whole.put_slice(&[0, 0, 0, 0, 2]);
    whole.put_u32(crc32c::crc32c(&checked));
    [whole, checked].concat()
}

fn fetched(log: Vec<u8>, aborted: &[(i64, i64)]) -> Fetched {
    let aborted =
        aborted.iter().map(|&(producer_id, first_offset)| AbortedTransaction { producer_id, first_offset });
    Fetched { aborted: aborted.collect(), ..Fetched::of_log(log.into()) }
}

fn read(fetched: &Fetched) -> Result<Vec<Record>, BatchError> {
    let mut records = Vec::new();
    let mut unpacker = Unpacker::default();
    for span in fetched.spans().filter(|span| span.kind == SpanKind::Records) {
        let batch = span.batch?;
        for view in batch.views(unpacker.unpack(&batch, MAX_BATCH_BYTES)?) {
            records.push(Record::copy_of(&view?, Default::default()));
        }
    }
    Ok(records)
}

fn offsets(fetched: &Fetched) -> Vec<i64> {
    read(fetched).unwrap().iter().map(|record| record.offset).collect()
}

fn gzip(plain: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(plain).unwrap();
    encoder.finish().unwrap()
}

fn snappy(plain: &[u8]) -> Vec<u8> {
    snap::raw::Encoder::new().compress_vec(plain).unwrap()
}

fn xerial(plain: &[u8]) -> Vec<u8> {
    let block = |part: &[u8]| [&(snappy(part).len() as u32).to_be_bytes()[..], &snappy(part)].concat();
    let blocks = plain.chunks(plain.len() / 2 + 1).flat_map(block);
    b"\x82SNAPPY\0\0\0\0\x01\0\0\0\x01".iter().copied().chain(blocks).collect()
}

fn lz4(plain: &[u8]) -> Vec<u8> {
    let mut encoder = lz4_flex::frame::FrameEncoder::new(Vec::new());
    encoder.write_all(plain).unwrap();
    encoder.finish().unwrap()
}

fn every_codec(plain: &[u8]) -> [(i16, Vec<u8>); 6] {
    let (front, back) = plain.split_at(plain.len() / 2);
    [
        (1, gzip(plain)),
        (1, [gzip(front), gzip(back)].concat()),
        (2, snappy(plain)),
        (2, xerial(plain)),
        (3, lz4(plain)),
        (4, zstd::encode_all(plain, 1).unwrap()),
    ]
}

#[test]
fn reads_every_codec_and_framing() {
    for (codec, body) in every_codec(&[record(0, 0, b"a"), record(1, 5, b"b")].concat()) {
        let records = read(&fetched(batch(7, codec, -1, 2, &body), &[])).unwrap();
        let seen: Vec<_> = records.iter().map(|record| (record.offset, record.timestamp)).collect();
        assert_eq!(seen, [(7, Some(1000)), (8, Some(1005))], "codec {codec}");
    }
}

#[test]
fn every_codec_stops_at_the_size_limit() {
    for (codec, body) in every_codec(&vec![0; MAX_BATCH_BYTES + 1]) {
        assert_eq!(read(&fetched(batch(0, codec, -1, 1, &body), &[])).unwrap_err(), BatchError::TooLarge);
    }
}

#[test]
fn uncompressed_keys_are_slices_of_the_reply() {
    let fetched = fetched(batch(0, 0, -1, 1, &record(0, 0, b"key")), &[]);
    let batch = fetched.spans().next().unwrap().batch.unwrap();
    let mut unpacker = Unpacker::default();
    let key =
        batch.views(unpacker.unpack(&batch, MAX_BATCH_BYTES).unwrap()).next().unwrap().unwrap().key.unwrap();
    assert!(fetched.log.as_ptr_range().contains(&key.as_ptr()));
}

#[test]
fn keeps_repeated_null_and_non_text_headers() {
    let record = read(&fetched(batch(0, 0, -1, 1, &record(0, 0, b"")), &[])).unwrap().remove(0);
    let header = |value| Header { key: Bytes::from_static(b"\xff"), value };
    assert_eq!(record.headers().collect::<Vec<_>>(), [header(None), header(Some(Bytes::new()))]);
}

#[test]
fn times_come_from_the_broker_when_it_stamps_them_and_never_overflow() {
    let time = |attributes, delta| {
        read(&fetched(batch(0, attributes, -1, 1, &record(0, delta, b"")), &[])).unwrap()[0].timestamp
    };
    assert_eq!(time(0b1000, 5), Some(2000));
    assert_eq!(time(0, i64::MAX), None);
    assert_eq!(time(0, -1001), None);
}

#[test]
fn a_cut_off_last_batch_loses_nothing_before_it() {
    let mut log = [batch(0, 0, -1, 1, &record(0, 0, b"")), batch(1, 0, -1, 1, &record(0, 0, b""))].concat();
    log.pop();
    assert_eq!(offsets(&fetched(log, &[])), [0]);
}

#[test]
fn names_a_bad_checksum_and_an_old_format() {
    let mut log = batch(0, 0, -1, 1, &record(0, 0, b"key"));
    *log.last_mut().unwrap() ^= 1;
    assert_eq!(read(&fetched(log.clone(), &[])).unwrap_err(), BatchError::Checksum);
    log[16] = 1;
    assert_eq!(read(&fetched(log, &[])).unwrap_err(), BatchError::Format(1));
}

#[test]
fn hides_an_aborted_transaction_but_not_its_producers_next() {
    let data = |offset, producer| batch(offset, TRANSACTIONAL, producer, 1, &record(0, 0, b""));
    let marker = |offset, producer, kind| batch(offset, MARKER, producer, 1, &record(0, 0, &[0, 0, 0, kind]));
    let log =
        [data(0, 7), data(1, 8), marker(2, 7, 0), data(3, 7), marker(4, 8, 1), marker(5, 7, 1)].concat();
    let fetched = fetched(log, &[(7, 0)]);
    assert_eq!(offsets(&fetched), [1, 3]);
    assert_eq!(fetched.spans().last().unwrap().next_offset, 6);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_damaged_log_never_panics(damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..6)) {
        let mut log = [batch(0, 0, -1, 1, &record(0, 0, b"a")), batch(1, MARKER, 3, 1, &record(0, 0, b""))].concat();
        for (at, byte) in damage {
            *at.get_mut(&mut log) = byte;
        }
        let _ = read(&fetched(log, &[(3, 0)]));
    }

    // A producer computes the checksum itself, so damage behind a good one must be survived too.
    #[test]
    fn damaged_records_stay_inside_their_batch(
        offset in prop_oneof![0..9i64, Just(i64::MAX), Just(i64::MIN)],
        count in prop_oneof![0..4i32, any::<i32>()],
        form in 0..7usize,
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let plain = [record(0, 0, b"a"), record(1, 1, b"b")].concat();
        let (codec, mut body) = every_codec(&plain).get(form).cloned().unwrap_or((0, plain));
        for (at, byte) in damage {
            *at.get_mut(&mut body) = byte;
        }
        for record in read(&fetched(batch(offset, codec, -1, count, &body), &[])).unwrap_or_default() {
            prop_assert!(record.offset >= offset && record.offset - offset < i64::from(count));
            prop_assert_eq!(record.headers().count(), record.header_count);
        }
    }
}
