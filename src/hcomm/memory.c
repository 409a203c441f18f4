#include "hcomm/memory.h"

#include "remote/remote.h"

#include <inttypes.h>
#include <stdlib.h>

enum { EXHIBIT_MAGIC = 0x746d656d };

tutti_status tutti_exhibit_make(const char *tag, const CommMem *memory, tutti_exhibit *exhibit)
{
    const size_t tag_bytes = strnlen(tag, sizeof exhibit->tag);

    if (!memory->addr)
        return tutti_fail(HCCL_E_PTR, "mem->addr is NULL; pass the start of the memory");
    if (tag_bytes == sizeof exhibit->tag)
        return tutti_fail(HCCL_E_PARA, "the tag \"%.40s...\" is too long; give it up to %u bytes",
                          tag, HCCL_RES_TAG_MAX_LEN);
    if (memory->type != COMM_MEM_TYPE_DEVICE && memory->type != COMM_MEM_TYPE_HOST)
        return tutti_fail(HCCL_E_PARA, "mem->type is %d; pass COMM_MEM_TYPE_DEVICE or _HOST",
                          (int)memory->type);
    if (!memory->size || !tutti_process_has((uintptr_t)memory->addr, memory->size))
        return tutti_fail(HCCL_E_PARA,
                          "cannot register %" PRIu64 " bytes at %p; pass 1 or more, all of which "
                          "are allocated",
                          memory->size, memory->addr);

    *exhibit =
        (tutti_exhibit){{(uintptr_t)memory->addr, memory->size}, EXHIBIT_MAGIC, memory->type, ""};
    memcpy(exhibit->tag, tag, tag_bytes);
    return TUTTI_OK;
}

tutti_status tutti_exhibit_read(const void *data, size_t bytes, tutti_exhibit *exhibit)
{
    if (bytes == sizeof *exhibit)
        memcpy(exhibit, data, bytes);
    if (bytes == sizeof *exhibit && exhibit->magic == EXHIBIT_MAGIC &&
        !exhibit->tag[HCCL_RES_TAG_MAX_LEN])
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA,
                      "these %zu bytes describe no memory; pass all that HcommMemExport gave",
                      bytes);
}

tutti_status tutti_check_mapped(const char *name, const void *address)
{
    if (!((uintptr_t)address & TUTTI_UNMAPPED))
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA,
                      "%s is memory of a peer that this process cannot map; reach it as dst of "
                      "HcommWriteOnThread or src of HcommReadOnThread",
                      name);
}

tutti_status tutti_registrations_add(tutti_registrations *list, const tutti_exhibit *exhibit,
                                     void **handle)
{
    static _Atomic uintptr_t serial;
    tutti_exhibit *copy = tutti_array_reserve(list, list->count + 1) ? malloc(sizeof *copy) : NULL;
    if (!copy)
        return tutti_fail_memory("one more registration");

    *copy = *exhibit;
    *handle = (void *)++serial;
    list->at[list->count++] = (tutti_registration){*handle, copy};
    return TUTTI_OK;
}

static size_t place_of(const tutti_registrations *list, const void *handle)
{
    size_t i = 0;

    while (i < list->count && list->at[i].handle != handle)
        i++;
    return i;
}

tutti_status tutti_registrations_find(const tutti_registrations *list, const void *handle,
                                      tutti_exhibit **exhibit)
{
    const size_t i = place_of(list, handle);

    if (i == list->count)
        return tutti_fail(handle ? HCCL_E_PARA : HCCL_E_PTR,
                          "the memory handle %p is not registered here; pass one that this "
                          "communicator or endpoint has given",
                          handle);
    *exhibit = list->at[i].exhibit;
    return TUTTI_OK;
}

bool tutti_registrations_have_tag(const tutti_registrations *list, const char *tag)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->at[i].exhibit->tag, tag) == 0)
            return true;
    return false;
}

void tutti_registrations_remove(tutti_registrations *list, const void *handle)
{
    const size_t i = place_of(list, handle);

    if (i == list->count)
        return;
    free(list->at[i].exhibit);
    list->at[i] = list->at[--list->count];
}

void tutti_registrations_free(tutti_registrations *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->at[i].exhibit);
    free(list->at);
    *list = (tutti_registrations){0};
}
