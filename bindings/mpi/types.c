#include "types.h"

typedef enum kind { UNREDUCED, SIGNED, UNSIGNED, REAL, COMPLEX } kind;

typedef struct known_type {
    MPI_Datatype handle;
    int size; /* 0 in a free slot */
    HcclDataType element;
    int parts;
} known_type;

/* The common predefined types, so that a call with one of them need not ask MPI. */
enum { SLOT_BITS = 8, SLOTS = 1 << SLOT_BITS };
static known_type known[SLOTS];

/* Its own slot, or a free one. */
static known_type *slot_of(MPI_Datatype type)
{
    size_t slot = (uint64_t)(uintptr_t)type * UINT64_C(0x9E3779B97F4A7C15) >> (64 - SLOT_BITS);

    while (known[slot].handle != type && known[slot].size)
        slot = (slot + 1) % SLOTS;
    return &known[slot];
}

static HcclDataType element_of(kind family, int size)
{
    static const struct {
        kind family;
        int size;
        HcclDataType element;
    } elements[] = {
        {SIGNED, 1, HCCL_DATA_TYPE_INT8},     {SIGNED, 2, HCCL_DATA_TYPE_INT16},
        {SIGNED, 4, HCCL_DATA_TYPE_INT32},    {SIGNED, 8, HCCL_DATA_TYPE_INT64},
        {UNSIGNED, 1, HCCL_DATA_TYPE_UINT8},  {UNSIGNED, 2, HCCL_DATA_TYPE_UINT16},
        {UNSIGNED, 4, HCCL_DATA_TYPE_UINT32}, {UNSIGNED, 8, HCCL_DATA_TYPE_UINT64},
        {REAL, 4, HCCL_DATA_TYPE_FP32},       {REAL, 8, HCCL_DATA_TYPE_FP64},
        {COMPLEX, 8, HCCL_DATA_TYPE_FP32},    {COMPLEX, 16, HCCL_DATA_TYPE_FP64},
    };

    for (size_t i = 0; i < sizeof elements / sizeof *elements; i++)
        if (elements[i].family == family && elements[i].size == size)
            return elements[i].element;
    return HCCL_DATA_TYPE_RESERVED;
}

/* An MPI that was built without Fortran has null or empty types for it. */
static void learn(kind family, const MPI_Datatype *types, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int size = 0;

        if (types[i] != MPI_DATATYPE_NULL)
            PMPI_Type_size(types[i], &size);
        if (size > 0 && size <= 16)
            *slot_of(types[i]) =
                (known_type){types[i], size, element_of(family, size), family == COMPLEX ? 2 : 1};
    }
}

#define LEARN(family, ...)                             \
    learn(family, (const MPI_Datatype[]){__VA_ARGS__}, \
          sizeof(const MPI_Datatype[]){__VA_ARGS__} / sizeof(MPI_Datatype))

void types_learn(void)
{
    LEARN(UNREDUCED, MPI_BYTE, MPI_PACKED, MPI_CHAR, MPI_WCHAR, MPI_C_BOOL, MPI_CXX_BOOL,
          MPI_LONG_DOUBLE, MPI_2INT, MPI_CHARACTER, MPI_LOGICAL);
    LEARN(SIGNED, MPI_SIGNED_CHAR, MPI_SHORT, MPI_INT, MPI_LONG, MPI_LONG_LONG, MPI_INT8_T,
          MPI_INT16_T, MPI_INT32_T, MPI_INT64_T, MPI_AINT, MPI_OFFSET, MPI_COUNT, MPI_INTEGER);
    LEARN(UNSIGNED, MPI_UNSIGNED_CHAR, MPI_UNSIGNED_SHORT, MPI_UNSIGNED, MPI_UNSIGNED_LONG,
          MPI_UNSIGNED_LONG_LONG, MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T);
    LEARN(REAL, MPI_FLOAT, MPI_DOUBLE, MPI_REAL, MPI_DOUBLE_PRECISION);
    LEARN(COMPLEX, MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_CXX_FLOAT_COMPLEX,
          MPI_CXX_DOUBLE_COMPLEX, MPI_COMPLEX, MPI_DOUBLE_COMPLEX);
#if defined(MPI_INTEGER8) && defined(MPI_COMPLEX16) /* these are optional */
    LEARN(SIGNED, MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8);
    LEARN(REAL, MPI_REAL4, MPI_REAL8);
    LEARN(COMPLEX, MPI_COMPLEX8, MPI_COMPLEX16);
#endif
}

/* MPI_UNDEFINED for a type with large counts, whose contents take another call to get. */
static int combiner_of(MPI_Datatype type)
{
    int combiner = MPI_UNDEFINED;
#if MPI_VERSION >= 4
    MPI_Count integers, addresses, large_counts = 0, types;

    PMPI_Type_get_envelope_c(type, &integers, &addresses, &large_counts, &types, &combiner);
    return large_counts ? MPI_UNDEFINED : combiner;
#else
    int integers, addresses, types;

    PMPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
    return combiner;
#endif
}

static bool is_derived(MPI_Datatype type)
{
    const int combiner = combiner_of(type);

    return combiner != MPI_COMBINER_NAMED && combiner != MPI_COMBINER_F90_REAL &&
           combiner != MPI_COMBINER_F90_COMPLEX && combiner != MPI_COMBINER_F90_INTEGER;
}

/* Sizes cannot tell: a type with no gaps may still list its parts in any order. */
static bool is_a_row_of_known(MPI_Datatype type)
{
    if (slot_of(type)->size)
        return true;
    const int combiner = combiner_of(type);
    if (combiner != MPI_COMBINER_CONTIGUOUS && combiner != MPI_COMBINER_DUP)
        return false;

    MPI_Datatype part;
    MPI_Aint no_address;
    int count;
    if (PMPI_Type_get_contents(type, combiner == MPI_COMBINER_CONTIGUOUS, 0, 1, &count, &no_address,
                               &part) != MPI_SUCCESS)
        return false;
    const bool is_row = is_a_row_of_known(part);
    if (is_derived(part))
        PMPI_Type_free(&part);
    return is_row;
}

static bool ask_mpi(MPI_Datatype type, type_layout *layout)
{
    MPI_Count lower;

    if (type == MPI_DATATYPE_NULL || PMPI_Type_size_x(type, &layout->size) != MPI_SUCCESS ||
        PMPI_Type_get_extent_x(type, &lower, &layout->extent) != MPI_SUCCESS)
        return false;
    layout->is_dense = layout->size == layout->extent && is_a_row_of_known(type);
    return true;
}

int type_plain_size(MPI_Datatype type)
{
    return slot_of(type)->size;
}

bool type_measure(MPI_Datatype type, type_layout *layout)
{
    const int size = slot_of(type)->size;

    *layout = (type_layout){size, size, true};
    return size || ask_mpi(type, layout);
}

bool reduction_find(MPI_Datatype type, MPI_Op op, reduction *found)
{
    const known_type *entry = slot_of(type);

    if (!entry->size || entry->element == HCCL_DATA_TYPE_RESERVED)
        return false;
    *found = (reduction){entry->element, HCCL_REDUCE_SUM, entry->parts};
    if (op == MPI_SUM)
        return true;
    if (op == MPI_MAX)
        found->op = HCCL_REDUCE_MAX;
    else if (op == MPI_MIN)
        found->op = HCCL_REDUCE_MIN;
    else if (op == MPI_PROD)
        found->op = HCCL_REDUCE_PROD;
    else
        return false;
    return entry->parts == 1;
}
