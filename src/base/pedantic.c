#include "base/pedantic.h"

#include "base/number.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { UNREAD = -1 };

/* This cannot fail, so it leaves a malformed value for tutti_settings_read to refuse. */
bool tutti_is_pedantic(void)
{
    static atomic_int answer = UNREAD;

    if (answer == UNREAD) {
        const char *text = getenv("TUTTI_PEDANTIC");
        int one;
        answer = text && tutti_parse_int(text, 1, 1, &one);
    }
    return answer;
}
