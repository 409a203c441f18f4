/* cli.h - the subcommands of tutti. Each gets its own name as argv[0], and returns an exit status.
 */
#ifndef TUTTI_CLI_CLI_H
#define TUTTI_CLI_CLI_H

int tutti_cli_bench(int argc, char **argv);
int tutti_cli_check(int argc, char **argv);
int tutti_cli_explain(int argc, char **argv);
int tutti_cli_info(int argc, char **argv);
int tutti_cli_run(int argc, char **argv);
int tutti_cli_sim(int argc, char **argv);
int tutti_cli_status(int argc, char **argv);
int tutti_cli_tune(int argc, char **argv);

#endif
