//! The words of enumerations, as people write them in a file or a flag.

use serde::{Deserialize, Deserializer, de};

/// One of the API's words, in any letter case, and with hyphens, spaces or capitals for its underscores.
pub struct Word<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Word<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = String::deserialize(deserializer)?;
        let mut word = String::new();
        for (before, letter) in " ".chars().chain(written.trim().chars()).zip(written.trim().chars()) {
            word.extend((before.is_lowercase() && letter.is_uppercase()).then_some('_'));
            word.push(if matches!(letter, '-' | ' ') { '_' } else { letter.to_ascii_lowercase() });
        }
        let read = |word| T::deserialize(de::value::StringDeserializer::new(word)).map(Self);
        read(word.replace('_', "")).or_else(|_: D::Error| read(word))
    }
}
