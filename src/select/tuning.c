/* Opening tuners, and what they may call. */
#include "select/tuning_plugins.h"
#include "select/tuning_state.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- The job's callbacks ---- */

static tutti_tuning *tuning_of(const tutti_tuner_job *job)
{
    return ((const tutti_seat *)job)->tuning;
}

static tutti_tariff *tariff_of(const tutti_tuner_job *job, int layer)
{
    const tutti_site *site = &tuning_of(job)->site;
    return layer >= 0 && layer < tutti_site_layers(site) ? &site->machine->tariffs[layer] : NULL;
}

static double get_link(const tutti_tuner_job *job, int layer, const char *name)
{
    const tutti_link_parameter *parameter = tutti_link_parameter_named(name);
    const tutti_tariff *tariff = tariff_of(job, layer);

    return parameter && tariff ? tutti_link_parameter_get(parameter, tariff) : -1;
}

static const char *set_link(const tutti_tuner_job *job, int layer, const char *name, double value)
{
    const tutti_link_parameter *parameter = tutti_link_parameter_named(name);
    tutti_tariff *tariff = tariff_of(job, layer), ignored;

    if (!parameter)
        return "be the name of a link parameter";
    if (tuning_of(job)->is_open)
        return "be set during open";
    return tutti_link_parameter_set(parameter, tariff ? tariff : &ignored, value);
}

static void say(const tutti_tuner_job *job, tutti_tuner_level level, const char *format, ...)
    TUTTI_PRINTF(3);

static void say(const tutti_tuner_job *job, tutti_tuner_level level, const char *format, ...)
{
    const tutti_tuning *tuning = tuning_of(job);
    char text[TUTTI_MESSAGE_BYTES];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    if (level == TUTTI_TUNER_ERROR && !tuning->is_open)
        memcpy(tuning->refusal->message, text, sizeof text);
    else if (level >= TUTTI_TUNER_INFO && !tuning->is_silent)
        tutti_log(TUTTI_LOG_INFO, "%s", text);
    else if (!tuning->is_silent)
        tutti_warn_once("%s", text);
}

/* ---- Opening ---- */

static tutti_status describe(tutti_tuning *tuning, const tutti_tuning_spec *spec,
                             tutti_tuner_job *job)
{
    const tutti_site *site = &tuning->site;

    *job = (tutti_tuner_job){
        .struct_bytes = sizeof *job,
        .ranks = site->machine->ranks,
        .cpus = site->machine->cpus,
        .layers = tutti_site_layers(site),
        .transports = tuning->transports,
        .is_part = spec->parent != NULL,
        .wants_links = spec->wants_links,
        .config_file = "",
        .config = "",
        .get_link = get_link,
        .set_link = set_link,
        .log = say,
    };
    for (int layer = 0; layer < job->layers; layer++)
        tuning->transports[layer] = tutti_site_transport(site, layer);
    job->ranks_on_host = tuning->ranks_on_host =
        tutti_site_count_ranks(site, &job->hosts, &job->pods);
    return job->ranks_on_host ? TUTTI_OK : tutti_fail_memory("a tuner");
}

/* A part has the links of the whole, though its layers may be numbered differently. */
static void inherit_links(tutti_machine *machine, const tutti_tuning *parent,
                          const uint32_t *members)
{
    for (int layer = 0; layer <= tutti_outermost_layer(machine); layer++)
        machine->tariffs[layer] = parent->heritage[layer];
    for (int rank = 1; rank < machine->ranks; rank++) {
        const int was =
            tutti_layer_of_link(parent->site.machine, (int)members[0], (int)members[rank]);
        machine->tariffs[tutti_layer_of_link(machine, 0, rank)] = parent->heritage[was];
    }
}

static tutti_status copy_papers(tutti_tuning *tuning, const tutti_papers *papers)
{
    if (!papers)
        return TUTTI_OK;
    tuning->papers = malloc(tutti_papers_bytes(papers));
    if (!tuning->papers)
        return tutti_fail_memory("a tuner");
    memcpy(tuning->papers, papers, tutti_papers_bytes(papers));
    return TUTTI_OK;
}

static tutti_status seat_tuner(tutti_tuning *tuning, int index, const tutti_tuner *tuner,
                               const tutti_tuner_job *job)
{
    tutti_seat *seat = &tuning->seats[index];
    tutti_failure refusal = {.message = "the tuner of HCCL_TUNER_PLUGIN failed to open, and did "
                                        "not say why; mend it, or unset the variable"};
    if (!tuner)
        return TUTTI_OK;

    *seat = (tutti_seat){*job, tuning, .title = "the tuner of HCCL_TUNER_PLUGIN"};
    if (tuning->papers) {
        seat->job.config_file = tuning->papers->of[index].file;
        seat->job.config = tutti_papers_text(tuning->papers, index);
        seat->job.config_bytes = tuning->papers->of[index].bytes;
    }
    if (index == TUTTI_TABLE_TUNER)
        snprintf(seat->title, sizeof seat->title, "tuning table %s", seat->job.config_file);

    tuning->refusal = &refusal;
    if (!tuner->open || tuner->open(&seat->job, &seat->state))
        seat->tuner = tuner;
    tuning->refusal = NULL;
    return seat->tuner ? TUTTI_OK : tutti_fail(HCCL_E_PARA, "%s", refusal.message);
}

static const tutti_tuner *tuner_in(const tutti_tuning_spec *spec, int index)
{
    return spec->parent ? spec->parent->seats[index].tuner : spec->tuners[index];
}

static tutti_status seat_tuners(tutti_tuning *tuning, const tutti_tuning_spec *spec)
{
    tutti_machine *machine = tuning->site.machine;
    tutti_tuner_job job;

    if (spec->parent)
        inherit_links(machine, spec->parent, spec->members);
    tutti_status status = copy_papers(tuning, spec->parent ? spec->parent->papers : spec->papers);
    if (status == TUTTI_OK)
        status = describe(tuning, spec, &job);
    if (status == TUTTI_OK)
        status = seat_tuner(tuning, TUTTI_TABLE_TUNER, tuner_in(spec, TUTTI_TABLE_TUNER), &job);
    memcpy(tuning->heritage, machine->tariffs, sizeof tuning->heritage);
    if (status == TUTTI_OK)
        status = seat_tuner(tuning, TUTTI_USER_TUNER, tuner_in(spec, TUTTI_USER_TUNER), &job);
    tuning->is_open = true;
    return status;
}

tutti_status tutti_tuning_open(const tutti_tuning_spec *spec, tutti_selector *selector,
                               tutti_tuning **result)
{
    *result = NULL;
    if (spec->papers && spec->papers->failure.status != TUTTI_OK)
        return tutti_fail(spec->papers->failure.status, "%s", spec->papers->failure.message);
    if (!tuner_in(spec, TUTTI_TABLE_TUNER) && !tuner_in(spec, TUTTI_USER_TUNER))
        return TUTTI_OK;

    tutti_tuning *tuning = malloc(sizeof *tuning);
    if (!tuning)
        return tutti_fail_memory("a tuner");
    *tuning = (tutti_tuning){.site = {&selector->machine, spec->local, spec->network},
                             .registry = &selector->registry,
                             .is_silent = spec->is_silent};
    const tutti_status status = seat_tuners(tuning, spec);
    if (status != TUTTI_OK) {
        tutti_tuning_close(tuning);
        return status;
    }
    selector->adviser = tutti_tuning_adviser(tuning);
    *result = tuning;
    return TUTTI_OK;
}

void tutti_tuning_close(tutti_tuning *tuning)
{
    if (!tuning)
        return;
    for (int i = TUTTI_TUNERS; i-- > 0;)
        if (tuning->seats[i].tuner && tuning->seats[i].tuner->close)
            tuning->seats[i].tuner->close(tuning->seats[i].state);
    free(tuning->ranks_on_host);
    free(tuning->papers);
    free(tuning);
}

/* ---- With no job ---- */

tutti_status tutti_tuning_load(const char *table_file, bool wants_links, tutti_selector *selector,
                               tutti_tuning **tuning)
{
    tutti_tuning_spec spec = {.wants_links = wants_links};
    const tutti_tuner **users = &spec.tuners[TUTTI_USER_TUNER];
    tutti_papers *papers = NULL;
    tutti_settings settings;
    uint64_t fingerprint;

    *tuning = NULL;
    tutti_status status = tutti_settings_read(&settings);
    if (status != TUTTI_OK)
        return status;

    table_file = table_file ? table_file : settings.tuning_file;
    if (tutti_tuner_load_users(&settings, users, &fingerprint) != TUTTI_OK)
        tutti_warn_once("%s", tutti_error_message());
    if (*table_file)
        status = tutti_tuner_load_reader(&settings, &spec.tuners[TUTTI_TABLE_TUNER]);
    if (status != TUTTI_OK)
        return tutti_fail(status, "%s", tutti_error_message());

    status = tutti_papers_read(table_file, *users ? settings.tuner_config_file : "", &papers);
    spec.papers = papers;
    if (status == TUTTI_OK)
        status = tutti_tuning_open(&spec, selector, tuning);
    free(papers);
    return status;
}
