#include "job.h"

#include "random.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WATCHDOG_SECONDS = 120, TEXT_BYTES = 2048, LOG_LINES_SHOWN = 100 };

/* What the processes of the running job share with each other and with the test program. */
static struct board {
    job spec;
    uint64_t seed;
    pthread_barrier_t barrier;
    HcclRootInfo root_info;
    uint64_t values[MOST_RANKS];
    char doing[MOST_RANKS][TEXT_BYTES];
    atomic_bool failed;
    char failure[TEXT_BYTES];
} * board;

static _Thread_local int this_rank;

static int shrink_factor = 1;

/* Ranks no longer have the variable. */
__attribute__((constructor)) static void read_shrinkage(void)
{
    const char *text = getenv("TUTTI_TEST_SHRINK");

    if (text && strtol(text, NULL, 10) > 1)
        shrink_factor = (int)strtol(text, NULL, 10);
}

int shrinkage(void)
{
    return shrink_factor;
}

/* ---- Inside a rank ---- */

void doing(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(board->doing[this_rank], TEXT_BYTES, format, args);
    va_end(args);
}

void fail(const char *format, ...)
{
    if (atomic_exchange(&board->failed, true))
        for (;;)
            pause(); /* the first to fail ends the job once its report is whole */

    const int used = snprintf(board->failure, TEXT_BYTES, "rank %d: ", this_rank);
    va_list args;
    va_start(args, format);
    vsnprintf(board->failure + used, TEXT_BYTES - used, format, args);
    va_end(args);
    _exit(EXIT_FAILURE);
}

void expect_result(int got, int wanted, const char *word, const char *file, int line,
                   const char *call)
{
    const char *message = tutti_last_error();

    if (got != wanted)
        fail("%s:%d: %s gave %d, not %d; the last error is \"%s\"", file, line, call, got, wanted,
             message);
    if (!strcasestr(message, word))
        fail("%s:%d: after %s, \"%s\" is not in \"%s\"", file, line, call, word, message);
}

const char *find_logged(const char *text)
{
    static _Thread_local char found[TEXT_BYTES];
    char line[TEXT_BYTES];
    FILE *log = fopen("/proc/self/fd/2", "r"); /* anew, for a position of its own */

    expect(log);
    found[0] = '\0';
    while (fgets(line, sizeof line, log))
        if (strstr(line, text))
            memcpy(found, line, sizeof line);
    fclose(log);
    return found[0] ? found : NULL;
}

void meet(void)
{
    pthread_barrier_wait(&board->barrier);
}

void exchange(const rank *self, uint64_t mine, uint64_t all[MOST_RANKS])
{
    board->values[self->id] = mine;
    meet();
    memcpy(all, board->values, sizeof board->values);
    meet();
}

void expect_same_digest(const rank *self)
{
    uint64_t digests[MOST_RANKS];

    exchange(self, self->digest, digests);
    if (self->digest != digests[0])
        fail("a result that all ranks share has other bits than on rank 0");
}

HcclRootInfo share_root_info(const rank *self)
{
    if (self->id == 0)
        expect_success(HcclGetRootInfo(&board->root_info));
    meet();
    const HcclRootInfo info = board->root_info;
    meet();
    return info;
}

HcclComm join(const rank *self, const HcclCommConfig *config)
{
    const HcclRootInfo info = share_root_info(self);
    HcclComm comm = NULL;

    if (config)
        expect_success(HcclCommInitRootInfoConfig(self->size, &info, self->id, config, &comm));
    else
        expect_success(HcclCommInitRootInfo(self->size, &info, self->id, &comm));
    return comm;
}

/* Such a job's body must set a device before there can be a stream. */
static bool is_pedantic(const job *spec)
{
    return spec->setting.name && strcmp(spec->setting.name, "TUTTI_PEDANTIC") == 0;
}

static void *run_rank(void *id)
{
    const job *spec = &board->spec;

    this_rank = *(const int *)id;
    rank self = {.id = this_rank,
                 .size = spec->size,
                 .subject = spec->subject,
                 .common_dice = board->seed,
                 .own_dice = mix(board->seed, this_rank)};

    if (!is_pedantic(spec))
        expect_success(aclrtCreateStream(&self.stream));
    if (!spec->bare)
        self.comm = join(&self, NULL);
    spec->body(&self);
    if (!spec->bare) {
        expect_same_digest(&self);
        expect_success(HcclCommDestroy(self.comm));
    }
    if (self.stream)
        expect_success(aclrtDestroyStream(self.stream));
    return NULL;
}

static void run_threads(int count)
{
    pthread_t threads[MOST_RANKS];
    int ids[MOST_RANKS];

    for (int i = 0; i < count; i++) {
        ids[i] = i;
        expect(pthread_create(&threads[i], NULL, run_rank, &ids[i]) == 0);
    }
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void forget_settings(void)
{
    static const char *const prefixes[] = {
        "HCCL_", "TUTTI_", "RANK=", "WORLD_SIZE=", "LOCAL_RANK=", "MASTER_"};

    for (size_t i = 0; i < LENGTH(prefixes); i++) {
        char **entry = environ;
        while (*entry) {
            if (strncmp(*entry, prefixes[i], strlen(prefixes[i])) != 0) {
                entry++;
                continue;
            }
            char *name = strndup(*entry, strcspn(*entry, "="));
            expect(name && unsetenv(name) == 0);
            free(name);
            entry = environ;
        }
    }
}

/* `layout` has a character for each rank, and is repeated if it is too short. */
static void set_by_rank(const char *name, const char *layout, int id)
{
    if (*layout)
        setenv(name, (char[]){layout[(size_t)id % strlen(layout)], '\0'}, 1);
}

static void enter_host(const char *networks, const char *hosts, int id)
{
    char file[PATH_MAX];

    snprintf(file, sizeof file, "%s/%c", networks, hosts[(size_t)id % strlen(hosts)]);
    const int fd = open(file, O_RDONLY);
    expect(fd >= 0 && setns(fd, CLONE_NEWNET) == 0);
    close(fd);
}

typedef struct cluster {
    char transports[64], hosts[MOST_RANKS + 1], pods[MOST_RANKS + 1];
} cluster;

static cluster read_cluster(void)
{
    const char *text = getenv("TUTTI_TEST_CLUSTER");
    cluster c = {0};

    if (text)
        sscanf(text, "%63s %16s %16s", c.transports, c.hosts, c.pods);
    return c;
}

static void set_up_environment(int id)
{
    const cluster c = read_cluster();
    const char *networks = getenv("TUTTI_TEST_NETWORKS");
    const bool has_networks = networks != NULL;
    const char *mode_wanted = getenv("TUTTI_TEST_MODE");
    char mode[32];

    snprintf(mode, sizeof mode, "%s", mode_wanted ? mode_wanted : "");
    if (has_networks)
        enter_host(networks, c.hosts, id);
    forget_settings();
    setenv("HCCL_SOCKET_IFNAME", has_networks ? "=wire" : "=lo", 1);
    if (*mode)
        setenv("HCCL_OP_EXPANSION_MODE", mode, 1);
    setenv("TUTTI_TRANSPORTS", c.transports, 1);
    set_by_rank("TUTTI_HOST_ID", has_networks ? "" : c.hosts, id);
    set_by_rank("HCCL_LOGIC_SUPERPOD_ID", c.pods, id);
}

static _Noreturn void run_process(int id, FILE *out, FILE *log)
{
    const job *spec = &board->spec;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(WATCHDOG_SECONDS);
    dup2(fileno(out), STDOUT_FILENO);
    dup2(fileno(log), STDERR_FILENO);
    /* Fresh pages for every buffer would take most of the time. */
    mallopt(M_MMAP_THRESHOLD, 32 * MIB);
    mallopt(M_TRIM_THRESHOLD, 128 * MIB);
    set_up_environment(id);
    if (spec->setting.name)
        setenv(spec->setting.name, spec->setting.value, 1);

    if (spec->threads)
        run_threads(spec->size);
    else
        run_rank(&id);
    exit(EXIT_SUCCESS);
}

/* ---- In the test program ---- */

static _Noreturn void bail_out(const char *action)
{
    printf("Bail out! cannot %s: %m\n", action);
    exit(EXIT_FAILURE);
}

static uint64_t seed_for(const char *promise)
{
    static bool announced;
    const char *text = getenv("TUTTI_TEST_SEED");
    uint64_t seed = text ? strtoull(text, NULL, 0) : 1;

    if (!announced)
        tap_note("TUTTI_TEST_SEED=%" PRIu64, seed);
    announced = true;
    for (const char *c = promise; *c; c++)
        seed = mix(seed, (unsigned char)*c);
    return seed;
}

static void open_board(const job *spec, uint64_t seed)
{
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (board == MAP_FAILED)
        bail_out("map shared memory");
    board->spec = *spec;
    board->seed = seed;

    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&board->barrier, &shared, spec->size);
    pthread_barrierattr_destroy(&shared);
}

static FILE *open_capture(void)
{
    FILE *file = tmpfile();

    if (!file || fcntl(fileno(file), F_SETFL, O_APPEND) != 0)
        bail_out("make a temporary file");
    return file;
}

/* Keeps the first reason. */
TAP_PRINTF(1) static void condemn(const char *format, ...)
{
    if (atomic_exchange(&board->failed, true))
        return;

    va_list args;
    va_start(args, format);
    vsnprintf(board->failure, TEXT_BYTES, format, args);
    va_end(args);
}

static void condemn_process(int index, int status)
{
    if (WIFEXITED(status))
        condemn("process %d exited with status %d", index, WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGALRM)
        condemn("the job did not end in %d s", WATCHDOG_SECONDS);
    else
        condemn("process %d died: %s", index, strsignal(WTERMSIG(status)));
}

static bool is_failure(int status)
{
    const bool is_death =
        WIFEXITED(status) ? WEXITSTATUS(status) == EXPECTED_EXIT : WTERMSIG(status) == SIGKILL;

    return status != 0 && !(is_death && board->spec.has_deaths);
}

static void run_processes(int count, FILE *out, FILE *log)
{
    pid_t living[MOST_RANKS] = {0};

    for (int i = 0; i < count; i++) {
        living[i] = fork();
        if (living[i] < 0)
            bail_out("fork");
        if (living[i] == 0)
            run_process(i, out, log);
    }

    int status;
    for (pid_t ended; (ended = wait(&status)) > 0;) {
        for (int i = 0; i < count; i++) {
            if (living[i] == ended) {
                living[i] = 0;
                if (is_failure(status))
                    condemn_process(i, status);
            } else if (living[i] && is_failure(status)) {
                kill(living[i], SIGKILL);
            }
        }
    }
}

static bool has_line_with(FILE *file, const char *text)
{
    char line[TEXT_BYTES];

    if (fseek(file, 0, SEEK_SET) != 0)
        bail_out("read a temporary file");
    while (fgets(line, sizeof line, file))
        if (strstr(line, text))
            return true;
    return false;
}

static void explain_failure(FILE *log)
{
    char line[TEXT_BYTES];

    tap_note("%s", board->failure);
    for (int i = 0; i < board->spec.size; i++)
        if (board->doing[i][0])
            tap_note("rank %d was at: %s", i, board->doing[i]);
    if (fseek(log, 0, SEEK_SET) != 0)
        bail_out("read a temporary file");
    for (int i = 0; i < LOG_LINES_SHOWN && fgets(line, sizeof line, log); i++)
        tap_note("stderr: %.*s", (int)strcspn(line, "\n"), line);
}

static bool suits_cluster(const job *spec)
{
    const cluster c = read_cluster();
    const char *most_ranks = getenv("TUTTI_TEST_RANKS");
    const size_t on_first_host = strspn(c.hosts, (char[]){c.hosts[0], '\0'});

    if (most_ranks && spec->size > strtol(most_ranks, NULL, 10))
        return false;
    return !*c.hosts || (!spec->threads && (size_t)spec->size > on_first_host);
}

void test_job(job spec, const char *promise, ...)
{
    char text[TEXT_BYTES];
    va_list args;
    va_start(args, promise);
    vsnprintf(text, sizeof text, promise, args);
    va_end(args);

    if (!suits_cluster(&spec))
        return;
    const char *only = getenv("TUTTI_TEST_ONLY");
    if (only && !strstr(text, only)) {
        tap_skip(text, "TUTTI_TEST_ONLY");
        return;
    }

    FILE *out = open_capture(), *log = open_capture();
    open_board(&spec, seed_for(text));
    run_processes(spec.threads ? 1 : spec.size, out, log);
    if (has_line_with(out, ""))
        condemn("something was printed on stdout");
    if (spec.logged && !has_line_with(log, spec.logged))
        condemn("\"%s\" did not appear on stderr", spec.logged);
    if (!tap_ok(!board->failed, "%s", text))
        explain_failure(log);

    munmap(board, sizeof *board);
    fclose(log);
    fclose(out);
}

const char *kind_of_ranks(bool threads)
{
    return threads ? "threads" : "processes";
}
