/* diagnostics.h - the grammars of HCCL_DEBUG_CONFIG and HCCL_DFS_CONFIG.
 *
 * Both are lists with commas, in which case and blanks do not count. False for bad text.
 */
#ifndef TUTTI_BASE_DIAGNOSTICS_H
#define TUTTI_BASE_DIAGNOSTICS_H

#include <stdbool.h>

/* Gives TUTTI_TOPIC_ bits. */
bool tutti_parse_topics(const char *text, int *topics);

/* Gives the TUTTI_DETECTOR_ bits that are off. */
bool tutti_parse_detectors(const char *text, int *disabled);

#endif
