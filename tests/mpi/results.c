/* What the calls leave in their buffers. */
#include "checks.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { FORMS = 6 };

/* Six ints, in as many ways. The first three lie as they are packed. */
static void make_forms(form *forms)
{
    MPI_Datatype pair, three_pairs;

    for (int i = 0; i < FORMS; i++)
        forms[i] = (form){MPI_INT, i ? 1 : 6};
    MPI_Type_contiguous(6, MPI_INT, &forms[1].type);
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_contiguous(3, pair, &three_pairs);
    MPI_Type_dup(three_pairs, &forms[2].type);
    MPI_Type_vector(3, 2, 3, MPI_INT, &forms[3].type);
    MPI_Type_free(&three_pairs);
    MPI_Type_create_indexed_block(3, 1, (int[]){2, 0, 1}, pair, &three_pairs); /* with no gap */
    MPI_Type_contiguous(1, three_pairs, &forms[4].type);
    MPI_Type_create_resized(pair, -4, 12, &forms[5].type);
    forms[5].per_unit = 3;
    for (int i = 1; i < FORMS; i++)
        MPI_Type_commit(&forms[i].type);
    MPI_Type_free(&pair);
    MPI_Type_free(&three_pairs);
}

static bool agrees_in_all_shapes(collective what, form f)
{
    static const int units[] = {0, 1, 76, 9001};
    trial t = {what, MPI_COMM_WORLD, .sent = f, .received = f, .op = MPI_SUM};
    bool agrees = true;

    for (int i = 0; i < 2 * COUNT_OF(units); i++) {
        t.units = units[i / 2];
        t.in_place = i % 2;
        t.root = (i + i / 2) % world_size;
        agrees &= trial_agrees(&t);
    }
    return agrees;
}

static bool agrees_in_mixed_forms(collective what, const form *forms)
{
    trial t = {what, MPI_COMM_WORLD, .op = MPI_OP_NULL};
    bool agrees = true;

    for (int i = 0; i < 2 * FORMS; i++) {
        t.units = i % 5 == 4 ? 1500 : 2 + i / 2 % 2;
        t.sent = forms[(i / 2 + 2 * world_rank) % FORMS];
        t.received = forms[(i / 2 + world_rank + 1) % FORMS];
        t.in_place = i % 2;
        t.root = i / 3 % world_size;
        agrees &= trial_agrees(&t);
    }
    return agrees;
}

static bool broadcasts_from_the_bottom(void)
{
    int first = world_rank + 10, second = world_rank + 20;
    MPI_Aint places[2];
    MPI_Datatype both;

    MPI_Get_address(&first, &places[0]);
    MPI_Get_address(&second, &places[1]);
    MPI_Type_create_hindexed_block(2, 1, places, MPI_INT, &both);
    MPI_Type_commit(&both);
    MPI_Bcast(MPI_BOTTOM, 1, both, 0, MPI_COMM_WORLD);
    calls_to_serve++;
    MPI_Type_free(&both);
    return first == 10 && second == 20;
}

/* Only rank 0 does so. An address must lie low for a displacement to hold it. */
static bool displaces_from_the_bottom(void)
{
    int *low = mmap((void *)(1 << 28), 4096, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    int *start = world_rank ? low : MPI_BOTTOM, counts[8], places[8], steps[8], got[8];
    bool agrees = true;

    for (int i = 0; i < world_size; i++) {
        counts[i] = 1;
        steps[i] = i;
        places[i] = (int)(((uintptr_t)&low[i] - (uintptr_t)start) / sizeof(int));
        low[i] = 10 * world_rank + i;
    }
    MPI_Alltoallv(start, counts, places, MPI_INT, got, counts, steps, MPI_INT, MPI_COMM_WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_INT, start, counts, places, MPI_INT, MPI_COMM_WORLD);
    calls_to_serve += 2;
    for (int i = 0; i < world_size; i++)
        agrees &= got[i] == 10 * i + world_rank && low[i] == 11 * i;
    munmap(low, 4096);
    return agrees;
}

/* It would crash otherwise. */
static bool scatters_constants(form f)
{
    int *input = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), output[16] = {1};

    MPI_Scatter(input, f.per_unit, f.type, world_rank ? output : MPI_IN_PLACE, 6, MPI_INT, 0,
                MPI_COMM_WORLD);
    calls_to_serve++;
    munmap(input, 4096);
    return output[0] == !world_rank;
}

#if MPI_VERSION >= 4
static bool mixes_widths(void)
{
    MPI_Count wide_counts[8];
    MPI_Aint wide_places[8];
    int counts[8], places[8], all[8] = {0}, sum = 0;
    MPI_Datatype wide_type;

    for (int i = 0; i < world_size; i++) {
        wide_counts[i] = counts[i] = 1;
        wide_places[i] = places[i] = world_size - 1 - i;
    }
    MPI_Type_contiguous_c(1, MPI_INT, &wide_type);
    MPI_Type_commit(&wide_type);
    if (world_rank % 2) {
        MPI_Allreduce_c(&world_size, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        MPI_Allgatherv_c(&world_rank, 1, wide_type, all, wide_counts, wide_places, MPI_INT,
                         MPI_COMM_WORLD);
    } else {
        MPI_Allreduce(&world_size, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        MPI_Allgatherv(&world_rank, 1, MPI_INT, all, counts, places, MPI_INT, MPI_COMM_WORLD);
    }
    calls_to_serve += 2;
    MPI_Type_free(&wide_type);
    return sum == world_size * world_size && all[0] == world_size - 1;
}
#endif

void check_results(void)
{
    form forms[FORMS];

    make_forms(forms);
    for (collective what = 0; what < COLLECTIVES; what++)
        promise(agrees_in_all_shapes(what, (form){MPI_DOUBLE, 1}),
                "%s gives MPI's result, in place too", collective_names[what]);
    for (collective what = BCAST; what < COLLECTIVES; what++)
        promise(agrees_in_mixed_forms(what, forms), "%s takes a different datatype on each rank",
                collective_names[what]);
    promise(agrees_in_all_shapes(ALLGATHERV, (form){MPI_DOUBLE_INT, 1}),
            "the gaps of a predefined pair stay as they are");
    promise(broadcasts_from_the_bottom(), "a buffer may be MPI_BOTTOM");
    promise(displaces_from_the_bottom(), "with addresses for displacements too");
    const bool spares_dense = scatters_constants(forms[0]);
    promise(scatters_constants(forms[3]) && spares_dense, "Scatter in place only reads its input");
#if MPI_VERSION >= 4
    promise(mixes_widths(), "a large-count call matches an ordinary one");
#endif
    for (int i = 1; i < FORMS; i++)
        MPI_Type_free(&forms[i].type);
}

static bool reduces(MPI_Datatype type, MPI_Op op, bool is_passed_on)
{
    static int turn;
    const form f = {type, 1};

    return trial_agrees(
        &(trial){turn++ / 3 % BCAST, MPI_COMM_WORLD, 9, f, f, op, .is_passed_on = is_passed_on});
}

/* Not against MPI, as the real MPIs take some of these types for signed. */
static bool orders_unsigned(MPI_Datatype type)
{
    uint64_t value = world_rank ? UINT64_MAX : 0, most = 0, least = 0;
    int size;

    MPI_Type_size(type, &size);
    MPI_Allreduce(&value, &most, 1, type, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(&value, &least, 1, type, MPI_MIN, MPI_COMM_WORLD);
    calls_to_serve += 2;
    return __builtin_popcountll(most) == 8 * size && least == 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the interface is not ours
static void keep_the_left(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    memcpy(right, left, *count * sizeof(int));
}

void check_types(void)
{
    const MPI_Datatype with_sign[] = {
        MPI_SIGNED_CHAR, MPI_SHORT,   MPI_INT,  MPI_LONG,    MPI_LONG_LONG, MPI_INT8_T, MPI_INT16_T,
        MPI_INT32_T,     MPI_INT64_T, MPI_AINT, MPI_INTEGER, MPI_INTEGER8,  MPI_FLOAT,  MPI_DOUBLE};
    const MPI_Datatype without[] = {MPI_UNSIGNED_CHAR, MPI_UNSIGNED_SHORT, MPI_UNSIGNED,
                                    MPI_UNSIGNED_LONG, MPI_UINT8_T,        MPI_UINT16_T,
                                    MPI_UINT32_T,      MPI_UINT64_T,       MPI_UNSIGNED_LONG_LONG};
    const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MAX, MPI_MIN};
    bool agrees = true;
    MPI_Op own;

    for (int i = 0; i < COUNT_OF(with_sign) * COUNT_OF(ops); i++)
        agrees &= reduces(with_sign[i / COUNT_OF(ops)], ops[i % COUNT_OF(ops)], false);
    for (int i = 0; i < COUNT_OF(without); i++) {
        agrees &= reduces(without[i], ops[i % 2], false);
        agrees &= orders_unsigned(without[i]);
    }
    for (int i = 0; i < 12; i++)
        agrees &= reduces(i % 2 ? MPI_C_FLOAT_COMPLEX : MPI_C_DOUBLE_COMPLEX, MPI_SUM, false);
    promise(agrees, "integers and floats reduce in four ways, and complex numbers add");

    MPI_Op_create(keep_the_left, false, &own);
    agrees = true;
    for (int i = 0; i < 12; i++)
        agrees &= reduces(MPI_INT, (MPI_Op[]){own, MPI_BXOR, MPI_LAND}[i % 3], true);
    agrees &= reduces(MPI_2INT, MPI_MAXLOC, true);
    agrees &= reduces(MPI_C_DOUBLE_COMPLEX, MPI_PROD, true);
    promise(agrees, "MPI gets the reductions that Tutti lacks");
    MPI_Op_free(&own);
}

/* Address space whose pages repeat, so that gigabytes cost neither memory nor page clearing. */
static int64_t *map_repeating(size_t bytes, size_t period)
{
    char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    for (size_t at = period; at + 2 * period <= bytes; at += period)
        mremap(start, 0, period, MREMAP_MAYMOVE | MREMAP_FIXED, start + at);
    return (int64_t *)start;
}

/* Only the last number has a page of its own, so it shows whether the call got that far. */
void check_huge(void)
{
    const int count = (1 << 28) + 1000;
    const size_t bytes = count * sizeof(int64_t);
    int64_t *numbers = map_repeating(bytes, 1 << 20);

    numbers[count - 1] = world_rank + 5;
    MPI_Bcast(numbers, count, MPI_INT64_T, 0, MPI_COMM_WORLD);
    promise(numbers[count - 1] == 5, "a call may pass 2^31 bytes");
    calls_to_serve++;

    if (getenv("TUTTI_TEST_HUGE_PACKING")) { /* the packed copies need 2 GiB each */
        MPI_Datatype shifted;

        MPI_Type_create_hindexed_block(1, count - 1, (MPI_Aint[]){8}, MPI_INT64_T, &shifted);
        MPI_Type_commit(&shifted);
        numbers[count - 1] = world_rank + 7;
        MPI_Bcast(numbers, 1, shifted, 0, MPI_COMM_WORLD);
        promise(numbers[count - 1] == 7, "so may one element of a derived type");
        calls_to_serve++;
        MPI_Type_free(&shifted);
    }
    munmap(numbers, bytes);
}
