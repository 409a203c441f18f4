/* acl_graph.c - the entry points that take a captured graph. */
#include "api/acl_check.h"
#include "stream/dag.h"
#include "stream/replay.h"

static aclError refuse(aclmdlRI handle)
{
    if (!handle)
        return tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                              "the graph is NULL; pass one from aclmdlRICaptureEnd");
    return tutti_acl_fail_handle("graph", handle);
}

static aclError hold(aclmdlRI handle, tutti_dag **dag)
{
    *dag = tutti_dag_hold(handle);
    return *dag ? ACL_SUCCESS : refuse(handle);
}

static aclError release(tutti_dag *dag, aclError error)
{
    tutti_dag_release(dag);
    return error;
}

static aclError hold_complete(aclmdlRI handle, tutti_dag **dag)
{
    const aclError error = hold(handle, dag);

    if (error || (*dag)->is_complete)
        return error;
    return release(*dag, tutti_acl_fail(ACL_ERROR_RT_MODEL_CAPTURED,
                                        "the graph is still being captured; call "
                                        "aclmdlRICaptureEnd first"));
}

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream)
{
    tutti_stream *found;
    tutti_dag *dag;
    aclError error = tutti_acl_find_stream(stream, &found);
    if (!error)
        error = hold_complete(modelRI, &dag);
    return error ? error : release(dag, tutti_acl_result(tutti_dag_replay(modelRI, found)));
}

static aclError execute(tutti_dag *dag, aclmdlRI handle, tutti_time deadline)
{
    tutti_stream *stream;
    tutti_status status = tutti_dag_own_stream(dag, &stream);
    if (status == TUTTI_OK)
        status = tutti_dag_replay(handle, stream);
    if (status != TUTTI_OK)
        return tutti_acl_result(status);

    const aclError error = tutti_acl_synchronize(stream, deadline);
    if (error == ACL_ERROR_RT_STREAM_SYNC_TIMEOUT)
        return tutti_acl_fail_quietly(error, "the replay is still running; wait for it with "
                                             "aclrtSynchronizeDevice");
    return error;
}

aclError aclmdlRIExecute(aclmdlRI modelRI, int32_t timeout)
{
    tutti_time deadline;
    tutti_dag *dag;
    aclError error = tutti_acl_deadline(timeout, &deadline);
    if (!error)
        error = tutti_acl_check_waiter();
    if (!error)
        error = hold_complete(modelRI, &dag);
    return error ? error : release(dag, execute(dag, modelRI, deadline));
}

aclError aclmdlRIDestroy(aclmdlRI modelRI)
{
    tutti_dag *dag;
    aclError error = tutti_acl_check_waiter();
    if (!error)
        error = hold_complete(modelRI, &dag);
    return error ? error : release(dag, tutti_dag_destroy(modelRI) ? ACL_SUCCESS : refuse(modelRI));
}

aclError aclmdlRIDestroyRegisterCallback(aclmdlRI modelRI, aclrtCallback func, void *userData)
{
    if (!func)
        return tutti_acl_fail_null("func");
    tutti_dag *dag;
    const aclError error = hold(modelRI, &dag);
    if (error)
        return error;
    const tutti_status status = tutti_dag_add_farewell(dag, (tutti_farewell){func, userData});
    return release(dag, tutti_acl_result(status));
}

aclError aclmdlRISetName(aclmdlRI modelRI, const char *name)
{
    if (!name)
        return tutti_acl_fail_null("name");
    tutti_dag *dag;
    const aclError error = hold(modelRI, &dag);
    return error ? error : release(dag, tutti_acl_result(tutti_dag_set_name(dag, name)));
}

aclError aclmdlRIGetName(aclmdlRI modelRI, uint32_t maxLen, char *name)
{
    if (!name)
        return tutti_acl_fail_null("name");
    tutti_dag *dag;
    aclError error = hold(modelRI, &dag);
    if (error)
        return error;

    const size_t needed = tutti_dag_get_name(dag, name, maxLen);
    if (needed > maxLen)
        error = tutti_acl_fail(ACL_ERROR_INVALID_PARAM,
                               "maxLen is %u, but the name needs %zu bytes; pass more room", maxLen,
                               needed);
    return release(dag, error);
}

/* Sets errno if it fails. */
static bool print(const tutti_dag *dag, const char *path)
{
    FILE *out = fopen(path, "we");
    if (!out)
        return false;

    const bool is_written = tutti_dag_print(dag, out);
    return fclose(out) == 0 && is_written;
}

aclError aclmdlRIDebugJsonPrint(aclmdlRI modelRI, const char *path, uint32_t flags)
{
    (void)flags;
    if (!path)
        return tutti_acl_fail_null("path");
    tutti_dag *dag;
    aclError error = hold_complete(modelRI, &dag);
    if (error)
        return error;

    if (!print(dag, path))
        error =
            tutti_acl_fail(ACL_ERROR_INVALID_FILE,
                           "cannot write \"%.500s\": %m; name a file that can be written", path);
    return release(dag, error);
}
