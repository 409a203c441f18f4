/* A damaged plugin is skipped with a warning, and asking for it says what is wrong. */
#include "harness/executors.h"
#include "harness/trial.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct damage {
    const char *family, *file, *what;
    const void *contents;
    size_t bytes;
} damage;

static void use_the_others(rank *self)
{
    const damage *plugin = self->subject;

    expect_working(self);
    expect_failure(tutti_comm_set_algorithm(self->comm, plugin->family), HCCL_E_PARA, plugin->file);
    force(self, "ring");
    expect_working(self);
}

static bool write_file(const char *path, const void *contents, size_t bytes)
{
    FILE *file = fopen(path, "w");

    if (!file)
        return false;
    const bool written = fwrite(contents, 1, bytes, file) == bytes;
    return fclose(file) == 0 && written;
}

static void test_damage(const char *folder, const damage *plugin)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%s", folder, plugin->file);
    if (write_file(path, plugin->contents, plugin->bytes))
        test_job((job){use_the_others, 2, .subject = plugin,
                       .setting = {"TUTTI_PLUGIN_PATH", folder}, .logged = plugin->file},
                 "a plugin that is %s is skipped", plugin->what);
    else
        tap_ok(false, "%s can be written", path);
    unlink(path);
}

/* Returns its length, or 0. */
static size_t read_hollow_object(char *contents, size_t room)
{
    const char *build = getenv("top_builddir");
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/tests/hccl/.libs/hollow.so", build ? build : ".");
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    const size_t bytes = fread(contents, 1, room, file);
    fclose(file);
    return bytes < room ? bytes : 0;
}

int main(void)
{
    static const char text[] = "This is text where machine code should be, and more of it than an "
                               "ELF header is long.\n";
    static char object[MIB];
    const size_t object_bytes = read_hollow_object(object, sizeof object);
    char folder[] = "damaged-XXXXXX";

    if (object_bytes == 0 || !mkdtemp(folder)) {
        puts("Bail out! cannot read hollow.so, or make a folder here");
        return EXIT_FAILURE;
    }

    const damage plugins[] = {
        {"empty", "empty.so", "an empty file", text, 0},
        {"junk", "junk.so", "junk", text, sizeof text},
        {"cut", "cut.so", "cut off after its headers", object, KIB},
        {"hollow", "hollow.so", "without a descriptor", object, object_bytes},
    };
    for (size_t i = 0; i < LENGTH(plugins); i++)
        test_damage(folder, &plugins[i]);
    rmdir(folder);
    return tap_done();
}
