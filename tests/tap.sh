# shellcheck shell=sh
# tap.sh - results in the Test Anything Protocol, for shell tests. Source it, and end with tap_done.
#
# It sets $tutti to the built command and $scratch to an empty folder that is removed on exit.

# shellcheck disable=SC2034 # The variables set here are for the script that sources this file.
tutti=${top_builddir:?run this test through make check}/bin/tutti
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM

tap_count=0
tap_failures=0

# capture COMMAND...: runs it, and sets $status, $out and $err.
capture() {
    "$@" >"$scratch/.out" 2>"$scratch/.err"
    status=$?
    out=$(cat "$scratch/.out")
    err=$(cat "$scratch/.err")
}

# tap_note TEXT...
tap_note() {
    printf '%s\n' "$@" | sed 's/^/# /'
}

# tap_result STATUS PROMISE [NOTE...]: the promise held if STATUS is 0. If not, the notes say why.
tap_result() {
    tap_count=$((tap_count + 1))
    if [ "$1" -eq 0 ]; then
        printf 'ok %d - %s\n' "$tap_count" "$2"
        return 0
    fi
    printf 'not ok %d - %s\n' "$tap_count" "$2"
    tap_failures=$((tap_failures + 1))
    shift 2
    tap_note "$@" ${err:+"the latest captured stderr:" "$err"}
    return 1
}

# tap_ok PROMISE COMMAND...: the command succeeds.
tap_ok() {
    tap_promise=$1
    shift
    "$@" >&2
    tap_result $? "$tap_promise" "failed: $*"
}

# tap_is GOT WANT PROMISE
tap_is() {
    test "$1" = "$2"
    tap_result $? "$3" " got: $1" "want: $2"
}

# tap_contains TEXT PART PROMISE
tap_contains() {
    case $1 in *"$2"*) true ;; *) false ;; esac
    tap_result $? "$3" "text: $1" "lacks: $2"
}

# tap_refuses PART COMMAND...: the command exits with status 2, and says PART on stderr alone.
tap_refuses() {
    tap_part=$1
    shift
    capture "$@"
    shift
    case $status:$out:$err in 2::*"$tap_part"*) true ;; *) false ;; esac
    tap_result $? "refuses: $*" "status: $status" "stdout: $out" "wanted on stderr: $tap_part"
}

# tap_skip PROMISE REASON
tap_skip() {
    tap_result 0 "$1 # SKIP $2"
}

# tap_relay FILE: takes over the results of another test, numbered anew.
tap_relay() {
    while IFS= read -r tap_line; do
        case $tap_line in
        'ok '*) tap_result 0 "${tap_line#* - }" ;;
        'not ok '*) tap_result 1 "${tap_line#* - }" ;;
        1..*) ;;
        *) tap_note "${tap_line#\# }" ;;
        esac
    done <"$1"
}

# Prints the plan and exits.
tap_done() {
    echo "1..$tap_count"
    exit $((tap_failures > 0))
}
