//! The files of the browser app, which the build script compiles and embeds.
//!
//! A debug build reads the style sheets, scripts and images from the checkout instead, so that an edit to one shows
//! on the next reload.

mod folders;

use std::borrow::Cow;
use std::io;

use folders::Files;

/// The page that loads the app. `%BASE%` and `%ASSETS%` are still to be filled in.
pub const PAGE: &str = include_str!("../../../frontend/index.html");

struct Embedded {
    name: &'static str,
    plain: &'static [u8],
    gzip: &'static [u8],
}

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

pub struct File {
    pub plain: Cow<'static, [u8]>,
    pub gzip: Option<&'static [u8]>,
}

pub struct Assets {
    from_checkout: Files,
}

impl Assets {
    pub fn current() -> io::Result<Self> {
        Ok(Self { from_checkout: if READS_CHECKOUT { folders::read_static_files()? } else { Files::new() } })
    }

    /// It changes whenever a file does.
    pub fn hash(&self) -> String {
        let of_checkout = READS_CHECKOUT.then(|| folders::hash_of(&self.from_checkout));
        format!("{HASH}{}", of_checkout.unwrap_or_default())
    }

    pub fn take(mut self, name: &str) -> Option<File> {
        match EMBEDDED.iter().find(|file| file.name == name) {
            Some(file) => Some(File { plain: file.plain.into(), gzip: Some(file.gzip) }),
            None => Some(File { plain: self.from_checkout.remove(name)?.into(), gzip: None }),
        }
    }
}
