//! Splits a JSON object or list into its parts, and checks all of it in the same pass.
//!
//! A count does this to every record, and spends most of its time here. serde_json takes about twice as long, and
//! the skimmer of weir-formats would count a broken record as if it were whole.

/// Calls `member` with each name, in its quotes, and each value. Returns `None` unless `json` is a valid object, in
/// which case what `member` was given means nothing.
pub(super) fn members<'a>(json: &'a str, mut member: impl FnMut(&'a str, &'a str)) -> Option<()> {
    let text = json.as_bytes();
    each(text, *b"{}", |start| {
        let name_end = end_of_name(text, start)?;
        let value_start = after_colon(text, name_end)?;
        let end = end_of_value(text, value_start)?;
        member(json.get(start..name_end)?, json.get(value_start..end)?);
        Some(end)
    })
}

/// Like [`members`], for a list. It also returns `None` once `item` does.
pub(super) fn items<'a>(json: &'a str, mut item: impl FnMut(&'a str) -> Option<()>) -> Option<()> {
    each(json.as_bytes(), *b"[]", |start| {
        let end = end_of_value(json.as_bytes(), start)?;
        item(json.get(start..end)?).map(|()| end)
    })
}

pub(super) fn is_valid(json: &str) -> bool {
    end_of_value(json.as_bytes(), 0) == Some(json.len())
}

/// `part` is given the start of each part, and returns its end.
#[inline]
fn each(
    text: &[u8],
    [opening, closing]: [u8; 2],
    mut part: impl FnMut(usize) -> Option<usize>,
) -> Option<()> {
    let (mut at, mut next) = token(text, 1).filter(|_| text[0] == opening)?;
    if next != closing {
        loop {
            (at, next) = token(text, part(at)?)?;
            if next != b',' {
                break;
            }
            at = token(text, at + 1)?.0;
        }
    }
    (next == closing && at + 1 == text.len()).then_some(())
}

/// The next byte that is not white space, and where it is.
#[inline(always)]
fn token(text: &[u8], mut at: usize) -> Option<(usize, u8)> {
    loop {
        match *text.get(at)? {
            byte @ b'!'.. => return Some((at, byte)),
            b' ' | b'\n' | b'\r' | b'\t' => at += 1,
            _ => return None,
        }
    }
}

#[inline(always)]
fn end_of_name(text: &[u8], at: usize) -> Option<usize> {
    if *text.get(at)? == b'"' { end_of_string(text, at + 1) } else { None }
}

#[inline(always)]
fn after_colon(text: &[u8], at: usize) -> Option<usize> {
    let (at, b':') = token(text, at)? else { return None };
    Some(token(text, at + 1)?.0)
}

#[inline(always)]
fn end_of_value(text: &[u8], at: usize) -> Option<usize> {
    match *text.get(at)? {
        b'{' | b'[' => end_of_nested(text, at),
        first => end_of_scalar(text, at, first),
    }
}

/// Like serde_json's values, it may be nested up to 127 deep.
fn end_of_nested(text: &[u8], mut at: usize) -> Option<usize> {
    // Below the highest bit that is set, there is one for each open bracket: 1 for an object, and 0 for a list.
    let mut open = 1u128;
    loop {
        let first = *text.get(at)?;
        let mut next;
        if let b'{' | b'[' = first {
            open = open.checked_mul(2)? | u128::from(first == b'{');
            (at, next) = token(text, at + 1)?;
            // Each closing bracket is two after its opening one in ASCII.
            if next != first + 2 {
                at = if first == b'{' { after_colon(text, end_of_name(text, at)?)? } else { at };
                continue;
            }
        } else {
            (at, next) = token(text, end_of_scalar(text, at, first)?)?;
        }
        while next != b',' {
            if next != if open & 1 == 1 { b'}' } else { b']' } {
                return None;
            }
            open >>= 1;
            if open == 1 {
                return Some(at + 1);
            }
            (at, next) = token(text, at + 1)?;
        }
        at = token(text, at + 1)?.0;
        if open & 1 == 1 {
            at = after_colon(text, end_of_name(text, at)?)?;
        }
    }
}

#[inline(always)]
fn end_of_scalar(text: &[u8], at: usize, first: u8) -> Option<usize> {
    let word = |word: &[u8]| text[at..].starts_with(word).then_some(at + word.len());
    match first {
        b'"' => end_of_string(text, at + 1),
        b't' => word(b"true"),
        b'f' => word(b"false"),
        b'n' => word(b"null"),
        _ => end_of_number(text, at + usize::from(first == b'-')),
    }
}

#[inline(always)]
fn end_of_number(text: &[u8], start: usize) -> Option<usize> {
    let digits = |from: usize| {
        let count = text.get(from..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(from + count)
    };
    let mut at = digits(start).filter(|end| *end == start + 1 || text[start] != b'0')?;
    if text.get(at) == Some(&b'.') {
        at = digits(at + 1)?;
    }
    if let Some(b'e' | b'E') = text.get(at) {
        at = digits(at + 1 + usize::from(matches!(text.get(at + 1), Some(b'+' | b'-'))))?;
    }
    Some(at)
}

/// `at` is just after the opening quote, and the result just after the closing one.
#[inline(always)]
fn end_of_string(text: &[u8], mut at: usize) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    // Of eight bytes at once, it marks the first that is below the limit, and perhaps some after that.
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & (ONES << 7);
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    loop {
        let rest = text.get(at..)?;
        at += match rest.first_chunk().copied().map(u64::from_le_bytes) {
            Some(word) => match equal(word, b'"') | equal(word, b'\\') | below(word, b' ') {
                0 => {
                    at += 8;
                    continue;
                }
                found => found.trailing_zeros() as usize / 8,
            },
            None => rest.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?,
        };
        if text[at] == b'"' {
            return Some(at + 1);
        }
        at += escape_length(&text[at..])?;
    }
}

#[cold]
fn escape_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Some(2),
        [b'\\', b'u', digits @ ..] => digits.get(..4)?.iter().all(u8::is_ascii_hexdigit).then_some(6),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::value::RawValue;

    use super::*;

    #[test]
    fn it_accepts_and_splits_just_what_serde_json_does() {
        const WHOLE: &str = r#"{"a": -0.5e+3, "b\u00e9\n":[1,[],{ },{"c":[true , false,null]}],"long text with é":"x\\\"y" ,"z":{"k":10}}"#;
        let pieces = [
            "{", "}", "[", "]", ",", ":", "\"", "\\", " ", "\n", "\u{1}", "0", "7", "-", ".", "e", "u", "é",
            "", "null",
        ];
        let mut random = fastrand::Rng::with_seed(22);
        let mut valid = 0;
        for round in 0..30_000 {
            let mut json = if round % 2 == 0 { WHOLE.to_owned() } else { format!("[{WHOLE}, 1]") };
            for _ in 0..random.u8(..3) {
                let at = json.floor_char_boundary(random.usize(..json.len()));
                let end = json.ceil_char_boundary(at + random.usize(..3));
                json.replace_range(at..end, pieces[random.usize(..pieces.len())]);
            }
            let json = json.trim_ascii();
            let expected = serde_json::from_str::<&RawValue>(json).is_ok();
            let mut parts = Vec::new();
            let as_object = members(json, |name, value| parts.push(format!("{name}:{value}"))).map(|()| "{}");
            let keep = |item: &str| {
                parts.push(item.to_owned());
                Some(())
            };
            let as_list = || items(json, keep).map(|()| "[]");
            let brackets = as_object.or_else(as_list);
            assert_eq!((is_valid(json), brackets.is_some()), (expected, expected), "{json}");
            if let Some((opening, closing)) = brackets.map(|brackets| brackets.split_at(1)) {
                let joined = format!("{opening}{}{closing}", parts.join(","));
                assert_eq!(joined.replace([' ', '\n'], ""), json.replace([' ', '\n'], ""));
                valid += 1;
            }
        }
        assert!((10_000..25_000).contains(&valid), "{valid}");
    }
}
