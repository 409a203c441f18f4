/* support.h - what the jobs of this folder share. They are bare, as each rank has its own settings.
 */
#ifndef VERBS_SUPPORT_H
#define VERBS_SUPPORT_H

#include "../hccl/harness/trial.h"

#include <stdio.h>
#include <stdlib.h>

static inline void set(const char *name, const char *value)
{
    expect(setenv(name, value, 1) == 0);
}

static inline void take_own_host(const rank *self)
{
    set("TUTTI_HOST_ID", (char[]){(char)('a' + self->id), '\0'});
}

static inline void part(rank *self)
{
    expect_success(HcclCommDestroy(self->comm));
    meet();
}

/* Of what all ranks have put on stderr. */
static inline int count_logged(const char *text)
{
    char line[2048];
    int count = 0;
    FILE *log = fopen("/proc/self/fd/2", "r");

    expect(log);
    while (fgets(line, sizeof line, log))
        count += strstr(line, text) != NULL;
    fclose(log);
    return count;
}

static inline void expect_no_communicator(const rank *self, HcclResult code, const char *word)
{
    const HcclRootInfo info = share_root_info(self);
    HcclComm comm = NULL;

    expect_failure(HcclCommInitRootInfo(self->size, &info, self->id, &comm), code, word);
}

#endif
