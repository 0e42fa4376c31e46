//! Decrypts a PKCS8 key.

use cbc::cipher::block_padding::Pkcs7;
use cbc::cipher::{BlockModeDecrypt, KeyIvInit};
use pkcs8::{EncryptedPrivateKeyInfoRef, PrivateKeyInfoRef};
use pkcs12::PKCS_12_PBE_WITH_SHAAND3_KEY_TRIPLE_DES_CBC as TRIPLE_DES;
use pkcs12::kdf::{Pkcs12KeyType, derive_key_utf8};
use pkcs12::pbe_params::{EncryptedPrivateKeyInfo, Pkcs12PbeParams};
use x509_cert::der::Decode;

use super::Der;

const MAX_ITERATIONS: i32 = 1_000_000;
/// In blocks of 128 bytes.
const MAX_SCRYPT_WORK: u64 = 1 << 20;

/// Whether the key asks for minutes of work, or gigabytes, before its password can be tried.
pub(super) fn is_too_costly(encrypted: &[u8]) -> bool {
    let Ok(key) = EncryptedPrivateKeyInfoRef::try_from(encrypted) else { return false };
    let Some(scheme) = key.encryption_algorithm.pbes2() else { return false };
    scheme.kdf.pbkdf2().is_some_and(|kdf| kdf.iteration_count > MAX_ITERATIONS.unsigned_abs())
        || scheme.kdf.scrypt().is_some_and(|kdf| {
            let blocks = u64::from(kdf.block_size) * u64::from(kdf.parallelization);
            blocks.saturating_mul(kdf.cost_parameter) > MAX_SCRYPT_WORK
        })
}

pub(super) fn decrypt(encrypted: &[u8], password: &str) -> Option<Der> {
    let by_pbes2 = EncryptedPrivateKeyInfoRef::try_from(encrypted).and_then(|key| key.decrypt(password));
    by_pbes2.map(|key| key.as_bytes().to_vec()).ok().or_else(|| by_triple_des(encrypted, password))
}

/// `openssl pkcs8 -v1 PBE-SHA1-3DES`, which Kafka's users choose because its Java client can't read PBES2.
fn by_triple_des(encrypted: &[u8], password: &str) -> Option<Der> {
    let EncryptedPrivateKeyInfo { encryption_algorithm: algorithm, encrypted_data } =
        EncryptedPrivateKeyInfo::from_der(encrypted).ok()?;
    let Pkcs12PbeParams { salt, iterations } = algorithm.parameters?.decode_as().ok()?;
    if algorithm.oid != TRIPLE_DES || !(1..=MAX_ITERATIONS).contains(&iterations) {
        return None;
    }
    let derive =
        |part, size| derive_key_utf8::<sha1::Sha1>(password, salt.as_bytes(), part, iterations, size).ok();
    let key = derive(Pkcs12KeyType::EncryptionKey, 24)?;
    let iv = derive(Pkcs12KeyType::Iv, 8)?;
    let cipher = cbc::Decryptor::<des::TdesEde3>::new_from_slices(&key, &iv).ok()?;
    let plain = cipher.decrypt_padded_vec::<Pkcs7>(encrypted_data.as_bytes()).ok()?;
    // Now and then a wrong password leaves sound padding.
    PrivateKeyInfoRef::try_from(&plain[..]).is_ok().then_some(plain)
}
