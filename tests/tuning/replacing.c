/* A table is replaced in one step, whatever becomes of its writer. */
#include "../tap.h"
#include "cli/replacement.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool holds(const char *path, const char *text)
{
    char content[32] = "";
    FILE *in = fopen(path, "r");
    if (!in)
        return false;

    const size_t bytes = fread(content, 1, sizeof content - 1, in);
    fclose(in);
    return bytes == strlen(text) && strcmp(content, text) == 0;
}

/* Returns how many there were. */
static int remove_files(const char *pattern)
{
    glob_t found = {0};
    int count = 0;

    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        count += remove(found.gl_pathv[i]) == 0;
    globfree(&found);
    return count;
}

static bool print_text(FILE *out, const void *text)
{
    return fputs(text, out) >= 0;
}

/* Writes "new", and takes the signal halfway. */
static bool print_in_halves(FILE *out, const void *signal_number)
{
    return fputs("ne", out) >= 0 && fflush(out) == 0 && holds("table", "old") &&
           raise(*(const int *)signal_number) == 0 && fputs("w", out) >= 0;
}

/* In a child whose files may have so many bytes. Returns its status, as a shell would give it. */
static int replace_old(int signal_number, rlim_t room)
{
    int status;

    if (!cli_replace("table", print_text, "old") || fflush(stdout) != 0)
        abort();
    const pid_t child = fork();
    if (child == 0) {
        if (!freopen("/dev/null", "w", stderr)) /* the limit would cut its message */
            abort();
        signal(SIGXFSZ, SIG_IGN);
        signal(SIGTERM, SIG_DFL);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, room});
        _exit(!cli_replace("table", print_in_halves, &signal_number));
    }
    if (waitpid(child, &status, 0) != child)
        abort();
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static void test_mishaps(void)
{
    tap_ok(replace_old(0, 3) == 0 && holds("table", "new"), "the old stays until the new is whole");
    tap_ok(replace_old(0, 2) == 1 && holds("table", "old"), "a lack of room leaves the old");
    tap_ok(replace_old(SIGTERM, 3) == 128 + SIGTERM && holds("table", "new"),
           "a signal waits for the new");
    tap_ok(cli_can_replace("table") && holds("table", "new"), "a trial changes nothing");
    tap_ok(cli_can_replace("other") && access("other", F_OK) != 0, "and makes nothing");
    tap_is(remove_files(".tutti-*"), 0, "none of these leaves a draft");
    tap_ok(replace_old(SIGKILL, 3) == 128 + SIGKILL && holds("table", "old"),
           "a writer that is killed leaves the old");
    remove_files(".tutti-*");
}

static bool is_link(const char *path)
{
    struct stat about;
    return lstat(path, &about) == 0 && S_ISLNK(about.st_mode);
}

static void test_targets(void)
{
    struct stat about;

    if (chmod("table", 0604) != 0 || symlink("table", "link") != 0 || mkdir("folder", 0700) != 0 ||
        symlink("folder/early", "first") != 0 || symlink("../unborn", "folder/early") != 0 ||
        symlink("loop", "loop") != 0 || mkfifo("pipe", 0600) != 0)
        abort();
    tap_ok(cli_replace("link", print_text, "linked") && is_link("link") && holds("table", "linked"),
           "a link is followed");
    tap_ok(stat("table", &about) == 0 && (about.st_mode & ACCESSPERMS) == 0604,
           "the permissions are kept");
    tap_ok(cli_replace("first", print_text, "born") && is_link("first") &&
               is_link("folder/early") && holds("unborn", "born"),
           "links are followed to a file that does not exist yet");
    tap_ok(!cli_can_replace("loop") && !cli_can_replace("pipe") && !cli_can_replace("folder") &&
               !cli_can_replace(""),
           "what is no file is refused");
}

int main(void)
{
    char folder[] = "/tmp/tutti-replacing-XXXXXX";

    if (!mkdtemp(folder) || chdir(folder) != 0)
        abort();
    test_mishaps();
    test_targets();
    remove_files("folder/*");
    remove_files("*");
    rmdir(folder);
    return tap_done();
}
