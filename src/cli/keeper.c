#include "cli/keeper.h"

#include <dirent.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GRACE_SECONDS = 2, KILLED_BY_SIGNAL = 128 };

typedef struct keeper {
    const cli_job *job;
    pid_t pids[CLI_MAX_RANKS]; /* 0 for a rank that is not running */
    int running;
    bool ending;
    int status;
} keeper;

int cli_exit_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? KILLED_BY_SIGNAL + WTERMSIG(wait_status)
                                    : WEXITSTATUS(wait_status);
}

/* Fixes the job's status, sends the ranks a signal unless it is 0, and starts the grace period. */
static void end_job(keeper *k, int status, int signal_number)
{
    if (k->ending)
        return;
    k->ending = true;
    k->status = status;
    for (int rank = 0; rank < k->job->ranks; rank++)
        if (k->pids[rank])
            kill(k->pids[rank], signal_number);
    alarm(GRACE_SECONDS);
}

static void name_failure(int rank, pid_t pid, int status, const char *outcome)
{
    if (WIFSIGNALED(status))
        warnx("rank %d (pid %d) was killed by signal %d (%s); %s", rank, pid, WTERMSIG(status),
              strsignal(WTERMSIG(status)), outcome);
    else
        warnx("rank %d (pid %d) exited with status %d; %s", rank, pid, WEXITSTATUS(status),
              outcome);
}

static void note_exit(keeper *k, pid_t pid, int status)
{
    int rank = 0;
    while (rank < k->job->ranks && k->pids[rank] != pid)
        rank++;
    if (rank == k->job->ranks)
        return; /* an adopted orphan */

    k->pids[rank] = 0;
    k->running--;
    const bool goes_on = k->running && (status == 0 || k->job->keeps_going);
    if (status != 0 && !k->ending)
        name_failure(rank, pid, status, goes_on ? "the others go on" : "ending the job");
    if (!goes_on)
        end_job(k, cli_exit_status(status), SIGTERM);
}

/* Collects the children that have ended, and returns whether any are left. The one that raised
 * SIGCHLD comes first, because the others may have failed only on losing it. */
static bool reap(keeper *k, pid_t first)
{
    int status;
    pid_t pid;

    if (waitpid(first, &status, WNOHANG) > 0)
        note_exit(k, first, status);
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
        note_exit(k, pid, status);
    return pid == 0;
}

/* Returns when no child is left, or the grace period is over. */
static void watch(keeper *k, const sigset_t *signals)
{
    for (;;) {
        siginfo_t info;
        const int number = sigwaitinfo(signals, &info);

        if (number == SIGALRM)
            return;
        if (number == SIGCHLD) {
            if (getppid() != k->job->launcher)
                end_job(k, EXIT_FAILURE, SIGTERM);
            if (!reap(k, info.si_pid))
                return;
        } else if (number > 0) {
            const bool from_terminal = info.si_code == SI_KERNEL; /* so the ranks have it too */
            end_job(k, KILLED_BY_SIGNAL + number, from_terminal ? 0 : number);
        }
    }
}

/* Kills this process's children, and returns whether there were any. Theirs then become ours. */
static bool kill_children(void)
{
    DIR *processes = opendir("/proc");
    bool found = false;

    if (!processes)
        return false;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        siginfo_t info;
        const bool is_child = waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
        if (is_child && kill(pid, SIGKILL) == 0) {
            waitpid(pid, NULL, 0);
            found = true;
        }
    }
    closedir(processes);
    return found;
}

int cli_keep(const cli_job *job)
{
    keeper k = {.job = job};
    sigset_t signals = job->watched;

    sigaddset(&signals, SIGALRM);
    sigaddset(&signals, SIGPIPE);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGCHLD); /* the one signal that is always watched */
    if (getppid() != job->launcher)
        return EXIT_FAILURE;

    k.status = cli_spawn_ranks(job, k.pids);
    if (k.status == EXIT_SUCCESS) {
        k.running = job->ranks;
        watch(&k, &signals);
    }
    while (kill_children())
        continue;
    return k.status;
}
