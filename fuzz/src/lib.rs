//! Every parser that Weir has of its own, under the name of its folder in `seeds/`.
//!
//! The server is a program and not a library, so its one parser is compiled in from its file.

#[path = "../../api/src/config/references.rs"]
#[expect(dead_code, reason = "the file also holds what only the server uses")]
mod references;

use weir_display::json;
use weir_engine::fuzzing as engine;
use weir_model::amounts;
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
    ("desired_state", |bytes| drop(weir_cli::Desired::parse(bytes))),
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
    let _ = amounts::duration_in_whole_seconds(&text);
    let _ = amounts::milliseconds(&text);
    let _ = amounts::size(&text);
    let _ = amounts::whole_number(&text);
    let _ = amounts::number(&text);
    if !text.contains("file:") {
        drop(references::expand(&text));
    }
    let indented: String = json::indent(&text).map(|(_, piece)| piece).collect();
    let bare = |text: &str| text.replace(char::is_whitespace, "");
    assert_eq!(bare(&indented), bare(&text));
}
