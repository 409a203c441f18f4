#include "base/pedantic.h"

#include "base/number.h"
#include "base/paths.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { UNREAD = -1 };

/* This cannot fail, so it leaves a malformed value for tutti_settings_read to refuse. */
TUTTI_SLOW_PATH static bool read_setting(void)
{
    const char *text = getenv("TUTTI_PEDANTIC");
    int one;

    return text && tutti_parse_int(text, 1, 1, &one);
}

bool tutti_is_pedantic(void)
{
    static atomic_int answer = UNREAD;

    if (answer == UNREAD)
        answer = read_setting();
    return answer;
}
