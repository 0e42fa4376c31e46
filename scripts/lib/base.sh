# shellcheck shell=bash
# What every script needs: where things are, and how to speak to the user.

CHECKOUT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${WEIR_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/weir}
[[ $CACHE == /* ]] || CACHE=$PWD/$CACHE
export WEIR_CACHE_DIR=$CACHE

say() { printf '%s\n' "$*" >&2; }

fail() {
    say "error: $*"
    exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

# with_lock NAME COMMAND...: runs the command while no other script holds that lock.
with_lock() {
    local name=$1
    shift
    mkdir -p "$CACHE/locks"
    (
        if has flock; then flock 9; fi
        # Closed for the command, or a daemon that it starts would hold the lock for ever.
        ("$@") 9>&-
    ) 9>"$CACHE/locks/$name"
}

# Prints where cargo leaves the weir binary for a profile (debug or release).
built_binary() {
    local target=${CARGO_TARGET_DIR:-target}
    [[ $target == /* ]] || target=$CHECKOUT/$target
    printf '%s\n' "$target/$1/weir"
}
