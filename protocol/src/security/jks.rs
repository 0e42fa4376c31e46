//! Reads a Java key store. The `jks` crate trusts a file's lengths, and panics on a damaged key.

use bytes::Bytes;
use pkcs12::pbe_params::EncryptedPrivateKeyInfo;
use sha1::{Digest, Sha1};
use x509_cert::der::Decode;

use super::Der;
use crate::wire::{Malformed, Reader};

pub(super) const START: [u8; 4] = [0xfe, 0xed, 0xfe, 0xed];
const KEY_ENTRY: i32 = 1;
const CERTIFICATE_ENTRY: i32 = 2;
const DIGEST_BYTES: usize = 20;
/// The format hashes these words between the password and the content.
const DIGEST_WORDS: &str = "Mighty Aphrodite";

pub(super) struct Store<'a> {
    pub entries: Vec<Entry>,
    content: &'a [u8],
    digest: Bytes,
}

pub(super) struct Entry {
    pub alias: String,
    /// With a key, its chain.
    pub certificates: Vec<Der>,
    pub protected_key: Option<Bytes>,
}

impl<'a> Store<'a> {
    pub fn read(file: &'a [u8]) -> Result<Self, Malformed> {
        let mut reader = Reader(Bytes::copy_from_slice(file));
        reader.take(START.len())?;
        let version = reader.i32()?;
        if !matches!(version, 1 | 2) {
            return Err(Malformed("its version is unknown".into()));
        }
        let entries = reader.array(|reader| entry(reader, version))?;
        let content = &file[..file.len() - reader.0.len()];
        Ok(Self { entries, content, digest: reader.take(DIGEST_BYTES)? })
    }

    pub fn is_sealed_with(&self, password: &str) -> bool {
        hasher(password).chain_update(DIGEST_WORDS).chain_update(self.content).finalize()[..] == self.digest
    }
}

fn entry(reader: &mut Reader, version: i32) -> Result<Entry, Malformed> {
    let certificate = |reader: &mut Reader| {
        if version > 1 {
            let _certificate_type = reader.string()?;
        }
        sized(reader).map(Der::from)
    };
    let kind = reader.i32()?;
    let alias = reader.string()?;
    let _created_at = reader.i64()?;
    let (protected_key, certificates) = match kind {
        KEY_ENTRY => (Some(sized(reader)?), reader.array(certificate)?),
        CERTIFICATE_ENTRY => (None, vec![certificate(reader)?]),
        _ => return Err(Malformed("an entry is neither a key nor a certificate".into())),
    };
    Ok(Entry { alias, certificates, protected_key })
}

fn sized(reader: &mut Reader) -> Result<Bytes, Malformed> {
    let length = usize::try_from(reader.i32()?).unwrap_or(usize::MAX);
    reader.take(length)
}

/// A protected key is a salt, the key under a chain of digests that starts from the salt, and a checksum.
pub(super) fn unprotect(protected_key: &[u8], password: &str) -> Option<Der> {
    let sealed = EncryptedPrivateKeyInfo::from_der(protected_key).ok()?.encrypted_data;
    let (salt, rest) = sealed.as_bytes().split_first_chunk::<DIGEST_BYTES>()?;
    let (hidden, checksum) = rest.split_last_chunk::<DIGEST_BYTES>()?;
    let hasher = hasher(password);
    let digest = |bytes: &[u8]| <[u8; DIGEST_BYTES]>::from(hasher.clone().chain_update(bytes).finalize());
    let pad = std::iter::successors(Some(digest(salt)), |last| Some(digest(last))).flatten();
    let key: Der = hidden.iter().zip(pad).map(|(byte, pad)| byte ^ pad).collect();
    (digest(&key) == *checksum).then_some(key)
}

fn hasher(password: &str) -> Sha1 {
    Sha1::new_with_prefix(Vec::from_iter(password.encode_utf16().flat_map(u16::to_be_bytes)))
}
