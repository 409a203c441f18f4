#include "analyze/stall.h"

#include "plan/words.h"

#include <stdio.h>
#include <string.h>

enum { MOST_RANKS_NAMED = 4 };

static tutti_status report_unmatched(const tutti_trial *trial, int rank, const tutti_stall *stall)
{
    const tutti_task *task = tutti_trial_task(trial, rank, stall->task);
    const tutti_words piece = tutti_piece_in_words(task->block, stall->rest, trial->size);

    if (task->sink.space == TUTTI_PEER)
        return tutti_fault("in step %d, rank %d sends %s to rank %d, which never receives it",
                           task->step, rank, piece.text, stall->peer);
    return tutti_fault("in step %d, rank %d waits for %s from rank %d, which never sends it",
                       task->step, rank, piece.text, stall->peer);
}

/* Every stalled rank waits for another, so following them long enough ends in a circle. */
static int lowest_in_circle(const tutti_stall *stalls, int rank, int size)
{
    for (int i = 0; i < size; i++)
        rank = stalls[rank].peer;

    int lowest = rank;
    for (int other = stalls[rank].peer; other != rank; other = stalls[other].peer)
        lowest = TUTTI_MIN(lowest, other);
    return lowest;
}

static tutti_status report_circle(const tutti_trial *trial, const tutti_stall *stalls, int first)
{
    char waits[TUTTI_MESSAGE_BYTES * 3 / 4] = "";
    int rank = first, named = 0;

    do {
        const tutti_task *task = tutti_trial_task(trial, rank, stalls[rank].task);
        const bool sends = task->sink.space == TUTTI_PEER;
        const size_t used = strlen(waits);

        snprintf(waits + used, sizeof waits - used, "%sin step %d, rank %d waits %s %s %s rank %d",
                 named ? "; " : "", task->step, rank, sends ? "to send" : "for",
                 tutti_piece_in_words(task->block, stalls[rank].rest, trial->size).text,
                 sends ? "to" : "from", stalls[rank].peer);
        rank = stalls[rank].peer;
    } while (rank != first && ++named < MOST_RANKS_NAMED);

    return tutti_fault("deadlock: %s%s. A send may not end before it is received, so put the two "
                       "halves of an exchange in one step",
                       waits, rank == first ? "" : "; and so on, in a circle");
}

tutti_status tutti_stall_report(const tutti_trial *trial, const tutti_stall *stalls)
{
    int stalled = 0;

    for (int rank = 0; rank < trial->size; rank++) {
        if (stalls[rank].task == TUTTI_NO_TASK)
            continue;
        if (stalls[rank].is_unmatched)
            return report_unmatched(trial, rank, &stalls[rank]);
        stalled = rank;
    }
    return report_circle(trial, stalls, lowest_in_circle(stalls, stalled, trial->size));
}
