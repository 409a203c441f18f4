#include "select/tuning_papers.h"

#include "base/field.h"
#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const tutti_file_kind kinds[TUTTI_TUNERS] = {
    [TUTTI_TABLE_TUNER] = {"tuning table", "rank 0", TUTTI_PAPER_MOST_MIB},
    [TUTTI_USER_TUNER] = {"HCCL_TUNER_CONFIG_FILE", "rank 0", TUTTI_PAPER_MOST_MIB},
};

static size_t offset_of_text(const tutti_papers *papers, int tuner)
{
    size_t offset = 0;

    for (int i = 0; i < tuner; i++)
        offset += (size_t)papers->of[i].bytes + 1;
    return offset;
}

size_t tutti_papers_bytes(const tutti_papers *papers)
{
    return sizeof *papers + offset_of_text(papers, TUTTI_TUNERS);
}

const char *tutti_papers_text(const tutti_papers *papers, int tuner)
{
    return papers->texts + offset_of_text(papers, tuner);
}

/* NULL if there is no such file, or `head` says why not. */
static char *read_paper(tutti_papers *head, int tuner, const char *file)
{
    char *text = NULL;
    size_t bytes = 0;

    if (!*file || head->failure.status != TUTTI_OK)
        return NULL;
    const tutti_status status = tutti_file_read(&kinds[tuner], file, &text, &bytes);
    if (status != TUTTI_OK)
        tutti_failure_keep(&head->failure, status);
    snprintf(head->of[tuner].file, sizeof head->of->file, "%s", tutti_file_in_words(file));
    head->of[tuner].bytes = (uint32_t)bytes;
    return text;
}

tutti_status tutti_papers_read(const char *table_file, const char *config_file,
                               tutti_papers **papers)
{
    tutti_papers head = {0};
    char *texts[TUTTI_TUNERS];

    *papers = NULL;
    if (!*table_file && !*config_file)
        return TUTTI_OK;
    texts[TUTTI_TABLE_TUNER] = read_paper(&head, TUTTI_TABLE_TUNER, table_file);
    texts[TUTTI_USER_TUNER] = read_paper(&head, TUTTI_USER_TUNER, config_file);

    *papers = calloc(1, tutti_papers_bytes(&head));
    if (*papers)
        **papers = head;
    for (int i = 0; i < TUTTI_TUNERS; i++) {
        if (*papers && texts[i])
            memcpy((*papers)->texts + offset_of_text(&head, i), texts[i], head.of[i].bytes);
        free(texts[i]);
    }
    return *papers ? TUTTI_OK : tutti_fail_memory("the files of the tuners");
}

bool tutti_papers_are_sound(const tutti_papers *papers, size_t bytes)
{
    if (bytes < sizeof *papers || bytes != tutti_papers_bytes(papers) ||
        (unsigned)papers->failure.status >= HCCL_E_RESERVED ||
        !memchr(papers->failure.message, '\0', sizeof papers->failure.message))
        return false;
    for (int i = 0; i < TUTTI_TUNERS; i++)
        if (!memchr(papers->of[i].file, '\0', sizeof papers->of->file) ||
            tutti_papers_text(papers, i)[papers->of[i].bytes] != '\0')
            return false;
    return true;
}
