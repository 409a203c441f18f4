/* Counts and displacements beyond 2^32, in buffers that take little memory.
 *
 * A long buffer is one short file, mapped again and again. That suits an input, which repeats. An
 * output has pages of its own at a few places, and is judged there.
 */
#include "harness/reference.h"
#include "harness/trial.h"

#include <sys/mman.h>
#include <unistd.h>

#define GIB (UINT64_C(1) << 30)

/* The file holds whole periods of the input and whole pages, and does not divide 2^32. */
enum { WINDOW = 64 * KIB, FILE_BYTES = PERIOD * WINDOW };

static const uint64_t COUNT = 4 * GIB + 3 * MIB + 5, ROOM = 4 * GIB + 2 * FILE_BYTES;
static const uint64_t windows[] = {0, 2 * GIB, 4 * GIB - WINDOW, 4 * GIB, 4 * GIB + 3 * MIB};

static char *map(char *place, size_t bytes, int flags, int file)
{
    char *mapped =
        mmap(place, bytes, PROT_READ | PROT_WRITE, flags | (place ? MAP_FIXED : 0), file, 0);

    expect(mapped != MAP_FAILED);
    return mapped;
}

static char *map_zeros(char *place, size_t bytes)
{
    return map(place, bytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
}

static char *map_repeatedly(void)
{
    char *start = map_zeros(NULL, ROOM);
    const int file = memfd_create("huge", 0);

    expect(file >= 0 && ftruncate(file, FILE_BYTES) == 0);
    for (uint64_t at = 0; at < COUNT; at += FILE_BYTES)
        map(start + at, FILE_BYTES, MAP_SHARED | MAP_POPULATE, file);
    close(file);
    return start;
}

static char *make_input(const call *what, int id)
{
    char *input = map_repeatedly();

    fill_input(what, id, input, FILE_BYTES);
    return input;
}

static char *make_output(void)
{
    char *output = map_repeatedly();

    for (size_t i = 0; i < LENGTH(windows); i++)
        map_zeros(output + windows[i], WINDOW);
    return output;
}

static void expect_windows(const call *what, int size, int from, const char *output)
{
    for (size_t i = 0; i < LENGTH(windows); i++) {
        const uint64_t at = windows[i], count = COUNT - at < WINDOW ? COUNT - at : WINDOW;
        expect_span(what, size, &(span){from, at, at, count}, output + at);
    }
    expect(output[COUNT] == 0);
}

static call bytes_of(const operation *op)
{
    return (call){op, COUNT, type_of(HCCL_DATA_TYPE_UINT8), .seed = 1};
}

static void all_reduce(rank *self)
{
    const call what = bytes_of(&operations[ALL_REDUCE]);
    char *input = make_input(&what, self->id), *output = make_output();

    expect_success(
        HcclAllReduce(input, output, COUNT, what.type->id, what.reduction, self->comm, NULL));
    expect_windows(&what, self->size, REDUCED, output);
}

static void send_and_receive(rank *self)
{
    const call what = bytes_of(&sending);

    if (self->id == 0) {
        expect_success(HcclSend(make_input(&what, 0), COUNT, what.type->id, 1, self->comm, NULL));
        return;
    }
    char *output = make_output();
    expect_success(HcclRecv(output, COUNT, what.type->id, 0, self->comm, NULL));
    expect_windows(&what, self->size, 0, output);
}

/* Moves the blocks of rank 1 beyond 2^32, in buffers that are mostly holes. */
static void far_blocks(rank *self)
{
    call what = bytes_of(self->subject);
    what.count = PERIOD * KIB;

    trial t = trial_prepare(self, what);
    arguments far = t.arguments;
    far.input = map_zeros(NULL, ROOM);
    far.output = map_zeros(NULL, ROOM);
    far.sent.displacements[1] = far.received.displacements[1] = 4 * GIB + 9;
    fill_input(&what, self->id, far.input, what.count);
    fill_input(&what, self->id, (char *)far.input + far.sent.displacements[1], what.count);

    expect_success(what.operation->issue(&far));
    expect_success(aclrtSynchronizeStream(self->stream));
    for (int i = 0; i < t.layout.span_count; i++)
        expect_span(&what, self->size, &t.layout.spans[i],
                    (char *)far.output + far.received.displacements[i]);
    trial_verify_untouched(&t);
}

static bool has_address_space(void)
{
    void *probe = mmap(NULL, 2 * ROOM, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    return probe != MAP_FAILED && munmap(probe, 2 * ROOM) == 0;
}

int main(void)
{
    if (!has_address_space()) {
        tap_skip("counts beyond 2^32", "this process may not map 8 GiB");
        return tap_done();
    }
    test_job((job){all_reduce, .size = 2}, "AllReduce takes more than 2^32 elements");
    test_job((job){send_and_receive, .size = 2}, "Send and Recv take more than 2^32 elements");
    for (const operation *op = operations; op < operations + OPERATION_COUNT; op++)
        if (op->uneven && op != &operations[ALL_TO_ALL_VC])
            test_job((job){far_blocks, 2, .subject = op}, "%s takes a displacement beyond 2^32",
                     op->name);
    return tap_done();
}
