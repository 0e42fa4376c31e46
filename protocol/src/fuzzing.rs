//! This crate's parsers, for `fuzz/`. Each takes any bytes, and panics only if something is wrong.

use bytes::Bytes;

use crate::groups::{DescribeShareOffsets, DescribeStreamsGroups, assignment};
use crate::wire::Api;
use crate::{Address, Fetched, KeyMaterial, MAX_BATCH_BYTES, Record, Scram, ScramHash, Unpacker};

pub fn group_replies(bytes: &[u8]) {
    let body = Bytes::copy_from_slice(bytes);
    assert!(assignment::parse(body.clone()).unwrap_or_default().len() <= bytes.len() / 4);
    drop(DescribeStreamsGroups::decode(body.clone(), 0));
    (0..=1).for_each(|version| drop(DescribeShareOffsets::decode(body.clone(), version)));
}

/// As a log, and then as what one batch's checksum covers, since no fuzzer guesses a checksum.
pub fn batches(bytes: &[u8]) {
    let length = bytes.len() as u32 + 9;
    let checksum = crc32c::crc32c(bytes);
    let sealed =
        [&[0; 8], &length.to_be_bytes()[..], &[0, 0, 0, 0, 2], &checksum.to_be_bytes(), bytes].concat();
    for log in [bytes.to_vec(), sealed] {
        for batch in Fetched::of_log(log.into()).spans().filter_map(|span| span.batch.ok()) {
            let mut unpacker = Unpacker::default();
            let Ok(plain) = unpacker.unpack(&batch, MAX_BATCH_BYTES) else { continue };
            for view in batch.views(plain).map_while(Result::ok) {
                assert_eq!(Record::copy_of(&view, Default::default()).headers().count(), view.header_count);
            }
        }
    }
}

pub fn key_stores(bytes: &[u8]) {
    drop(KeyMaterial::trusted(bytes, None));
    drop(KeyMaterial::own(bytes, Some("secret"), Some("secret")));
}

pub fn addresses_and_challenges(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Ok(address) = text.parse::<Address>() {
        assert_eq!(address.to_string().parse(), Ok(address));
    }
    Scram::new(ScramHash::Sha256, "name".into(), "secret".into()).final_message("nonce", &text);
}
