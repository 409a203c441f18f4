#include "cli/spawn.h"

#include "cli/binding.h"

#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <unistd.h>

enum { DEFAULT_DEVICES = 8, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

static void set_text(const char *name, const char *text)
{
    if (setenv(name, text, 1) != 0)
        err(EXIT_FAILURE, "cannot set %s", name);
}

static void set_number(const char *name, int number)
{
    char text[16];
    snprintf(text, sizeof text, "%d", number);
    set_text(name, text);
}

static void set_job_id(void)
{
    uint64_t bits[2];
    char text[2 * sizeof bits + 1];

    if (getrandom(bits, sizeof bits, 0) != sizeof bits)
        err(EXIT_FAILURE, "cannot draw a job id");
    snprintf(text, sizeof text, "%016" PRIx64 "%016" PRIx64, bits[0], bits[1]);
    set_text("TUTTI_JOB_ID", text);
}

/* For programs that meet as PyTorch's do. Tutti itself needs only the job id. */
static int find_free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    const int fd = socket(AF_INET, SOCK_STREAM, 0);

    if (fd < 0 || bind(fd, (struct sockaddr *)&address, length) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &length) != 0)
        err(EXIT_FAILURE, "cannot find a free port on 127.0.0.1 for MASTER_PORT");
    close(fd);
    return ntohs(address.sin_port);
}

static void describe_job(int ranks)
{
    const char *devices = getenv("TUTTI_DEVICES");

    set_number("WORLD_SIZE", ranks);
    set_number("LOCAL_WORLD_SIZE", ranks);
    set_text("MASTER_ADDR", "127.0.0.1");
    set_number("MASTER_PORT", find_free_port());
    set_job_id();
    if (ranks > DEFAULT_DEVICES && !(devices && *devices))
        set_number("TUTTI_DEVICES", ranks);
}

static void describe_rehearsal(const cli_job *job)
{
    if (!job->table) {
        unsetenv("TUTTI_REHEARSAL");
        return;
    }
    set_text("TUTTI_REHEARSAL", job->table);
    set_text("RANK_TABLE_FILE", job->table);
    set_number("RANK_SIZE", job->ranks);
}

static bool detach_input(void)
{
    close(STDIN_FILENO);
    return open("/dev/null", O_RDONLY) == STDIN_FILENO;
}

/* Runs in the new child. It returns only on failure, with errno set. */
static void become_rank(const cli_job *job, int rank, const cli_binding *binding, pid_t keeper)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != keeper)
        _exit(EXIT_FAILURE);
    if (rank != 0 && !detach_input())
        return;
    if (binding)
        cli_binding_apply(binding, rank);
    set_number("RANK", rank);
    set_number("LOCAL_RANK", rank);
    if (job->table)
        set_number("RANK_ID", rank);
    sigprocmask(SIG_SETMASK, &job->original_mask, NULL);
    execvp(job->command[0], job->command);
}

/* Returns 0 once the program runs, or the errno that prevented it. */
static int spawn_rank(const cli_job *job, int rank, const cli_binding *binding, pid_t *pid)
{
    const pid_t keeper = getpid();
    int report[2]; /* a successful exec closes it unwritten */

    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    *pid = fork();
    int error = errno;
    if (*pid == 0) {
        become_rank(job, rank, binding, keeper);
        error = errno;
        _exit(write(report[1], &error, sizeof error) < 0 ? EXIT_FAILURE : EXIT_CANNOT_RUN);
    }
    close(report[1]);
    if (*pid > 0 && read(report[0], &error, sizeof error) != sizeof error)
        error = 0;
    close(report[0]);
    return error;
}

static int explain_failure(const char *program, int error)
{
    const bool is_only_here = error == ENOENT && !strchr(program, '/') && !access(program, X_OK);

    warnx("cannot start \"%s\": %s%s", program, strerror(error),
          is_only_here ? "; put ./ before a program in this folder" : "");
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int cli_spawn_ranks(const cli_job *job, pid_t *pids)
{
    cli_binding *binding = job->bind == CLI_BIND_CORES ? cli_binding_plan(job->ranks) : NULL;
    int error = 0;

    describe_job(job->ranks);
    describe_rehearsal(job);
    for (int rank = 0; rank < job->ranks && !error; rank++)
        error = spawn_rank(job, rank, binding, &pids[rank]);
    cli_binding_free(binding);
    return error ? explain_failure(job->command[0], error) : EXIT_SUCCESS;
}
