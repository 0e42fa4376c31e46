//! Fuzzes the parser that `PARSER` names. See `scripts/fuzz`.
#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<weir_fuzz::Parser> = LazyLock::new(|| {
    let name = std::env::var("PARSER").unwrap_or_default();
    weir_fuzz::PARSERS
        .iter()
        .find(|(known, _)| *known == name)
        .expect("PARSER must name a folder of seeds/")
        .1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| PARSER(bytes));
