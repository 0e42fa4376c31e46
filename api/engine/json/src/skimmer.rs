//! A fast scanner for JSON text, which skips the values that are not needed. It does not validate, which
//! makes it twice as fast as a parser. On invalid JSON it returns None or nonsense, so use it only to rule
//! records out, or on text that has been validated.

use std::borrow::Cow;

pub struct Skimmer<'a> {
    text: &'a [u8],
    pub at: usize,
}

/// The content of a JSON string, which is passed with its quotes.
#[inline]
pub fn unescaped(string: &[u8]) -> Option<Cow<'_, str>> {
    match string.contains(&b'\\') {
        true => serde_json::from_slice::<String>(string).ok().map(Cow::Owned),
        false => str::from_utf8(string.get(1..string.len().checked_sub(1)?)?).ok().map(Cow::Borrowed),
    }
}

impl<'a> Skimmer<'a> {
    #[inline]
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0 }
    }

    /// The next byte that is not white space.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.get(self.at)? {
                ..=b' ' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Skips the next value, and returns its text.
    #[inline]
    pub fn value(&mut self) -> Option<&'a [u8]> {
        let first = self.peek()?;
        let start = self.at;
        self.at = match first {
            b'"' => end_of_string(self.text, start + 1)?,
            b'{' | b'[' => end_of_brackets(self.text, start + 1)?,
            _ => {
                let rest = &self.text[start..];
                let length = rest.iter().position(|byte| matches!(byte, 0..=b' ' | b',' | b'}' | b']'));
                start + Some(length.unwrap_or(rest.len())).filter(|length| *length > 0)?
            }
        };
        Some(&self.text[start..self.at])
    }

    /// Call it at the start of an object. `field` gets each name with its quotes, and must consume the value.
    #[inline]
    pub fn object(&mut self, mut field: impl FnMut(&mut Self, &'a [u8]) -> Option<()>) -> Option<()> {
        self.each(b'}', |skimmer| {
            let name = (skimmer.peek()? == b'"').then(|| skimmer.value())??;
            skimmer.at += usize::from(skimmer.peek()? == b':');
            field(skimmer, name)
        })
    }

    /// Call it at the start of a list. `item` must consume one item each time.
    #[inline]
    pub fn list(&mut self, item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.each(b']', item)
    }

    #[inline]
    fn each(&mut self, closing: u8, mut step: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.at += 1;
        while self.peek()? != closing {
            step(self)?;
            self.at += usize::from(self.peek()? == b',');
        }
        self.at += 1;
        Some(())
    }
}

/// `at` is just after the opening quote, and the result just after the closing one.
#[inline]
fn end_of_string(text: &[u8], mut at: usize) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    let bytes_equal_to = |word: u64, byte: u8| {
        let difference = word ^ (ONES * u64::from(byte));
        difference.wrapping_sub(ONES) & !difference & (ONES << 7)
    };
    loop {
        // Most strings are too short to repay a call to memchr, so eight bytes are compared at once here.
        let rest = text.get(at..)?;
        at += match rest.first_chunk().copied().map(u64::from_le_bytes) {
            Some(word) => match bytes_equal_to(word, b'"') | bytes_equal_to(word, b'\\') {
                0 => {
                    at += 8;
                    continue;
                }
                found => found.trailing_zeros() as usize / 8,
            },
            None => rest.iter().position(|byte| matches!(byte, b'"' | b'\\'))?,
        };
        if text[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// `at` is just after the opening bracket, and the result just after the one that closes it.
#[inline]
fn end_of_brackets(text: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 1usize;
    while depth > 0 {
        let byte = *text.get(at)?;
        at += 1;
        // The square brackets differ from the curly ones in one bit.
        match byte | 0x20 {
            _ if byte == b'"' => at = end_of_string(text, at)?,
            b'{' => depth += 1,
            b'}' => depth -= 1,
            _ => {}
        }
    }
    Some(at)
}
