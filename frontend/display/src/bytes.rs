//! A payload's bytes, and their hexadecimal forms.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use weir_model::Open;
use weir_model::records::{Encoding, Payload};

const ROW: usize = 16;

pub fn of(payload: &Payload) -> Vec<u8> {
    let data = payload.data.as_deref().unwrap_or_default();
    match payload.encoding {
        Open::Known(Encoding::Utf8) | Open::Other(_) => data.into(),
        Open::Known(Encoding::Base64) => BASE64_STANDARD.decode(data).unwrap_or_default(),
    }
}

pub fn base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

/// "89 50 4e".
pub fn hex(bytes: &[u8]) -> String {
    let digit = |value: u8| char::from_digit(value.into(), 16).unwrap_or_default();
    bytes.iter().flat_map(|byte| [' ', digit(byte >> 4), digit(byte & 15)]).skip(1).collect()
}

/// Rows of position, bytes and their ASCII.
pub fn dump(bytes: &[u8]) -> String {
    let rows = bytes.chunks(ROW).enumerate().map(|(index, row)| {
        let ascii: String = row
            .iter()
            .map(|byte| if matches!(byte, b' '..=b'~') { char::from(*byte) } else { '.' })
            .collect();
        format!("{:08x}  {:47}  {ascii}\n", index * ROW, hex(row))
    });
    rows.collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_dump_lines_up() {
        assert_eq!(super::dump(b"\x89PNG"), format!("00000000  89 50 4e 47{}.PNG\n", " ".repeat(38)));
    }
}
