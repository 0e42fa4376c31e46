# shellcheck shell=bash
# Keeps a virtual environment in the cache for each requirements file.

build_venv() {
    local venv=$1 requirements=$2
    if [[ -x $venv/bin/python ]]; then return; fi
    say "Installing the Python packages in scripts/$requirements"
    # Not local: the trap runs after this function has returned.
    venv_draft=$(mktemp -d "$venv.XXXXXX")
    trap 'rm -rf "$venv_draft"' EXIT
    # pip leaves its temporary files behind when it is interrupted.
    export TMPDIR=$venv_draft
    python3 -m venv "$venv_draft"
    "$venv_draft/bin/python" -m pip install --quiet --disable-pip-version-check \
        --requirement "$CHECKOUT/scripts/$requirements"
    if [[ -x $venv/bin/python ]]; then return; fi
    # What may still be here is an environment whose interpreter was uninstalled.
    rm -rf "$venv"
    mv "$venv_draft" "$venv"
}

# need_venv FILE: sets VENV_PYTHON. The name follows the pins, so a change never disturbs a running rig.
need_venv() {
    local requirements=$1 checksum venv
    checksum=$(cat "$CHECKOUT/scripts/requirements.txt" "$CHECKOUT/scripts/$requirements" | cksum)
    venv=$CACHE/venvs/${requirements%.txt}-${checksum%% *}
    VENV_PYTHON=$venv/bin/python
    if [[ -x $VENV_PYTHON ]]; then return; fi
    need_python
    mkdir -p "$CACHE/venvs"
    with_lock "$requirements" build_venv "$venv" "$requirements" </dev/null >&2
}
