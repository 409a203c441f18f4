/* A communicator's engine contexts and workspaces. */
#include "api/hccl_check.h"
#include "hcomm/contexts.h"

#include <inttypes.h>

/* A workspace is a context of no engine. */
#define WORKSPACE COMM_ENGINE_RESERVED

static tutti_status check_and_lock(HcclComm handle, const char *tag, tutti_comm **comm)
{
    if (tag && strnlen(tag, HCCL_RES_TAG_MAX_LEN + 1) > HCCL_RES_TAG_MAX_LEN)
        return tutti_fail(HCCL_E_PARA, "the tag \"%.40s...\" is too long; give it up to %u bytes",
                          tag, HCCL_RES_TAG_MAX_LEN);
    return tutti_comm_lock(handle, comm);
}

static tutti_status lock_for(HcclComm handle, tutti_context_key key, tutti_comm **comm)
{
    if ((unsigned)key.engine > COMM_ENGINE_CCU)
        return tutti_fail(HCCL_E_PARA, "there is no engine %d; pass a COMM_ENGINE_ value",
                          (int)key.engine);
    return check_and_lock(handle, key.tag, comm);
}

static tutti_status unlock(tutti_comm *comm, tutti_status status)
{
    tutti_comm_unlock(comm);
    return status;
}

static const char *words_for(const char *tag)
{
    return tag ? tag : "(NULL)";
}

static void report_absence(tutti_context_key key)
{
    tutti_report_quietly("engine %d has no context \"%s\"; make it with HcclEngineCtxCreate",
                         (int)key.engine, words_for(key.tag));
}

static tutti_status fail_absent(tutti_context_key key)
{
    report_absence(key);
    return tutti_fail(HCCL_E_PARA, "%s", tutti_error_message());
}

static tutti_status create(tutti_comm *comm, tutti_context_key key, uint64_t bytes, void **memory)
{
    if (!bytes)
        return tutti_fail(HCCL_E_PARA, "the size is 0; ask for 1 byte at least");
    return tutti_context_create(&comm->resources, key, comm->device, bytes, memory);
}

HcclResult HcclEngineCtxCreate(HcclComm comm, const char *ctxTag, CommEngine engine, uint64_t size,
                               void **ctx)
{
    const tutti_context_key key = {ctxTag, engine};
    tutti_context found;
    tutti_comm *c;
    const tutti_status status = ctx ? lock_for(comm, key, &c) : tutti_fail_null("ctx");
    if (status != TUTTI_OK)
        return status;

    if (!tutti_context_find(&c->resources, key, &found))
        return unlock(c, create(c, key, size, ctx));
    return unlock(c, tutti_fail(HCCL_E_PARA,
                                "engine %d has a context \"%s\" already; use HcclEngineCtxGet",
                                (int)engine, words_for(ctxTag)));
}

HcclResult HcclEngineCtxGet(HcclComm comm, const char *ctxTag, CommEngine engine, void **ctx,
                            uint64_t *size)
{
    const tutti_context_key key = {ctxTag, engine};
    tutti_context found;
    tutti_comm *c;
    const tutti_status status =
        ctx && size ? lock_for(comm, key, &c) : tutti_fail_null(ctx ? "size" : "ctx");
    if (status != TUTTI_OK)
        return status;

    if (!tutti_context_find(&c->resources, key, &found)) {
        report_absence(key);
        return unlock(c, HCCL_E_NOT_FOUND);
    }
    *ctx = found.memory;
    *size = found.bytes;
    return unlock(c, TUTTI_OK);
}

static tutti_status copy_into(const tutti_context *context, uint64_t offset, const void *source,
                              uint64_t bytes)
{
    if (!bytes || offset > context->bytes || bytes > context->bytes - offset)
        return tutti_fail(HCCL_E_PARA,
                          "cannot copy %" PRIu64 " bytes to offset %" PRIu64
                          " of a context of %" PRIu64 "; copy 1 or more, and stay within it",
                          bytes, offset, context->bytes);
    memmove((char *)context->memory + offset, source, bytes);
    return TUTTI_OK;
}

HcclResult HcclEngineCtxCopy(HcclComm comm, CommEngine engine, const char *ctxTag,
                             const void *srcCtx, uint64_t size, uint64_t dstCtxOffset)
{
    const tutti_context_key key = {ctxTag, engine};
    tutti_context found;
    tutti_comm *c;
    const tutti_status status = srcCtx ? lock_for(comm, key, &c) : tutti_fail_null("srcCtx");
    if (status != TUTTI_OK)
        return status;

    return unlock(c, tutti_context_find(&c->resources, key, &found)
                         ? copy_into(&found, dstCtxOffset, srcCtx, size)
                         : fail_absent(key));
}

HcclResult HcclEngineCtxDestroy(HcclComm comm, const char *ctxTag, CommEngine engine)
{
    const tutti_context_key key = {ctxTag, engine};
    tutti_comm *c;
    const tutti_status status = lock_for(comm, key, &c);
    if (status != TUTTI_OK)
        return status;

    return unlock(c, tutti_context_destroy(&c->resources, key) ? TUTTI_OK : fail_absent(key));
}

HcclResult HcclDevMemAcquire(HcclComm comm, const char *memTag, uint64_t *size, void **addr,
                             bool *newCreated)
{
    const tutti_context_key key = {memTag, WORKSPACE};
    tutti_context found;
    tutti_comm *c;
    tutti_status status =
        size && addr ? check_and_lock(comm, memTag, &c) : tutti_fail_null(size ? "addr" : "size");
    if (status != TUTTI_OK)
        return status;

    const bool exists = tutti_context_find(&c->resources, key, &found);
    if (!exists)
        status = create(c, key, *size, addr);
    else if (found.bytes == *size)
        *addr = found.memory;
    else
        status = tutti_fail(HCCL_E_PARA,
                            "the workspace \"%s\" has %" PRIu64 " bytes, not %" PRIu64
                            "; pass that size, or another tag",
                            words_for(memTag), found.bytes, *size);
    if (status == TUTTI_OK && newCreated)
        *newCreated = !exists;
    return unlock(c, status);
}
