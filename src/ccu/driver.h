/* driver.h - runs collective calls on the CCU: a plan is compiled once, and launched for each. */
#ifndef TUTTI_CCU_DRIVER_H
#define TUTTI_CCU_DRIVER_H

#include "engine/engine.h"

/* The driver for jobs with this executor and plan, and with or without a table of blocks. It lasts
 * as long as the engine. The caller holds the lock of the engine's communicator. */
tutti_status tutti_ccu_find_driver(tutti_engine *engine, const tutti_executor *executor,
                                   const tutti_plan *plan, bool has_blocks, tutti_driver **driver);

#endif
