/* replacement.h - writes a file so that a reader, or a crash, finds the old content or the new.
 *
 * A symbolic link is followed, and an existing file keeps its permissions. Both functions say on
 * stderr why they fail.
 */
#ifndef TUTTI_CLI_REPLACEMENT_H
#define TUTTI_CLI_REPLACEMENT_H

#include <stdbool.h>
#include <stdio.h>

/* Tries all but the last step, and changes nothing. */
bool cli_can_replace(const char *path);

/* `print` writes the content. If it cannot, it returns false with errno set. */
bool cli_replace(const char *path, bool (*print)(FILE *out, const void *context),
                 const void *context);

#endif
