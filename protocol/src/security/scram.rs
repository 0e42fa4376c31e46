//! The client's side of SCRAM (RFC 5802), as Kafka has it: passwords are plain UTF-8, without SASLprep.

use std::num::NonZeroU32;

use aws_lc_rs::{digest, hmac, pbkdf2};
use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;

/// Kafka's own bounds. Fewer would weaken the password, and more would stall Weir.
const ITERATIONS: std::ops::RangeInclusive<u32> = 4096..=16_384;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScramHash {
    Sha256,
    Sha512,
}

pub struct Scram {
    hash: ScramHash,
    pub(super) username: String,
    password: String,
    /// The last salted password, under its salt and iterations. It takes milliseconds to make.
    salted: Mutex<Option<(Salting, Vec<u8>)>>,
}

type Salting = (Vec<u8>, u32);

impl ScramHash {
    pub fn salted(self, password: &str, salt: &[u8], iterations: u32) -> Vec<u8> {
        let (algorithm, size) = if self == Self::Sha256 {
            (pbkdf2::PBKDF2_HMAC_SHA256, 32)
        } else {
            (pbkdf2::PBKDF2_HMAC_SHA512, 64)
        };
        let mut salted = vec![0; size];
        pbkdf2::derive(
            algorithm,
            NonZeroU32::new(iterations).unwrap_or(NonZeroU32::MIN),
            salt,
            password.as_bytes(),
            &mut salted,
        );
        salted
    }
}

impl Scram {
    pub fn new(hash: ScramHash, username: String, password: String) -> Self {
        Self { hash, username, password, salted: Mutex::default() }
    }

    pub(super) fn mechanism(&self) -> &'static str {
        match self.hash {
            ScramHash::Sha256 => "SCRAM-SHA-256",
            ScramHash::Sha512 => "SCRAM-SHA-512",
        }
    }

    /// Without the `n,,` that goes before it.
    pub(super) fn first_message(&self, nonce: &str) -> String {
        format!("n={},r={nonce}", self.username.replace('=', "=3D").replace(',', "=2C"))
    }

    /// The answer to the broker's challenge, and the reply by which it proves that it knows the password too.
    pub(crate) fn final_message(&self, nonce: &str, challenge: &str) -> Option<(String, String)> {
        let field = |name: &str| challenge.split(',').find_map(|field| field.strip_prefix(name));
        let joint_nonce = field("r=").filter(|joint| joint.starts_with(nonce))?;
        let iterations = field("i=")?.parse().ok().filter(|count| ITERATIONS.contains(count))?;
        let salted =
            self.salted_password(BASE64_STANDARD.decode(field("s=")?).ok()?, NonZeroU32::new(iterations)?);

        let algorithm = if self.hash == ScramHash::Sha256 { hmac::HMAC_SHA256 } else { hmac::HMAC_SHA512 };
        let sign = |key: &[u8], text: &str| {
            hmac::sign(&hmac::Key::new(algorithm, key), text.as_bytes()).as_ref().to_vec()
        };
        let unproven = format!("c=biws,r={joint_nonce}");
        let transcript = format!("{},{challenge},{unproven}", self.first_message(nonce));
        let client_key = sign(&salted, "Client Key");
        let signature = sign(digest::digest(algorithm.digest_algorithm(), &client_key).as_ref(), &transcript);
        let proof: Vec<u8> = client_key.iter().zip(signature).map(|(key, signed)| key ^ signed).collect();
        let expected = BASE64_STANDARD.encode(sign(&sign(&salted, "Server Key"), &transcript));
        Some((format!("{unproven},p={}", BASE64_STANDARD.encode(proof)), format!("v={expected}")))
    }

    fn salted_password(&self, salt: Vec<u8>, iterations: NonZeroU32) -> Vec<u8> {
        let inputs = (salt, iterations.get());
        let mut known = self.salted.lock();
        known.take_if(|(known_inputs, _)| *known_inputs != inputs);
        let derive = || (inputs.clone(), self.hash.salted(&self.password, &inputs.0, inputs.1));
        known.get_or_insert_with(derive).1.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_challenge_that_would_weaken_the_login_is_not_answered() {
        let scram = Scram::new(ScramHash::Sha256, "user".into(), "pencil".into());
        assert!(scram.final_message("ours", "r=ourstheirs,s=c2FsdA==,i=4096").is_some());
        for challenge in [
            "r=theirs,s=c2FsdA==,i=4096",
            "r=ours1,s=c2FsdA==,i=1",
            "r=ours1,s=c2FsdA==,i=4000000000",
            "r=ours1,i=4096",
            "",
        ] {
            assert_eq!(scram.final_message("ours", challenge), None, "{challenge}");
        }
    }
}
