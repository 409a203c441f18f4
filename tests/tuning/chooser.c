/* chooser WORD... - a rank that prints, on one line, which executor ran each of its AllReduces.
 *
 * A number is a call of so many bytes. "pair" goes on in a communicator of two neighbours, and
 * "anew" joins the job again. A failure is printed in place of the rest.
 */
#include <hccl/hccl.h>
#include <tutti/tutti.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static HcclResult sum(HcclComm comm, size_t bytes)
{
    int8_t *values = malloc(bytes);
    uint32_t size = 0;
    if (!values)
        abort();

    memset(values, 1, bytes);
    HcclResult result = HcclGetRankSize(comm, &size);
    if (result == HCCL_SUCCESS)
        result =
            HcclAllReduce(values, values, bytes, HCCL_DATA_TYPE_INT8, HCCL_REDUCE_SUM, comm, NULL);
    if (result == HCCL_SUCCESS) {
        const bool is_right = values[0] == (int8_t)size && !memcmp(values, values + 1, bytes - 1);
        printf("%s ", is_right ? tutti_comm_last_algorithm(comm) : "wrong");
    }
    free(values);
    return result;
}

static HcclResult pair_up(HcclComm whole, HcclComm *pair)
{
    HcclCommConfig config;
    uint32_t rank;
    const HcclResult result = HcclGetRankId(whole, &rank);
    if (result != HCCL_SUCCESS)
        return result;

    uint32_t members[] = {rank & ~1U, rank | 1};
    HcclCommConfigInit(&config);
    return HcclCreateSubCommConfig(&whole, 2, members, 1 + rank / 2, rank % 2, &config, pair);
}

int main(int argc, char **argv)
{
    HcclComm comms[8] = {0}, *comm = comms;
    HcclResult result = tutti_comm_init(comm);

    for (int i = 1; result == HCCL_SUCCESS && i < argc; i++) {
        if (strcmp(argv[i], "pair") == 0)
            result = pair_up(comms[0], ++comm);
        else if (strcmp(argv[i], "anew") == 0)
            result = tutti_comm_init(++comm);
        else
            result = sum(*comm, strtoul(argv[i], NULL, 10));
    }
    if (result == HCCL_SUCCESS)
        puts("done");
    else
        printf("%s: %s\n", result == HCCL_E_PARA ? "refused" : "failed", tutti_last_error());
    for (int i = (int)(comm - comms); i >= 0; i--)
        if (comms[i])
            HcclCommDestroy(comms[i]);
    return 0;
}
