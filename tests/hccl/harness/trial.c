#include "trial.h"

#include "random.h"
#include "reference.h"

#include <inttypes.h>
#include <stdio.h>

enum { SHORT_COUNT = 1024 }; /* what is never shrunk */

static void announce(const trial *t, const char *stage)
{
    static const char *const reductions[] = {"sum", "prod", "max", "min"};
    static const char *const kinds[] = {"whole", "fractions", "extremes", "cancelling"};
    static const char *const placements[] = {"apart", "in place", "in another block", "shifted"};
    static const char *const spreads[] = {"even", "ragged", "sparse"};
    static const char *const memories[] = {"malloc", "aclrtMalloc"};
    const call *what = &t->call;

    doing("%s %s of %" PRIu64 " %s (%s, %s, %s, root %d), %s, from %s+%u to %s+%u; executor \"%s\"",
          stage, what->operation->name, what->count, what->type->name, reductions[what->reduction],
          kinds[what->values], spreads[what->spread], what->root, placements[what->placement],
          memories[what->input.device], what->input.skew, memories[what->output.device],
          what->output.skew, t->executor);
}

static void place_apart(trial *t)
{
    const size_t width = t->call.type->bytes;

    t->input = buffer_create(t->call.input, t->layout.input_count * width);
    t->output = buffer_create(t->call.output, t->layout.output_count * width);
    t->arguments.input = t->input.data;
    t->arguments.output = t->output.data;
}

static void place_together(trial *t)
{
    const size_t width = t->call.type->bytes;
    const int block = (t->rank->id + (t->call.placement == OTHER_BLOCK)) % t->rank->size;
    const uint64_t input_at = t->layout.received.displacements[block];
    const uint64_t output_at = t->layout.sent.displacements[block] + (t->call.placement == SHIFTED);
    const uint64_t input_end = input_at + t->layout.input_count;
    const uint64_t output_end = output_at + t->layout.output_count;

    t->input =
        buffer_create(t->call.input, (input_end > output_end ? input_end : output_end) * width);
    t->arguments.input = t->input.data + input_at * width;
    t->arguments.output = t->input.data + output_at * width;
}

static placement allowed_placement(const call *what)
{
    const operation *op = what->operation;

    if (op == &operations[BROADCAST] || op == &sending || op == &receiving)
        return IN_PLACE;
    return op->input_per_rank && op->output_per_rank ? APART : what->placement;
}

static void fill_arguments(trial *t)
{
    const rank *self = t->rank;
    const call *what = &t->call;

    t->arguments = (arguments){.count = count_between(what, self->id, self->id),
                               .type = what->type->id,
                               .reduction = what->reduction,
                               .root = what->root,
                               .comm = self->comm,
                               .stream = self->stream,
                               .sent = t->layout.sent,
                               .received = t->layout.received};
    for (int i = 0; what->operation->uneven && i < self->size * self->size; i++)
        t->arguments.matrix[i] = count_between(what, i / self->size, i % self->size);
}

trial trial_prepare(rank *self, call what)
{
    if (what.seed == 0)
        what.seed = draw(&self->common_dice);
    if (what.count > SHORT_COUNT && !what.keeps_count)
        what.count = SHORT_COUNT + (what.count - SHORT_COUNT) / shrinkage();
    what.placement = allowed_placement(&what);

    trial t = {.rank = self, .call = what, .layout = lay_out(&what, self)};
    fill_arguments(&t);
    if (what.placement == APART) {
        place_apart(&t);
        buffer_seal(&t.output);
    } else {
        place_together(&t);
    }
    fill_input(&what, self->id, t.arguments.input, t.layout.input_count);
    buffer_seal(&t.input);
    if (what.omits_unused && t.layout.input_count == 0)
        t.arguments.input = NULL;
    if (what.omits_unused && t.layout.span_count == 0)
        t.arguments.output = NULL;
    return t;
}

HcclResult trial_issue(trial *t)
{
    arguments lent = t->arguments;

    announce(t, "issuing");
    const HcclResult result = t->call.operation->issue(&lent);
    explicit_bzero(&lent, sizeof lent); /* the library must have copied the arrays */
    if (result == HCCL_SUCCESS) {
        snprintf(t->executor, sizeof t->executor, "%s",
                 tutti_comm_last_algorithm(t->arguments.comm));
        announce(t, "awaiting");
    }
    return result;
}

void trial_verify_untouched(trial *t)
{
    if (t->call.placement == APART) {
        buffer_check_and_destroy(&t->input, "input");
        buffer_check_and_destroy(&t->output, "output");
    } else {
        buffer_check_and_destroy(&t->input, "buffer");
    }
}

static const char *start_of(const trial *t, const span *part)
{
    return (const char *)t->arguments.output + part->target * t->call.type->bytes;
}

void trial_abandon(trial *t)
{
    buffer *written = t->call.placement == APART ? &t->output : &t->input;

    for (int i = 0; i < t->layout.span_count; i++) {
        const span *part = &t->layout.spans[i];
        buffer_excuse(written, start_of(t, part), part->count * t->call.type->bytes);
    }
    trial_verify_untouched(t);
}

static uint64_t digest_of(const char *data, size_t bytes)
{
    uint64_t digest = 0, word;
    size_t i = 0;

    for (; i + sizeof word <= bytes; i += sizeof word) {
        memcpy(&word, data + i, sizeof word);
        digest += mix(word, i);
    }
    for (; i < bytes; i++)
        digest += mix((unsigned char)data[i], i);
    return digest;
}

uint64_t trial_verify(trial *t)
{
    uint64_t digest = 0;

    announce(t, "verifying");
    for (int i = 0; i < t->layout.span_count; i++) {
        const span *part = &t->layout.spans[i];
        expect_span(&t->call, t->rank->size, part, start_of(t, part));
        if (t->call.operation->reduces)
            digest = mix(digest, digest_of(start_of(t, part), part->count * t->call.type->bytes));
    }
    if (t->call.operation->same_everywhere)
        t->rank->digest = mix(t->rank->digest, digest);
    trial_abandon(t);
    return digest;
}

trial trial_start(rank *self, call what)
{
    trial t = trial_prepare(self, what);

    expect_success(trial_issue(&t));
    return t;
}

call send_to(int peer, call what)
{
    what.operation = &sending;
    what.root = peer;
    return what;
}

call receive_from(int peer, call what)
{
    what.operation = &receiving;
    what.root = peer;
    return what;
}

void finish_all(trial *trials, size_t count)
{
    for (trial *t = trials; t < trials + count; t++) {
        if (t->arguments.stream)
            expect_success(aclrtSynchronizeStream(t->arguments.stream));
        trial_verify(t);
    }
}

uint64_t run(rank *self, call what)
{
    trial t = trial_start(self, what);

    if (self->stream)
        expect_success(aclrtSynchronizeStream(self->stream));
    return trial_verify(&t);
}

void expect_working(rank *self)
{
    for (int i = 0; i < OPERATION_COUNT; i++)
        run(self, call_with_blocks(&operations[i], self, 100));
}
