/* numbers.h - the data types, from the definitions of their formats and not from the library. */
#ifndef HARNESS_NUMBERS_H
#define HARNESS_NUMBERS_H

#include <hccl/hccl_types.h>

typedef enum number_kind { SIGNED, UNSIGNED, FLOATING, OPAQUE /* only moves */ } number_kind;

typedef struct data_type {
    const char *name;
    HcclDataType id;
    number_kind kind;
    size_t bytes;
    int exponent_bits, fraction_bits;
    bool lacks_infinity; /* the top exponent holds numbers too, and all ones is NaN */
} data_type;

enum { TYPE_COUNT = 17, MOST_ELEMENT_BYTES = 16 };
extern const data_type data_types[TYPE_COUNT];

const data_type *type_of(HcclDataType id);

/* For FLOATING types. Encoding rounds to nearest, ties to even. */
long double decode_float(const data_type *type, uint64_t bits);
uint64_t encode_float(const data_type *type, long double value);

/* Elements of up to 8 bytes, at any address. Storing drops the bits that do not fit. */
uint64_t load_bits(const data_type *type, const void *element);
void store_bits(const data_type *type, void *element, uint64_t bits);

#endif
