#include "analyze/sim_agenda.h"

static bool is_before(const tutti_sim_event *a, const tutti_sim_event *b)
{
    return a->time != b->time ? a->time < b->time : a->number < b->number;
}

bool tutti_agenda_add(tutti_agenda *agenda, tutti_sim_event event)
{
    if (!tutti_array_reserve(&agenda->heap, agenda->heap.count + 1))
        return false;

    tutti_sim_event *heap = agenda->heap.at;
    size_t hole = agenda->heap.count++;
    event.number = agenda->added++;
    for (; hole > 0 && is_before(&event, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = event;
    return true;
}

bool tutti_agenda_take(tutti_agenda *agenda, tutti_sim_event *event)
{
    if (agenda->heap.count == 0)
        return false;

    tutti_sim_event *heap = agenda->heap.at;
    const size_t count = --agenda->heap.count;
    size_t hole = 0;
    *event = heap[0];
    for (size_t child = 1; child < count; hole = child, child = 2 * hole + 1) {
        child += child + 1 < count && is_before(&heap[child + 1], &heap[child]);
        if (!is_before(&heap[child], &heap[count]))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = heap[count];
    return true;
}
