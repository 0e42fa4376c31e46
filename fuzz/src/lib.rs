//! Every parser that Weir has of its own, under the name of its folder in `seeds/`.
//!
//! The CLI and the app are programs and not libraries, so their parsers are compiled in from their files.
#![expect(dead_code, reason = "those files also hold what only their programs use")]

#[path = "../../api/src/config"]
mod config {
    pub mod references;
    pub mod written;
}
#[path = "../../api/src/cli/desired/file.rs"]
mod desired;
#[path = "../../frontend/src/format/json.rs"]
mod json;
#[path = "../../api/src/yaml.rs"]
mod yaml;

use weir_engine::fuzzing as engine;
use weir_protocol::fuzzing as protocol;

/// As in Weir itself: libraries reserve whatever a length claims, and this one does so lazily.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pub type Parser = fn(&[u8]);

pub const PARSERS: [(&str, Parser); 15] = [
    ("addresses_and_challenges", protocol::addresses_and_challenges),
    ("batches", protocol::batches),
    ("client_properties", engine::client_properties),
    ("cursors", engine::cursors),
    ("desired_state", |bytes| drop(desired::Desired::parse(bytes))),
    ("filters", engine::filters),
    ("formats", engine::formats),
    ("group_replies", protocol::group_replies),
    ("key_stores", protocol::key_stores),
    ("masks", engine::masks),
    ("offset_files", engine::offset_files),
    ("rows", weir_store::sources::fuzzing::rows),
    ("schemas", engine::schemas),
    ("typed_text", typed_text),
    ("words", engine::words),
];

fn typed_text(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let _ = (config::written::seconds(&text), config::written::bytes(&text));
    if !text.contains("file:") {
        drop(config::references::expand(&text));
    }
    let indented: String = json::indent(&text).map(|(_, piece)| piece).collect();
    let bare = |text: &str| text.replace(char::is_whitespace, "");
    assert_eq!(bare(&indented), bare(&text));
}
