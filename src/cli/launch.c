#include "cli/launch.h"

#include "cli/keeper.h"

#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

const char *const cli_bind_names[] = {"cores", "none", NULL};

/* SIGCHLD and the requests to stop, except those that we were told to ignore, as by nohup. */
static void choose_signals(sigset_t *watched)
{
    static const int requests[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    sigemptyset(watched);
    sigaddset(watched, SIGCHLD);
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        struct sigaction action;
        if (sigaction(requests[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(watched, requests[i]);
    }
}

/* Passes signals on until the keeper ends. The latest is stored in `received`. */
static int await_keeper(pid_t keeper, const sigset_t *watched, int *received)
{
    int status = 0;

    while (waitpid(keeper, &status, WNOHANG) == 0) {
        const int number = sigwaitinfo(watched, NULL);
        if (number > 0 && number != SIGCHLD) {
            *received = number;
            kill(keeper, number);
        }
    }
    if (WIFSIGNALED(status))
        warnx("the job's keeper (pid %d) was killed, and the ranks with it", keeper);
    return cli_exit_status(status);
}

int cli_launch_job(cli_job job)
{
    int received = 0;

    job.launcher = getpid();
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the ranks' statuses would be lost */
    choose_signals(&job.watched);
    sigprocmask(SIG_BLOCK, &job.watched, &job.original_mask);

    const pid_t keeper = fork();
    if (keeper < 0)
        err(EXIT_FAILURE, "cannot start the job");
    if (keeper == 0)
        _exit(cli_keep(&job));

    const int status = await_keeper(keeper, &job.watched, &received);
    sigprocmask(SIG_SETMASK, &job.original_mask, NULL);
    if (received)
        raise(received); /* a shell stops its script only if we die of the signal */
    return status;
}

int cli_launch_self(int ranks, cli_bind bind, int count, char **arguments)
{
    char program[PATH_MAX];
    char **command = calloc(count + 2, sizeof *command);

    if (!command || !realpath("/proc/self/exe", program))
        err(EXIT_FAILURE, "cannot start this program again through /proc/self/exe");
    command[0] = program;
    memcpy(command + 1, arguments, count * sizeof *command);

    const int status = cli_launch_job((cli_job){.ranks = ranks, .bind = bind, .command = command});
    free(command);
    return status;
}

static bool is_set(const char *name)
{
    const char *value = getenv(name);
    return value && *value;
}

bool cli_is_rank(void)
{
    return is_set("PMIX_RANK") ||
           (is_set("RANK") && is_set("MASTER_ADDR") && is_set("MASTER_PORT"));
}
