/* failure.h - ends a tool after a call of the library has failed.
 *
 * The library logs some failures and keeps quiet about others, and TUTTI_LOG=off hides them all.
 * Either way the user reads the reason once.
 */
#ifndef TUTTI_CLI_FAILURE_H
#define TUTTI_CLI_FAILURE_H

/* Unless the log has shown the reason, prints it after `context`, which may be NULL. */
_Noreturn void cli_fail(int exit_status, const char *context);

#endif
