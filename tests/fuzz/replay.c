/* Runs a fuzz target on each file of its corpus, which includes all that fuzzing has found. */
#include "../tap.h"
#include "target.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The buffer has the input's very size, so that a sanitizer sees a read past its end. */
static void feed(const char *path)
{
    FILE *file = fopen(path, "rb");
    struct stat about;

    require(file && stat(path, &about) == 0, "the input can be opened");
    const size_t bytes = (size_t)about.st_size;
    uint8_t *data = malloc(bytes);
    require(data && fread(data, 1, bytes, file) == bytes, "the input can be read");
    fclose(file);
    LLVMFuzzerTestOneInput(data, bytes);
    free(data);
}

static bool survives(const char *path)
{
    int status;

    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        feed(path);
        exit(EXIT_SUCCESS);
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(void)
{
    const char *top = getenv("top_srcdir");
    char pattern[PATH_MAX];
    glob_t inputs = {0};

    snprintf(pattern, sizeof pattern, "tests/fuzz/%s_corpus/*", program_invocation_short_name);
    tap_ok((!top || chdir(top) == 0) && glob(pattern, 0, NULL, &inputs) == 0, "there are inputs");
    for (size_t i = 0; i < inputs.gl_pathc; i++)
        tap_ok(survives(inputs.gl_pathv[i]), "%s does no harm", basename(inputs.gl_pathv[i]));
    globfree(&inputs);
    return tap_done();
}
