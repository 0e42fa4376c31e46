# shellcheck shell=bash
# Runs commands so that no way of ending the script leaves them behind.
#
# Bash puts off a trap until the foreground command ends. So anything slow runs in the background, in a
# process group of its own that one signal stops, while the script waits for it.

JOBS=()
STOP_PATIENCE_TENTHS=200

# start_job INPUT OUTPUT COMMAND...: sets JOB to its process id. An OUTPUT of - is the script's own.
start_job() {
    local input=$1 output=$2
    shift 2
    set -m
    if [[ $output == - ]]; then
        "$@" <"$input" &
    else
        "$@" <"$input" >"$output" &
    fi
    JOB=$!
    JOBS+=("$JOB")
    set +m
}

# Asks the job's whole group to stop, and insists if it does not.
stop_job() {
    local job=$1 waited
    kill -TERM -- "-$job" 2>/dev/null || return 0
    for ((waited = 0; waited < STOP_PATIENCE_TENTHS; waited++)); do
        kill -0 -- "-$job" 2>/dev/null || return 0
        sleep 0.1
    done
    kill -KILL -- "-$job" 2>/dev/null || true
}

stop_last_job() {
    local last=$((${#JOBS[@]} - 1))
    stop_job "${JOBS[last]}" 2>/dev/null
    unset "JOBS[last]"
}

# Runs a command to its end and returns its status.
supervised() {
    local status=0
    start_job /dev/null - "$@"
    wait "$JOB" || status=$?
    stop_last_job
    return "$status"
}

clean_up() {
    # A second Ctrl-C must not cut this short.
    trap '' INT TERM HUP PIPE
    while ((${#JOBS[@]})); do stop_last_job; done
    rm -rf "$SCRATCH"
}

# Also sets SCRATCH to a directory that goes when the script does.
clean_up_on_exit() {
    SCRATCH=$(mktemp -d "${TMPDIR:-/tmp}/weir-script.XXXXXX")
    trap clean_up EXIT
    trap 'exit 129' HUP
    trap 'exit 130' INT
    trap 'exit 143' TERM
}
