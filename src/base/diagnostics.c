#include "base/diagnostics.h"

#include "base/settings.h"

#include <ctype.h>

typedef struct item {
    char text[64]; /* longer than any that means something */
} item;

/* Takes an item, and its comma, off the front of a list. */
static item next_item(const char **list)
{
    item taken = {0};
    size_t length = 0;

    for (; **list && **list != ','; ++*list)
        if (!isspace((unsigned char)**list) && length < sizeof taken.text - 1)
            taken.text[length++] = (char)tolower((unsigned char)**list);
    *list += **list == ',';
    return taken;
}

static int topic_named(const char *name)
{
    if (strcmp(name, "alg") == 0)
        return TUTTI_TOPIC_ALG;
    if (strcmp(name, "task") == 0)
        return TUTTI_TOPIC_TASK;
    return strcmp(name, "resource") == 0 ? TUTTI_TOPIC_RESOURCE : 0;
}

bool tutti_parse_topics(const char *text, int *topics)
{
    text += strspn(text, " \t");
    const bool inverts = *text == '^';

    *topics = 0;
    for (text += inverts; *text;) {
        const item name = next_item(&text);
        if (*name.text && !topic_named(name.text))
            return false;
        *topics |= topic_named(name.text);
    }
    if (inverts)
        *topics ^= TUTTI_TOPIC_ALG | TUTTI_TOPIC_TASK | TUTTI_TOPIC_RESOURCE;
    return true;
}

static bool read_switch(const char *value, int detector, int *disabled)
{
    const bool is_off = strcmp(value, "off") == 0;

    *disabled = is_off ? *disabled | detector : *disabled & ~detector;
    return is_off || strcmp(value, "on") == 0;
}

/* Only the first two keys have an effect. */
static bool read_pair(const char *key, const char *value, int *disabled)
{
    int number;

    if (strcmp(key, "cluster_heartbeat") == 0)
        return read_switch(value, TUTTI_DETECTOR_HEARTBEAT, disabled);
    if (strcmp(key, "stuck_detection") == 0)
        return read_switch(value, TUTTI_DETECTOR_STUCK, disabled);
    if (strcmp(key, "task_exception") == 0)
        return read_switch(value, 0, disabled);
    if (strcmp(key, "inconsistent_check") == 0)
        return strcmp(value, "first") == 0 || read_switch(value, 0, disabled);
    if (strcmp(key, "connection_fault_detection_time") == 0)
        return tutti_parse_int(value, 0, 7200, &number);
    if (strcmp(key, "task_monitor_interval") == 0)
        return tutti_parse_int(value, 0, 7200000, &number);
    tutti_warn_once("HCCL_DFS_CONFIG has the unknown key \"%s\", which is ignored", key);
    return true;
}

bool tutti_parse_detectors(const char *text, int *disabled)
{
    *disabled = 0;
    while (*text) {
        item pair = next_item(&text);
        char *value = pair.text;
        const char *key = strsep(&value, ":");

        if ((*key || value) && !(value && read_pair(key, value, disabled)))
            return false;
    }
    return true;
}
