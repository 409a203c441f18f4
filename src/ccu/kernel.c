#include "ccu/kernel.h"

#include "base/settings.h"
#include "base/wait.h"
#include "remote/remote.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

tutti_status tutti_ccu_kernel_create(const char *name, tutti_ccu_kernel **result)
{
    tutti_ccu_kernel *kernel = calloc(1, sizeof *kernel);

    if (!kernel)
        return tutti_fail_memory("a CCU kernel");
    kernel->users = 1;
    kernel->die = TUTTI_CCU_ANY_DIE;
    snprintf(kernel->name, sizeof kernel->name, "%s", name && *name ? name : "CCU_KERNEL");
    *result = kernel;
    return TUTTI_OK;
}

/* Of n inputs, the lowest id that none has is n at most. */
static tutti_status count_arguments(tutti_ccu_kernel *kernel)
{
    const size_t count = kernel->program.inputs.count;
    bool *is_loaded = calloc(count + 1, sizeof *is_loaded);

    if (!is_loaded)
        return tutti_fail_memory("a CCU kernel");
    for (size_t i = 0; i < count; i++) {
        const uint32_t id = kernel->program.inputs.at[i].argument;

        kernel->arguments = TUTTI_MAX(kernel->arguments, id + 1);
        if (id < count)
            is_loaded[id] = true;
    }
    while (is_loaded[kernel->first_skipped])
        kernel->first_skipped++;
    free(is_loaded);
    return TUTTI_OK;
}

/* Failures name instructions by number, and this is where a user can look them up. */
static void log_listing(const tutti_ccu_kernel *kernel)
{
    char *text = tutti_ccu_program_in_words(&kernel->program);

    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line;)
        tutti_log(TUTTI_LOG_DEBUG, "%s: %s", kernel->name, line);
    free(text);
}

tutti_status tutti_ccu_kernel_prepare(tutti_ccu_kernel *kernel)
{
    const tutti_kernels *kernels;
    tutti_settings settings;

    tutti_status status = tutti_settings_read(&settings);
    if (status == TUTTI_OK)
        status = tutti_kernels_find(settings.isa, &kernels);
    if (status == TUTTI_OK)
        status = count_arguments(kernel);
    if (status != TUTTI_OK)
        return status;

    kernel->timeout = settings.exec_timeout;
    if (settings.log_level >= TUTTI_LOG_DEBUG)
        log_listing(kernel);
    status =
        tutti_ccu_machine_create(&kernel->program, kernel->channels.at, kernels, &kernel->machine);
    if (status == TUTTI_OK)
        tutti_ccu_check_addresses(kernel->machine);
    return status;
}

void tutti_ccu_kernel_release(tutti_ccu_kernel *kernel)
{
    if (--kernel->users > 0)
        return;
    tutti_ccu_machine_destroy(kernel->machine);
    tutti_ccu_program_free(&kernel->program);
    for (size_t i = 0; i < kernel->channels.count; i++)
        tutti_remote_release(kernel->channels.at[i]);
    for (size_t i = 0; i < kernel->shares.count; i++)
        tutti_ccu_cells_release(kernel->shares.at[i]);
    free((void *)kernel->channels.at);
    free((void *)kernel->shares.at);
    free(kernel);
}

void tutti_ccu_kernel_drop(tutti_ccu_kernel *kernel)
{
    tutti_take_lock(&kernel->lock);
    kernel->is_dropped = true;
    if (kernel->is_running)
        tutti_ccu_abandon(kernel->machine);
    tutti_unlock(&kernel->lock);
    tutti_wake();
    tutti_ccu_kernel_release(kernel);
}
