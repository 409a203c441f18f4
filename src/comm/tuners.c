#include "comm/tuners.h"

#include "select/tuning_plugins.h"

_Static_assert(TUTTI_PAPERS_MOST_BYTES <= TUTTI_PARCEL_MOST_BYTES, "a parcel holds the papers");

tutti_status tutti_tuners_prepare(tutti_tuners *own, const tutti_settings *settings,
                                  tutti_arrival *arrival, tutti_parcel *parcel)
{
    const tutti_tuner **users = &own->of[TUTTI_USER_TUNER];
    tutti_card *card = &arrival->card;
    tutti_papers *papers = NULL;

    /* Only the meeting will tell whether rank 0 has a table. */
    card->tuners.reads_tables =
        tutti_tuner_load_reader(settings, &own->of[TUTTI_TABLE_TUNER]) == TUTTI_OK;
    tutti_failure_keep(&own->trouble,
                       tutti_tuner_load_users(settings, users, &card->tuners.fingerprint));
    card->tuners.has_trouble = own->trouble.status != TUTTI_OK;
    if (arrival->rank != 0)
        return TUTTI_OK;

    const tutti_status status = tutti_papers_read(
        settings->tuning_file, *users ? settings->tuner_config_file : "", &papers);
    *parcel = (tutti_parcel){papers, papers ? tutti_papers_bytes(papers) : 0};
    return status;
}

static const tutti_tuner *agree_on_users(const tutti_tuners *own, const tutti_card *cards, int size,
                                         int rank)
{
    int troubled = 0, other = 0;

    while (troubled < size && !cards[troubled].tuners.has_trouble)
        troubled++;
    while (other < size && cards[other].tuners.fingerprint == cards[0].tuners.fingerprint)
        other++;
    if (troubled == size && other == size)
        return own->of[TUTTI_USER_TUNER];

    if (rank == troubled)
        tutti_warn_once("%s; all ranks go on without a tuner", own->trouble.message);
    else if (rank == 0 && troubled == size)
        tutti_warn_once("ranks 0 and %d differ in HCCL_TUNER_PLUGIN or in that file, so all go on "
                        "without a tuner; give every rank a copy of the same",
                        other);
    return NULL;
}

static tutti_status check_readers(const tutti_card *cards, int size)
{
    for (int rank = 0; rank < size; rank++)
        if (!cards[rank].tuners.reads_tables)
            return tutti_fail(
                HCCL_E_NOT_FOUND,
                "rank %d cannot read a tuning table, as its %s is missing or damaged; "
                "install Tutti again there, or unset TUTTI_TUNING on rank 0",
                rank, TUTTI_TABLE_READER);
    return TUTTI_OK;
}

tutti_status tutti_tuners_agree(const tutti_tuners *own, const tutti_arrival *arrival,
                                const tutti_card *cards, const tutti_parcel *parcel,
                                tutti_tuning_spec *spec)
{
    const tutti_papers *papers = parcel->data;

    if (papers && !tutti_papers_are_sound(papers, parcel->bytes))
        return tutti_fail(HCCL_E_REMOTE, "what the meeting says of rank 0's tuning makes no sense; "
                                         "see that all ranks run one version of Tutti");
    spec->papers = papers;
    spec->tuners[TUTTI_USER_TUNER] = agree_on_users(own, cards, arrival->size, arrival->rank);
    if (!papers || !*papers->of[TUTTI_TABLE_TUNER].file)
        return TUTTI_OK;
    spec->tuners[TUTTI_TABLE_TUNER] = own->of[TUTTI_TABLE_TUNER];
    return check_readers(cards, arrival->size);
}
