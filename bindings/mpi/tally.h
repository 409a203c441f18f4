/* tally.h - counts the calls that were served and passed on. Any thread may count. */
#ifndef TUTTI_MPI_TALLY_H
#define TUTTI_MPI_TALLY_H

#include <stdbool.h>

/* Counts a call by what its serve_ function returned, and says whether it was served. */
bool tally_served(int result);

void tally_report(int rank);

#endif
