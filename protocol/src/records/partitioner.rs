//! Which partition a producer sends a key to. The two families of clients disagree.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Partitioner {
    /// By murmur2.
    #[default]
    Java,
    /// By CRC-32, as kcat and Confluent's clients for Python, Go and .NET do.
    Librdkafka,
}

impl Partitioner {
    pub fn partition_of(self, key: &[u8], partition_count: usize) -> i32 {
        let hash = match self {
            Self::Java => murmur2(key) & 0x7fff_ffff,
            Self::Librdkafka => crc32fast::hash(key),
        };
        (hash as usize % partition_count.max(1)) as i32
    }
}

fn murmur2(key: &[u8]) -> u32 {
    const MIX: u32 = 0x5bd1_e995;
    let (words, tail) = key.as_chunks::<4>();
    let mut hash = words.iter().fold(0x9747_b28c ^ key.len() as u32, |hash: u32, word| {
        let word = u32::from_le_bytes(*word).wrapping_mul(MIX);
        hash.wrapping_mul(MIX) ^ (word ^ (word >> 24)).wrapping_mul(MIX)
    });
    if !tail.is_empty() {
        hash =
            (hash ^ tail.iter().rev().fold(0, |word, byte| word << 8 | u32::from(*byte))).wrapping_mul(MIX);
    }
    hash = (hash ^ (hash >> 13)).wrapping_mul(MIX);
    hash ^ (hash >> 15)
}
