/* unmap.pml - a rank calls its loan back from a thread of the same process, and unmaps the buffer.
 *
 * Promise: no read races with the unmapping, though the borrower takes two turns and drops its mark
 * in between. Follows `leave`, mark_reading, check_loan and fifo_flush in plugins/shm/.
 */
#define THREADS 2
#define PLACES 3
#define DEPTH 5
#include "memory.pml"
#include "orders.pml"

#define BUFFER 0
#define HAS_LEFT 1
#define READS_LOAN 2

active proctype lender() {
    bool is_read = true;

    store(HAS_LEFT, true, RECALL_STORE);
    do
    :: is_read -> load(READS_LOAN, MARK_LOAD, is_read)
    :: else -> break
    od;
    access(BUFFER)
}

active proctype borrower() {
    bool has_left;
    byte turn;

    for (turn : 1 .. 2) {
        store(READS_LOAN, true, MARK_STORE);
        load(HAS_LEFT, RECALL_LOAD, has_left);
        if
        :: !has_left -> access(BUFFER)
        :: else
        fi;
        store(READS_LOAN, false, UNMARK_STORE)
    }
}
