# shellcheck shell=sh
# samples.sh - the tables in examples/, and what examples/from_table must print for each.

# shellcheck disable=SC2034 # The variables set here are for the script that sources this file.
tables=${top_srcdir:?}/examples/tables
from_table=${top_builddir:?}/examples/from_table

# lines_of VERSION
lines_of() {
    case $1 in
    1.0)
        printf 'rank %s: sum 6, layers {0 1} {0 1 2 3}\n' 0 1
        printf 'rank %s: sum 6, layers {2 3} {0 1 2 3}\n' 2 3
        ;;
    1.2)
        printf 'rank %s: sum 15, layers {0 1 2} {0 1 2} {0 1 2 3 4 5}\n' 0 1 2
        printf 'rank %s: sum 15, layers {3 4} {3 4 5} {0 1 2 3 4 5}\n' 3 4
        echo 'rank 5: sum 15, layers {5} {3 4 5} {0 1 2 3 4 5}'
        ;;
    2.0) printf 'rank %s: sum 3, layers {%s} {0 1 2}\n' 0 '0 2' 1 1 2 '0 2' ;;
    esac
}
