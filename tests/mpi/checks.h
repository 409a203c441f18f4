/* checks.h - the parts of the MPI program that interposer.test runs. All ranks call each. */
#ifndef TESTS_MPI_CHECKS_H
#define TESTS_MPI_CHECKS_H

#include "trial.h"

extern int world_rank, world_size;

/* One result, which is good if the promise held on every rank. */
void promise(bool held, const char *format, ...) __attribute__((format(printf, 2, 3)));

void line_up(void); /* through the real MPI */
bool sums_on(MPI_Comm comm, bool is_passed_on);

void check_results(void), check_types(void), check_huge(void);
void check_communicators(void), check_crowd(void), check_threads(void), check_spawn(void);
void check_descriptors(void), check_progress(void), check_errors(void), check_fallback(void);

void join_parent(MPI_Comm parent); /* for the process that check_spawn starts */

#endif
