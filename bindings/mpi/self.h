/* self.h - what the real MPI does for this process alone. Any thread that may call MPI may call
 * these, between self_open and self_close. */
#ifndef TUTTI_MPI_SELF_H
#define TUTTI_MPI_SELF_H

#include <mpi.h>

/* These two are collective over MPI_COMM_WORLD. */
int self_open(void);
void self_close(void);

/* Lets MPI advance whatever the program has pending. */
void self_poll(void);

/* Unlike MPI_Pack and MPI_Unpack, these take any size. `bytes` is that of the packed data. */
int self_pack(const void *typed, MPI_Count count, MPI_Datatype type, void *packed, MPI_Count bytes);
int self_unpack(void *typed, MPI_Count count, MPI_Datatype type, const void *packed,
                MPI_Count bytes);

#endif
