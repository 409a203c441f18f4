/* outcome.h - compares the outputs, after a replay, with what the operator is defined to give. */
#ifndef TUTTI_ANALYZE_OUTCOME_H
#define TUTTI_ANALYZE_OUTCOME_H

#include "analyze/memory.h"

tutti_status tutti_outcome_verify(tutti_memory *memory);

#endif
