#include "cli/survey.h"

#include <ctype.h>
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void make_printable(char *text, size_t room)
{
    text[room - 1] = '\0';
    for (; *text; text++)
        *text = iscntrl((unsigned char)*text) ? '?' : *text;
}

/* The file reads "PID (PROGRAM) STATE ...", and the program's name may hold anything. */
static void describe_process(cli_rank *rank)
{
    char path[64], text[256] = "";

    snprintf(path, sizeof path, "/proc/%d/stat", rank->pid);
    const int fd = open(path, O_RDONLY);
    const bool is_read = read(fd, text, sizeof text - 3) > 0;
    const char *start = strchr(text, '('), *end = strrchr(text, ')');

    close(fd);
    if (!is_read || !start || !end)
        return;
    snprintf(rank->program, sizeof rank->program, "%.*s", (int)(end - start - 1), start + 1);
    make_printable(rank->program, sizeof rank->program);
    rank->is_stopped = tolower((unsigned char)end[2]) == 't';
}

static bool is_own_recorder(const char *link)
{
    static const char wanted[] = "/memfd:" TUTTI_RECORDER_NAME " (deleted)";
    char target[sizeof wanted + 1] = "";
    struct stat file;

    return readlink(link, target, sizeof target - 1) > 0 && strcmp(target, wanted) == 0 &&
           stat(link, &file) == 0 && file.st_uid == geteuid();
}

static void add_ranks(cli_survey *survey, const char *link)
{
    cli_rank rank = {.pid = (int)strtol(link + strlen("/proc/"), NULL, 10)};
    tutti_record *record = &rank.record;
    const int fd = open(link, O_RDONLY);

    describe_process(&rank);
    for (off_t at = 0; pread(fd, record, sizeof *record, at) == sizeof *record;
         at += getpagesize()) {
        make_printable(record->name, sizeof record->name);
        make_printable(record->failure.message, sizeof record->failure.message);
        if (record->mark == TUTTI_RECORD_MARK && !tutti_array_push(survey, rank))
            err(EXIT_FAILURE, "cannot list the ranks");
        if (record->mark && record->mark != TUTTI_RECORD_MARK)
            warnx("process %d runs another version of Tutti; use its tutti command", rank.pid);
    }
    close(fd);
}

static int in_order(const void *left, const void *right)
{
    const tutti_record *a = left, *b = right;

    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

cli_survey cli_survey_take(void)
{
    cli_survey survey = {0};
    glob_t links = {0};

    if (glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &links) != 0)
        errx(EXIT_FAILURE, "cannot list the open files of processes; see that /proc is mounted");
    for (size_t i = 0; i < links.gl_pathc; i++)
        if (is_own_recorder(links.gl_pathv[i]))
            add_ranks(&survey, links.gl_pathv[i]);
    globfree(&links);
    if (survey.count)
        qsort(survey.at, survey.count, sizeof *survey.at, in_order);
    return survey;
}
