/* orders.pml - what docs/memory-order.md calls necessary. The code has these orders, or stronger.
 *
 * models.test weakens one at a time, in a copy of this file.
 */
#define FLAG_STORE RELEASE
#define FLAG_LOAD ACQUIRE
#define RECEIPT_STORE RELEASE
#define RECEIPT_LOAD ACQUIRE

#define LEFT_STORE RELEASE
#define LEFT_LOAD ACQUIRE
#define LEAVE_FENCE RELEASE
#define CHECK_FENCE ACQUIRE

#define RECALL_STORE SEQ_CST
#define RECALL_LOAD SEQ_CST
#define MARK_STORE SEQ_CST
#define MARK_LOAD SEQ_CST
#define UNMARK_STORE RELEASE

#define RINGS_ADD RELEASE
#define RINGS_LOAD ACQUIRE
#define SIGNAL_FENCE true
#define STORES_SETTLE true /* within SETTLING_TIME: likely, but no CPU promises it */
#define NAPS_END true
