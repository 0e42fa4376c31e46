//! Certificates and keys, from the files that people have them in: PEM, DER, PKCS12 and JKS.
//!
//! Error messages are phrases to put inside a sentence, and never repeat a file's content.

use p12_keystore::{KeyStoreEntry, Pkcs12ImportPolicy};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use x509_cert::Certificate;
use x509_cert::der::Decode;

use super::encrypted_keys::{decrypt, is_too_costly};
use super::jks;

pub type Der = Vec<u8>;

const JCEKS_START: [u8; 4] = [0xce, 0xce, 0xce, 0xce];
const DER_SEQUENCE: u8 = 0x30;

#[derive(Default)]
pub struct KeyMaterial {
    /// With a key, its chain.
    pub certificates: Vec<Der>,
    pub key: Option<Der>,
}

impl KeyMaterial {
    /// Every certificate in a truststore.
    pub fn trusted(file: &[u8], password: Option<&str>) -> Result<Vec<Der>, String> {
        let found = Self::read(file, password, None)?.certificates;
        if found.is_empty() { Err("it holds no certificate".into()) } else { Ok(found) }
    }

    /// The key in a keystore with its chain, or whichever of the two a PEM file has.
    pub fn own(file: &[u8], password: Option<&str>, key_password: Option<&str>) -> Result<Self, String> {
        Self::read(file, password, Some(key_password.or(password).unwrap_or_default()))
    }

    /// The key is read only if there is a `key_password`, which may be empty.
    fn read(file: &[u8], password: Option<&str>, key_password: Option<&str>) -> Result<Self, String> {
        match file {
            _ if file.starts_with(&jks::START) => from_jks(file, password, key_password),
            _ if file.starts_with(&JCEKS_START) => Err("it is a JCEKS store; convert it with keytool \
                                                        -importkeystore -deststoretype PKCS12"
                .into()),
            _ if Certificate::from_der(file).is_ok() => {
                Ok(Self { certificates: vec![file.to_vec()], key: None })
            }
            [DER_SEQUENCE, 0x80..=0x84, ..] => {
                from_pkcs12(file, password.or(key_password), key_password.is_some())
            }
            _ => from_pem(&String::from_utf8_lossy(file), key_password),
        }
    }
}

/// As Kafka writes it in a principal, such as `CN=weir,O=Example`.
pub fn subject_of(certificate: &[u8]) -> String {
    Certificate::from_der(certificate)
        .map_or_else(|_| "(unreadable)".into(), |parsed| parsed.tbs_certificate().subject().to_string())
}

fn from_pem(text: &str, key_password: Option<&str>) -> Result<KeyMaterial, String> {
    let mut material = KeyMaterial::default();
    // In a properties file or a variable, the line breaks have often become spaces or `\n`.
    let text = text.replace("\\n", "\n");
    let blocks: Vec<_> = text.split("-----BEGIN ").skip(1).collect();
    if blocks.is_empty() {
        return Err("it is not PEM, PKCS12 or JKS".into());
    }
    for block in blocks {
        let (label, rest) = block.split_once("-----").unwrap_or_default();
        let body = rest.split_once("-----END").ok_or("it is cut short: a PEM block has no END line")?.0;
        let rewrapped = |label: &str| {
            format!(
                "-----BEGIN {label}-----\n{}\n-----END {label}-----\n",
                body.split_whitespace().collect::<Vec<_>>().join("\n")
            )
        };
        let damaged = |_| "a PEM block in it is damaged".to_owned();
        let bytes = || {
            CertificateDer::from_pem_slice(rewrapped("CERTIFICATE").as_bytes())
                .map(|der| der.to_vec())
                .map_err(damaged)
        };
        match (label, key_password) {
            ("CERTIFICATE", _) => material.certificates.push(bytes()?),
            (_, Some(_)) if body.contains("Proc-Type:") => {
                return Err("its key is encrypted in OpenSSL's old format; convert it with openssl pkcs8 \
                            -topk8"
                    .into());
            }
            ("ENCRYPTED PRIVATE KEY", Some(_)) if is_too_costly(&bytes()?) => {
                return Err("its key's encryption uses over a million iterations; encrypt it again with \
                            openssl pkcs8 -topk8"
                    .into());
            }
            ("ENCRYPTED PRIVATE KEY", Some(password)) => {
                let wrong = "its key can't be decrypted: the key's password is wrong or missing, or it is \
                             encrypted with neither PBES2 nor PBE-SHA1-3DES";
                material.key = Some(decrypt(&bytes()?, password).ok_or(wrong)?);
            }
            (_, Some(_)) if label.ends_with("PRIVATE KEY") => {
                material.key = Some(
                    PrivateKeyDer::from_pem_slice(rewrapped(label).as_bytes())
                        .map_err(damaged)?
                        .secret_der()
                        .to_vec(),
                );
            }
            _ => {}
        }
    }
    Ok(material)
}

fn from_pkcs12(file: &[u8], password: Option<&str>, wants_key: bool) -> Result<KeyMaterial, String> {
    let policy = if wants_key { Pkcs12ImportPolicy::Strict } else { Pkcs12ImportPolicy::Raw };
    let store =
        p12_keystore::KeyStore::from_pkcs12(file, password.unwrap_or_default(), policy).map_err(|error| {
            match error {
                p12_keystore::error::Error::MacError(_) => wrong_password("PKCS12", password),
                other => format!("it can't be read as PKCS12 ({other})"),
            }
        })?;
    let mut keys = Vec::new();
    let mut certificates = Vec::new();
    for (alias, entry) in store.entries() {
        match entry {
            KeyStoreEntry::PrivateKeyChain(chain) => {
                let certificates =
                    chain.certs().iter().map(|certificate| certificate.as_der().to_vec()).collect();
                keys.push((
                    alias.clone(),
                    KeyMaterial { certificates, key: Some(chain.key().as_der().to_vec()) },
                ));
            }
            KeyStoreEntry::Certificate(certificate) => certificates.push(certificate.as_der().to_vec()),
            KeyStoreEntry::Secret(_) => {}
        }
    }
    if wants_key { the_only(keys) } else { Ok(KeyMaterial { certificates, key: None }) }
}

fn from_jks(file: &[u8], password: Option<&str>, key_password: Option<&str>) -> Result<KeyMaterial, String> {
    let store = jks::Store::read(file).map_err(|cause| format!("it is a damaged JKS store ({cause})"))?;
    // The password only guards against tampering, and Java too reads a store without it.
    if password.is_some_and(|password| !store.is_sealed_with(password)) {
        return Err(wrong_password("JKS", password));
    }
    let Some(key_password) = key_password else {
        let leaves = store.entries.into_iter().filter_map(|entry| entry.certificates.into_iter().next());
        return Ok(KeyMaterial { certificates: leaves.collect(), key: None });
    };
    let mut keys = Vec::new();
    for jks::Entry { alias, certificates, protected_key } in store.entries {
        if let Some(protected) = protected_key {
            let key = jks::unprotect(&protected, key_password)
                .ok_or("the password of its key is wrong or missing")?;
            keys.push((alias, KeyMaterial { certificates, key: Some(key) }));
        }
    }
    the_only(keys)
}

fn the_only(mut keys: Vec<(String, KeyMaterial)>) -> Result<KeyMaterial, String> {
    if keys.len() > 1 {
        let aliases: Vec<_> = keys.into_iter().map(|(alias, _)| alias).collect();
        return Err(format!(
            "it holds several keys ({}); export the one that Weir is to use",
            aliases.join(", ")
        ));
    }
    keys.pop()
        .map(|(_, material)| material)
        .ok_or_else(|| "it holds no key with a certificate; it may be a truststore".into())
}

fn wrong_password(format: &str, password: Option<&str>) -> String {
    match password {
        None | Some("") => format!("it is a {format} store that needs its password"),
        Some(_) => format!("the password of this {format} store is wrong"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Made by keytool, for `CN=weir`.
    const JKS: &[u8] = include_bytes!("../../../fuzz/seeds/key_stores/jks_cyrillic_password");
    const JKS_PASSWORD: Option<&str> = Some("пароль");

    #[test]
    fn a_jks_password_may_be_in_any_alphabet() {
        let own = KeyMaterial::own(JKS, JKS_PASSWORD, None).unwrap();
        assert_eq!(subject_of(&own.certificates[0]), "CN=weir");
        assert!(pkcs8::PrivateKeyInfoRef::try_from(&own.key.unwrap()[..]).is_ok());
    }

    #[test]
    fn a_damaged_jks_store_gives_its_own_key_or_a_refusal() {
        let key_in = |file: &[u8]| KeyMaterial::own(file, None, JKS_PASSWORD).map(|own| own.key);
        let key = key_in(JKS).unwrap();
        for at in jks::START.len()..JKS.len() {
            assert!(key_in(&JKS[..at]).unwrap_err().contains("damaged JKS store"), "cut at {at}");
            for byte in [0, 0x7f, 0xff] {
                let damaged = [&JKS[..at], &[byte], &JKS[at + 1..]].concat();
                assert!(key_in(&damaged).map_or(true, |found| found == key), "{byte} at {at}");
            }
        }
    }

    #[test]
    fn a_key_that_asks_for_eight_million_iterations_is_refused_untried() {
        let file = "-----BEGIN ENCRYPTED PRIVATE KEY----- \
                    MIGcMFgGCSqGSIb3DQEFDTBLMCoGCSqGSIb3DQEFDDAdBAg1rutpbpIaSQIDf///MAwGCCqGSIb3DQIJ \
                    BQAwHQYJYIZIAWUDBAEqBBAXPYlrSOKCFLEritZSk+DOBEAENQMf1xCiZV2OlaiY4c494nZ9qNiImq/b \
                    O5azidWDr36HZTj8q0+GSzbgwYg2FSaaKrqFqO1xuKENtcqbxNRG -----END ENCRYPTED PRIVATE KEY-----";
        let refusal = KeyMaterial::own(file.as_bytes(), Some("secret"), None).err().unwrap();
        assert!(refusal.contains("over a million iterations"), "{refusal}");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn garbage_is_refused_without_a_panic(start in 0..4usize, rest in prop::collection::vec(prop_oneof![0..3u8, any::<u8>()], 0..200)) {
            let starts: [&[u8]; 4] = [b"\xfe\xed\xfe\xed\0\0\0\x02\0\0\0\x01\0\0\0", b"\x30\x82", b"-----BEGIN ENCRYPTED PRIVATE KEY-----", b""];
            let file = [starts[start], &rest].concat();
            prop_assert!(KeyMaterial::own(&file, Some("secret"), None).is_err());
        }
    }
}
