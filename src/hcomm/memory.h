/* memory.h - the memory that a program has registered with a communicator or an endpoint.
 *
 * A zeroed list is empty. Its owner's lock guards it.
 */
#ifndef TUTTI_HCOMM_MEMORY_H
#define TUTTI_HCOMM_MEMORY_H

#include "base/array.h"
#include "remote/regions.h"

#include <hccl/hccl_res.h>

/* A region as a peer is told of it. It has the same bytes on every host. */
typedef struct tutti_exhibit {
    tutti_region region;
    uint32_t magic;
    int32_t type; /* a CommMemType */
    char tag[HCCL_RES_TAG_MAX_LEN + 1];
} tutti_exhibit;

/* Checks a user's arguments. */
tutti_status tutti_exhibit_make(const char *tag, const CommMem *memory, tutti_exhibit *exhibit);

/* Checks bytes that are said to be one. */
tutti_status tutti_exhibit_read(const void *data, size_t bytes, tutti_exhibit *exhibit);

typedef struct tutti_registration {
    void *handle;           /* a number that is never used again */
    tutti_exhibit *exhibit; /* does not move */
} tutti_registration;

typedef TUTTI_ARRAY(tutti_registration) tutti_registrations;

tutti_status tutti_registrations_add(tutti_registrations *list, const tutti_exhibit *exhibit,
                                     void **handle);
tutti_status tutti_registrations_find(const tutti_registrations *list, const void *handle,
                                      tutti_exhibit **exhibit);
bool tutti_registrations_have_tag(const tutti_registrations *list, const char *tag);
void tutti_registrations_remove(tutti_registrations *list, const void *handle);
void tutti_registrations_free(tutti_registrations *list);

/* Marks a peer's address that the protocol would let the program dereference, but that is not
 * mapped. No memory of this process has the bit. */
#define TUTTI_UNMAPPED (UINT64_C(1) << 54)

/* Refuses such an address where one of this process is needed. */
tutti_status tutti_check_mapped(const char *name, const void *address);

#endif
