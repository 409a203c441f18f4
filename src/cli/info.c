/* info.c - tutti info: what is installed, and how it is set. */
#include "base/module.h"
#include "channel/transports.h"
#include "cli/args.h"
#include "cli/cli.h"
#include "cli/failure.h"
#include "kernel/kernel.h"
#include "select/offload.h"
#include "select/registry.h"
#include "select/tuning_plugins.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: tutti info [--executors | --families | --cann-home]\n"
    "Lists every executor with its plugin, the transports, tuners, kernels and settings.\n\n"
    "  --executors   print only the executors' names, one on each line: those of HOST and AIV, or\n"
    "                of the other engine that HCCL_OP_EXPANSION_MODE names\n"
    "  --families    print only the families' names\n"
    "  --cann-home   print only a folder with include/ and lib64/, which serves programs written\n"
    "                for CANN as ASCEND_HOME_PATH\n"
    "\n"
    "Examples:\n"
    "  tutti info --families\n"
    "  make ASCEND_HOME_PATH=$(tutti info --cann-home)\n";

/* On another engine than HOST and AIV, neighbours may have the same twin. */
static void print_executors(const tutti_plugin *plugin, tutti_mode mode)
{
    const tutti_executor *last = NULL;

    for (size_t i = 0; i < plugin->executors.count; i++) {
        const tutti_executor *executor = &plugin->executors.at[i];
        if (tutti_offload(&executor, mode) != TUTTI_OK)
            cli_fail(EXIT_FAILURE, NULL);
        if (executor != last)
            puts(executor->name);
        last = executor;
    }
}

static void print_names(const tutti_registry *registry, bool executors, tutti_mode mode)
{
    for (size_t i = 0; i < registry->plugins.count; i++) {
        if (executors)
            print_executors(registry->plugins.at[i], mode);
        else
            puts(registry->plugins.at[i]->name);
    }
}

/* A line for each algorithm. */
static void print_family(const tutti_plugin *plugin)
{
    printf("  %s, in %s", plugin->name, plugin->file);
    for (size_t i = 0; i < plugin->executors.count; i++) {
        const tutti_executor *executor = &plugin->executors.at[i];
        printf("%s%s", i == 0 || executor[-1].algorithm != executor->algorithm ? "\n    " : " ",
               executor->name);
    }
    puts("\n");
}

static void print_algorithms(const tutti_registry *registry)
{
    puts("Algorithm families, and their executors");
    for (size_t i = 0; i < registry->plugins.count; i++)
        print_family(registry->plugins.at[i]);
    for (size_t i = 0; i < registry->refusals.count; i++)
        printf("  %s\n\n", registry->refusals.at[i].reason);
}

static void print_compositions(void)
{
    puts("Compositions of any of those families, the innermost first\n"
         "  Sequence INNER [MIDDLE] OUTER   one layer after another, as in SequenceMeshNHR\n"
         "  Parallel INNER OUTER            the same, while some data goes the other way round\n"
         "  PipeLine INNER [MIDDLE] OUTER   a Sequence on each half of the data, a stage apart\n"
         "  Concur FIRST SECOND             each over all ranks, on half of the data\n"
         "  Their executors are named likewise: HostAllReduceSequenceMeshNHRMem2Mem\n");
}

static void print_engines(void)
{
    puts("Other engines, which run any algorithm when HCCL_OP_EXPANSION_MODE or a name asks\n"
         "  AI_CPU      a thread of the library's: Aicpu...\n"
         "  CCU_MS      a compiled program with buffers: CcuMS...\n"
         "  CCU_SCHED   one without: CcuSched...Mem2Mem\n");
}

static void print_transports(const tutti_settings *settings)
{
    tutti_files files;

    if (tutti_modules_list(settings->plugin_path, &files) != TUTTI_OK)
        cli_fail(EXIT_FAILURE, NULL);
    puts("Transports");
    for (size_t i = 0; i < files.count; i++) {
        const tutti_transport *transport;
        if (!tutti_module_has_prefix(files.at[i], TUTTI_TRANSPORT_PREFIX))
            continue;
        if (tutti_transport_load(files.at[i], &transport) == TUTTI_OK)
            printf("  %s, in %s\n    %s\n", transport->name, files.at[i], transport->help);
        else
            printf("  %s is not used: %s\n", files.at[i], tutti_last_error());
    }
    tutti_files_free(&files);
}

static void print_tuner(const char *file)
{
    const tutti_tuner *tuner;

    if (tutti_tuner_load(file, &tuner) == TUTTI_OK)
        printf("  %s\n    %s\n", file, tuner->help ? tuner->help : "(no description)");
    else
        printf("  %s is not used: %s\n", file, tutti_last_error());
}

static void print_tuners(const tutti_settings *settings)
{
    tutti_files files;

    if (tutti_modules_list(settings->plugin_path, &files) != TUTTI_OK)
        cli_fail(EXIT_FAILURE, NULL);
    puts("\nTuners");
    for (size_t i = 0; i < files.count; i++)
        if (tutti_module_has_prefix(files.at[i], TUTTI_TUNER_PREFIX))
            print_tuner(files.at[i]);
    tutti_files_free(&files);
}

static void print_settings(void)
{
    puts("Settings");
    for (const tutti_setting *setting = tutti_settings_table(); setting->name; setting++) {
        const char *value = getenv(setting->name);
        const bool is_set = value && *value;

        if (setting->offset == offsetof(tutti_settings, job_key))
            value = "(hidden)";
        printf("  %s=%s%s\n    %s", setting->name, is_set ? value : setting->fallback,
               is_set ? "" : " (unset)", setting->help);
        for (int i = 0; setting->choices && setting->choices[i]; i++)
            printf("%s%s", i ? ", " : "; one of ", setting->choices[i]);
        putchar('\n');
    }
}

static void print_all(const tutti_settings *settings, const tutti_registry *registry)
{
    const tutti_kernels *kernels;

    if (tutti_kernels_find(settings->isa, &kernels) != TUTTI_OK)
        cli_fail(EXIT_FAILURE, NULL);
    printf("Tutti %s\n\n", PACKAGE_VERSION);
    print_algorithms(registry);
    print_compositions();
    print_engines();
    print_transports(settings);
    print_tuners(settings);
    printf("\nKernels\n  %s\n\n", kernels->isa);
    print_settings();
}

/* cann_home.sh lays it out among the plugins, in the build tree as in an installation. */
static void print_cann_home(void)
{
    char link[PATH_MAX], folder[PATH_MAX];

    if (!tutti_module_find("", "cann", link) || !realpath(link, folder))
        errx(EXIT_FAILURE, "the folder tutti/cann is missing beside libtutti.so; install again");
    puts(folder);
}

int tutti_cli_info(int argc, char **argv)
{
    static const struct option options[] = {{"executors", no_argument, NULL, 'e'},
                                            {"families", no_argument, NULL, 'f'},
                                            {"cann-home", no_argument, NULL, 'c'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    int wanted = 0;

    for (int option; (option = cli_next_option(argc, argv, ":h", options)) != -1;)
        wanted = option;
    if (wanted == 'h') {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    if (optind < argc)
        errx(CLI_EXIT_USAGE, "info takes no argument such as \"%s\"; see --help", argv[optind]);
    if (wanted == 'c') {
        print_cann_home();
        return EXIT_SUCCESS;
    }

    tutti_settings settings;
    tutti_registry registry;
    if (tutti_settings_read(&settings) != TUTTI_OK ||
        tutti_registry_open(&registry, settings.plugin_path) != TUTTI_OK)
        cli_fail(EXIT_FAILURE, NULL);
    if (wanted)
        print_names(&registry, wanted == 'e', (tutti_mode)settings.mode);
    else
        print_all(&settings, &registry);
    tutti_registry_close(&registry);
    return EXIT_SUCCESS;
}
