/* loan.pml - a rank lends its buffer; its peer reads it, acknowledges and leaves at once.
 *
 * Promises: the read races with neither the write before the loan nor that after it, and the lender
 * does not take a peer that has repaid for a deserter. Follows fifo_lend, fifo_settle, fifo_peek
 * and fifo_release, and `endure` in src/engine/engine.c.
 */
#define THREADS 2
#define PLACES 4
#define DEPTH 2
#include "memory.pml"
#include "orders.pml"

#define BUFFER 0
#define FLAG 1
#define RECEIPT 2
#define HAS_LEFT 3

active proctype lender() {
    bool is_repaid, has_left;

    access(BUFFER);
    store(FLAG, true, FLAG_STORE);
    do
    :: load(RECEIPT, RECEIPT_LOAD, is_repaid);
        if
        :: is_repaid -> break
        :: else -> assert(!has_left) /* this was the one more look */
        fi;
        load(HAS_LEFT, LEFT_LOAD, has_left)
    od;
    access(BUFFER)
}

active proctype borrower() {
    bool is_offered;

    do
    :: !is_offered -> load(FLAG, FLAG_LOAD, is_offered)
    :: else -> break
    od;
    access(BUFFER);
    store(RECEIPT, true, RECEIPT_STORE);
    store(HAS_LEFT, true, LEFT_STORE)
}
