#include "engine/trace.h"

#include "base/array.h"

#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_PENDING = 4096 };
#define LONGEST_PENDING (500 * TUTTI_MILLISECOND)

static const char head[] = "{\"displayTimeUnit\": \"ns\", \"traceEvents\": [", tail[] = "\n]}\n";

/* A rank is shown as a process. Its threads are these, on each of which no calls overlap. */
typedef struct track {
    uint64_t comm_id;
    int64_t job_rank, partner; /* the latter is -1 for collectives */
} track;

typedef struct trace {
    bool is_open;
    int fd;
    off_t end; /* where the tail begins */
    TUTTI_ARRAY(track) tracks;
} trace;

atomic_uint tutti_tracers_on;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all that follows */
static trace traces[TUTTI_TRACERS];
static TUTTI_ARRAY(tutti_traced_call) pending;

/* ---- Events ---- */

/* Takes the event over. */
static void write_event(FILE *out, const trace *t, json_t *event)
{
    const bool is_first = t->end == sizeof head - 1 && ftell(out) == 0;

    if (event) {
        fputs(is_first ? "\n" : ",\n", out);
        json_dumpf(event, out, JSON_COMPACT);
    }
    json_decref(event);
}

static json_t *naming(const char *kind, const track *k, size_t number, json_t *name)
{
    return json_pack("{s:s, s:s, s:I, s:I, s:{s:o}}", "ph", "M", "name", kind, "pid",
                     (json_int_t)k->job_rank, "tid", (json_int_t)number, "args", "name", name);
}

/* A name that is not UTF-8 cannot stand in JSON, and gives way to the communicator's id. */
static json_t *name_of_track(const tutti_traced_call *call)
{
    const tutti_signature *s = &call->signature;
    json_t *name = call->executor ? json_string(call->comm)
                                  : json_sprintf("%s: %s %" PRIu32, call->comm,
                                                 s->reduction ? "to" : "from", s->root);

    return name ? name : json_sprintf("%016" PRIx64, call->comm_id);
}

/* Numbered from 1, and named on first use. */
static size_t find_track(FILE *out, trace *t, const tutti_traced_call *call)
{
    const tutti_signature *s = &call->signature;
    const track k = {call->comm_id, call->job_rank,
                     call->executor ? -1 : 2 * (int64_t)s->root + s->reduction};

    for (size_t i = t->tracks.count; i > 0; i--)
        if (memcmp(&t->tracks.at[i - 1], &k, sizeof k) == 0)
            return i;
    if (!tutti_array_push(&t->tracks, k))
        return 0;
    const size_t number = t->tracks.count;
    write_event(out, t,
                naming("process_name", &k, number, json_sprintf("rank %d", call->job_rank)));
    write_event(out, t, naming("thread_name", &k, number, name_of_track(call)));
    return number;
}

static json_t *event_of(const tutti_traced_call *call, size_t track_number, tutti_time epoch)
{
    const tutti_signature *s = &call->signature;
    const char *transfer = s->reduction ? "Send" : "Recv";

    return json_pack("{s:s, s:s, s:i, s:I, s:f, s:f, s:{s:I, s:s, s:s*, s:i}}", "ph", "X", "name",
                     call->executor ? tutti_signature_operator(s) : transfer, "pid", call->job_rank,
                     "tid", (json_int_t)track_number, "ts", (double)(call->start + epoch) / 1e3,
                     "dur", (double)(call->end - call->start) / 1e3, "args", "number",
                     (json_int_t)s->sequence, "call", tutti_signature_in_words(s).text, "executor",
                     call->executor, "result", (int)call->status);
}

/* ---- Files ---- */

/* Times count from midnight, UTC, so that hosts agree and a double still holds nanoseconds. */
static tutti_time find_epoch(void)
{
    static const tutti_time day = 86400 * TUTTI_SECOND;
    static tutti_time epoch;

    if (!epoch)
        epoch = tutti_clock_read(CLOCK_REALTIME) % day - tutti_now();
    return epoch;
}

static bool append_pending(trace *t)
{
    char *text = NULL;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return false;

    for (const tutti_traced_call *c = pending.at; c < pending.at + pending.count; c++)
        write_event(out, t, event_of(c, find_track(out, t, c), find_epoch()));
    fputs(tail, out);
    const bool is_written =
        fclose(out) == 0 && pwrite(t->fd, text, bytes, t->end) == (ssize_t)bytes;
    if (is_written)
        t->end += (off_t)(bytes - strlen(tail));
    free(text);
    return is_written;
}

/* Leaves the file as it was after the last flush. */
static bool end_file(const trace *t)
{
    return ftruncate(t->fd, t->end) == 0 && pwrite(t->fd, tail, strlen(tail), t->end) > 0;
}

static void flush(void)
{
    for (unsigned i = 0; pending.count && i < TUTTI_TRACERS; i++) {
        if (!(tutti_tracers_on >> i & 1) || append_pending(&traces[i]))
            continue;
        tutti_tracers_on &= ~(1U << i);
        tutti_log(TUTTI_LOG_WARN,
                  "the trace ends here%s, as its disk is full or has failed; free some space",
                  end_file(&traces[i]) ? "" : ", unfinished");
    }
    pending.count = 0;
}

void tutti_trace_flush(void)
{
    if (!tutti_tracers_on)
        return;
    pthread_mutex_lock(&lock);
    flush();
    pthread_mutex_unlock(&lock);
}

void tutti_trace_add(const tutti_traced_call *call)
{
    pthread_mutex_lock(&lock);
    if (tutti_tracers_on && tutti_array_push(&pending, *call) &&
        (pending.count == MOST_PENDING || call->status != TUTTI_OK ||
         call->end - pending.at->end > LONGEST_PENDING))
        flush();
    pthread_mutex_unlock(&lock);
}

static void forget(trace *t)
{
    if (t->is_open)
        close(t->fd);
    free(t->tracks.at);
    *t = (trace){0};
}

static void forget_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    tutti_tracers_on = 0;
    pending.count = 0;
    for (int i = 0; i < TUTTI_TRACERS; i++)
        forget(&traces[i]);
}

/* A signal handler may exit while its own thread holds the lock. */
static void flush_at_exit(void)
{
    const struct timespec limit = tutti_timespec(tutti_clock_read(CLOCK_REALTIME) + TUTTI_SECOND);

    if (pthread_mutex_timedlock(&lock, &limit) != 0)
        return;
    flush();
    pthread_mutex_unlock(&lock);
}

static void watch_process(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
    atexit(flush_at_exit);
}

static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777); /* a failure shows when the file is made */
        *slash = '/';
    }
}

/* Never an existing file: process ids recur, in containers above all. */
static int create_file(const char *folder)
{
    char host[HOST_NAME_MAX + 1] = "", *path;

    gethostname(host, sizeof host - 1);
    if (asprintf(&path, "%s/tutti-%s-%d-XXXXXX.json", folder, host, getpid()) < 0)
        return -1;
    make_folders(path);
    const int fd = mkostemps(path, strlen(".json"), O_CLOEXEC);
    free(path);
    return fd;
}

static tutti_status open_trace(trace *t, const char *folder)
{
    *t = (trace){.fd = create_file(folder), .end = sizeof head - 1};
    t->is_open = t->fd >= 0;
    if (t->is_open && write(t->fd, head, (size_t)t->end) == t->end && end_file(t))
        return TUTTI_OK;

    tutti_report("cannot write a trace into \"%.500s\": %m; name a folder that you may write to",
                 folder);
    forget(t);
    return HCCL_E_OPEN_FILE_FAILURE;
}

tutti_status tutti_trace_open(tutti_tracer tracer, const char *folder)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, watch_process);
    pthread_mutex_lock(&lock);
    const tutti_status status =
        traces[tracer].is_open ? TUTTI_OK : open_trace(&traces[tracer], folder);
    pthread_mutex_unlock(&lock);
    return status;
}

void tutti_trace_switch(tutti_tracer tracer, bool is_on)
{
    pthread_mutex_lock(&lock);
    flush();
    if (is_on && traces[tracer].is_open)
        tutti_tracers_on |= 1U << tracer;
    else
        tutti_tracers_on &= ~(1U << tracer);
    pthread_mutex_unlock(&lock);
}

void tutti_trace_close(tutti_tracer tracer)
{
    tutti_trace_switch(tracer, false);
    pthread_mutex_lock(&lock);
    forget(&traces[tracer]);
    pthread_mutex_unlock(&lock);
}
