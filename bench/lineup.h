/* lineup.h - lines up the ranks of an MPI job through a shared page, so that doing so costs the
 * same whichever library is being timed. All ranks must be on one host. */
#ifndef TUTTI_BENCH_LINEUP_H
#define TUTTI_BENCH_LINEUP_H

void lineup_open(void);
void lineup_close(void);

/* Returns when every rank has called it. */
void lineup_wait(void);

/* The nanoseconds that a flag takes now from rank 0 to rank 1, the same on all ranks. It shows when
 * a hypervisor has moved their cores onto or off a shared cache. Infinite if they share one. */
double lineup_distance(void);

#endif
