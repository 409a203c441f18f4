# shellcheck shell=sh
# jobs.sh - runs chooser.c as a job, in $scratch. It sources tap.sh.
# shellcheck source=tests/tap.sh
. "${top_srcdir:?}/tests/tap.sh"
cd "$scratch" || exit

unset HCCL_ALGO HCCL_DETERMINISTIC TUTTI_TUNING HCCL_TUNER_PLUGIN HCCL_TUNER_CONFIG_FILE TUTTI_LOG
export TUTTI_TRANSPORTS=shm,tcp HCCL_CONNECT_TIMEOUT=60 HCCL_EXEC_TIMEOUT=60

# job RANKS SETTINGS WORD...: each rank expands SETTINGS itself, and exports them. $out is then how
# many ranks printed each line, as in "4 x Ring done;", without engine, operator and data path.
job() {
    ranks=$1 settings=${2:+export $2;}
    shift 2
    capture "$tutti" run -n "$ranks" sh -c "$settings exec \"\$@\"" sh \
        "$top_builddir/tests/tuning/chooser" "$@"
    out=$(printf '%s\n' "$out" | sed -E 's/(Host|Aiv)AllReduce(Sole)?|Mem2Mem//g' | sort | uniq -c |
        awk '{ $1 = $1 " x"; printf "%s;", $0 }')
}

# table FILE MEMBERS
table() {
    printf '{"version": 1, %s}\n' "$2" >"$1"
}

# always NAME: the member of a table by which that runs every AllReduce.
always() {
    printf '"rules": {"AllReduce": [{"executor": "%s"}]}' "$1"
}

# warned_once PART PROMISE: the job printed one line on stderr, and it has this part.
warned_once() {
    case $(printf '%s\n' "$err" | wc -l):$err in 1:*"$1"*) true ;; *) false ;; esac
    tap_result $? "$2" "wanted in one line: $1"
}
