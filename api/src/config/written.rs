//! Words, lengths of time and sizes, as people write them in a file. Each error follows "… is not".

use serde::{Deserialize, Deserializer, de};

/// One of the API's words, in any letter case, and with hyphens, spaces or capitals for its underscores.
pub struct Word<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Word<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (written, mut word) = (String::deserialize(deserializer)?, String::new());
        for (before, letter) in " ".chars().chain(written.trim().chars()).zip(written.trim().chars()) {
            word.extend((before.is_lowercase() && letter.is_uppercase()).then_some('_'));
            word.push(if matches!(letter, '-' | ' ') { '_' } else { letter.to_ascii_lowercase() });
        }
        let read = |word| T::deserialize(de::value::StringDeserializer::new(word)).map(Self);
        read(word.replace('_', "")).or_else(|_: D::Error| read(word))
    }
}

/// humantime reads `5M` as five months, where its writer most likely meant minutes.
pub fn seconds(written: &str) -> Result<i64, &'static str> {
    let parsed = humantime::parse_duration(written)
        .ok()
        .filter(|duration| duration.subsec_nanos() == 0 && !written.contains('M'));
    parsed
        .and_then(|duration| duration.as_secs().try_into().ok())
        .ok_or("a duration: write whole seconds or more with their unit, as in 30s, 5m or 7d")
}

/// `512M` could be either of two sizes.
pub fn bytes(written: &str) -> Result<i64, &'static str> {
    let parsed = written
        .parse::<bytesize::ByteSize>()
        .ok()
        .filter(|_| written.ends_with(|last: char| last.is_ascii_digit() || "bBi".contains(last)));
    parsed
        .and_then(|size| size.as_u64().try_into().ok())
        .ok_or("a size: write it with its whole unit, as in 512MiB or 20GB")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_size_needs_its_whole_unit() {
        assert_eq!(
            ["512MiB", "1.5 kb", "100", "2Gi"].map(super::bytes),
            [512 << 20, 1500, 100, 2 << 30].map(Ok)
        );
        assert!(["512M", "-1", "a lot", "1,5GB"].into_iter().all(|written| super::bytes(written).is_err()));
    }
}
