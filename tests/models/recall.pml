/* recall.pml - a rank calls its loan back from another process, and overwrites the buffer.
 *
 * The borrower may be reading just then, so the buffer is a relaxed atomic here. Promise: if it
 * succeeds, it has read what was lent. Follows `leave` and check_loan in plugins/shm/.
 */
#define THREADS 2
#define PLACES 3
#define DEPTH 3
#include "memory.pml"
#include "orders.pml"

#define BUFFER 0
#define FLAG 1
#define HAS_LEFT 2

#define LENT 1
#define CHANGED 2

active proctype lender() {
    store(BUFFER, LENT, RELAXED);
    store(FLAG, true, FLAG_STORE);

    store(HAS_LEFT, true, LEFT_STORE);
    fence(LEAVE_FENCE);
    store(BUFFER, CHANGED, RELAXED)
}

active proctype borrower() {
    bool is_offered, has_left;
    byte data;

    do
    :: !is_offered -> load(FLAG, FLAG_LOAD, is_offered)
    :: else -> break
    od;
    load(BUFFER, RELAXED, data);
    fence(CHECK_FENCE);
    load(HAS_LEFT, LEFT_LOAD, has_left);
    assert(has_left || data == LENT)
}
