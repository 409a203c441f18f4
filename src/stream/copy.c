#include "stream/copy.h"

#include "base/array.h"
#include "kernel/strings.h"
#include "stream/capture.h"

#include <stdlib.h>
#include <string.h>

/* A turn is short, so that a long copy holds up neither other streams nor an abort. */
enum { BYTES_PER_TURN = 1 << 20 };

typedef struct fill_task {
    char *to;
    int value;
    size_t bytes, done;
} fill_task;

static void end_copy(void *task)
{
    const tutti_copy_task *copy = task;
    free(copy->snapshot);
}

static tutti_progress advance_copy(void *task, tutti_status *status)
{
    tutti_copy_task *copy = task;
    const size_t left = copy->bytes - copy->done, part = TUTTI_MIN(left, BYTES_PER_TURN);
    const bool starts_in_source = (uintptr_t)copy->to - (uintptr_t)copy->from < copy->bytes;
    const size_t offset = starts_in_source ? left - part : copy->done; /* then go backwards */

    (void)status;
    tutti_memmove(copy->to + offset, copy->from + offset, part);
    copy->done += part;
    if (copy->done < copy->bytes)
        return TUTTI_MOVED;
    end_copy(copy);
    return TUTTI_FINISHED;
}

static tutti_progress advance_fill(void *task, tutti_status *status)
{
    fill_task *fill = task;
    const size_t part = TUTTI_MIN(fill->bytes - fill->done, BYTES_PER_TURN);

    (void)status;
    memset(fill->to + fill->done, fill->value, part);
    fill->done += part;
    return fill->done < fill->bytes ? TUTTI_MOVED : TUTTI_FINISHED;
}

const tutti_task_kind tutti_copy_kind = {advance_copy, end_copy};
const tutti_recipe_kind tutti_copy_recipe = {.name = "copy", .task = &tutti_copy_kind};
static const tutti_task_kind fill_kind = {advance_fill, NULL};
static const tutti_recipe_kind fill_recipe = {.name = "fill", .task = &fill_kind};

tutti_status tutti_stream_copy(tutti_stream *stream, void *to, const void *from, size_t bytes)
{
    const tutti_copy_task copy = {.to = to, .from = from, .bytes = bytes};
    return tutti_queue_or_capture(stream, TUTTI_RECIPE(tutti_copy_recipe, copy));
}

tutti_status tutti_stream_copy_snapshot(tutti_stream *stream, void *to, const void *from,
                                        size_t bytes)
{
    if (tutti_stream_is_idle(stream) && !tutti_stream_has_stopped(stream)) {
        tutti_memmove(to, from, bytes);
        return TUTTI_OK;
    }

    void *snapshot = malloc(bytes);
    if (!snapshot)
        return tutti_fail_memory("a snapshot of the source of a copy");
    memcpy(snapshot, from, bytes);
    const tutti_copy_task copy = {.to = to, .from = snapshot, .bytes = bytes, .snapshot = snapshot};
    return tutti_stream_submit(stream, &tutti_copy_kind, &copy, sizeof copy);
}

tutti_status tutti_stream_fill(tutti_stream *stream, void *to, int value, size_t bytes)
{
    const fill_task fill = {.to = to, .value = value, .bytes = bytes};
    return tutti_queue_or_capture(stream, TUTTI_RECIPE(fill_recipe, fill));
}
