/* reference.h - the inputs of a call, and the results that they must give.
 *
 * An input is a function of seed, rank and position, so a rank can judge its output alone. Inputs
 * repeat with a prime period, which makes long buffers cheap to fill and to judge.
 */
#ifndef HARNESS_REFERENCE_H
#define HARNESS_REFERENCE_H

#include "layout.h"

enum { PERIOD = 251 };

void fill_input(const call *what, int id, void *input, uint64_t count);

/* Fails the job unless `data`, which is where the span begins in the output, is right. */
void expect_span(const call *what, int size, const span *part, const void *data);

/* Whether a sum or product of floats has, in every element, the bits that strict mode promises. */
bool follows_fold_tree(const call *what, int size, const span *part, const void *data);

#endif
