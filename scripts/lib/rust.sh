# shellcheck shell=bash
# Sets up what cargo needs to build Weir.

has_wasm_target() { [[ -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]]; }

need_rust() {
    local cargo_bin=${CARGO_HOME:-$HOME/.cargo}/bin
    if ! has cargo && [[ -x $cargo_bin/cargo ]]; then PATH=$cargo_bin:$PATH; fi
    has cargo || fail "Rust is missing. Install it with rustup (https://rustup.rs), then try again."
    # For the libraries that crates bundle and build from source.
    provide "A C compiler" "gcc libc6-dev" has cc
    provide make make has make
    provide Perl perl perl -MFindBin -e1
    if ! has_wasm_target; then
        has rustup || fail "Rust's wasm32-unknown-unknown target is missing, and so is rustup (https://rustup.rs)."
        supervised rustup target add wasm32-unknown-unknown
    fi
}

# need_rust_component COMPONENT SUBCOMMAND
need_rust_component() {
    if cargo "$2" --version >/dev/null 2>&1; then return; fi
    has rustup || fail "$1 is missing. Install it, then try again."
    supervised rustup component add "$1"
}
