/* units.h - times and rates as people write them. A bad one ends the program with a message. */
#ifndef TUTTI_CLI_UNITS_H
#define TUTTI_CLI_UNITS_H

/* In these, `what` names the argument in the message. */

/* Seconds, from "10us" or "1.5 ms". */
double cli_parse_time(const char *what, const char *text);

/* Bytes in a second, from "25Gbit", "100Gb/s", "400Gbps" or "12.5GB/s". */
double cli_parse_rate(const char *what, const char *text);

#endif
