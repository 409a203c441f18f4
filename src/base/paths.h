/* paths.h - tells the compiler which way a small call takes.
 *
 * That way leads through some fifty short functions, and calling them would take a third of its
 * time. So all that a fast path calls is compiled into it, down to where a slow path branches off.
 */
#ifndef TUTTI_BASE_PATHS_H
#define TUTTI_BASE_PATHS_H

#define TUTTI_FAST_PATH __attribute__((flatten, noinline))
#define TUTTI_SLOW_PATH __attribute__((noinline))

#endif
