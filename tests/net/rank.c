/* rank STEP... - a rank for the tests of launchers. It prints one line, with a word for each
 * result.
 *
 *   join        tutti_comm_init, and the sum of every rank's number plus one
 *   stumble     fails to join, as its HCCL_ALGO is wrong, and corrects that
 *   make FILE   makes a root info, and writes it
 *   take FILE   reads one
 *   use         like join, but with that root info, RANK and WORLD_SIZE
 *   hold PORT   listens there, and never answers
 *   mpi-init, mpi-sum, mpi-end
 */
#include <tutti/tutti.h>

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

static HcclRootInfo info;

static void require(int has_held, const char *what)
{
    if (!has_held) {
        fprintf(stderr, "rank: %s failed: %s\n", what, tutti_last_error());
        exit(EXIT_FAILURE);
    }
}

static uint32_t number(const char *text)
{
    require(text != NULL, "reading a number");
    return (uint32_t)strtoul(text, NULL, 10);
}

static void sum(HcclComm comm)
{
    uint32_t value;

    require(HcclGetRankId(comm, &value) == HCCL_SUCCESS, "HcclGetRankId");
    value++;
    require(HcclAllReduce(&value, &value, 1, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM, comm, NULL) ==
                HCCL_SUCCESS,
            "HcclAllReduce");
    require(HcclCommDestroy(comm) == HCCL_SUCCESS, "HcclCommDestroy");
    printf("%u ", value);
}

static void join(void)
{
    HcclComm comm;

    require(tutti_comm_init(&comm) == HCCL_SUCCESS, "tutti_comm_init");
    sum(comm);
}

static void stumble(void)
{
    HcclComm comm;

    setenv("HCCL_ALGO", "{", 1);
    require(tutti_comm_init(&comm) == HCCL_E_PARA, "refusing HCCL_ALGO");
    unsetenv("HCCL_ALGO");
}

static void make(const char *name)
{
    require(HcclGetRootInfo(&info) == HCCL_SUCCESS, "HcclGetRootInfo");
    FILE *file = fopen(name, "w");
    require(file && fwrite(&info, sizeof info, 1, file) == 1 && fclose(file) == 0, "writing");
}

static void take(const char *name)
{
    FILE *file = fopen(name, "r");

    require(file && fread(&info, sizeof info, 1, file) == 1 && fclose(file) == 0, "reading");
}

static void use(void)
{
    HcclComm comm;

    require(HcclCommInitRootInfo(number(getenv("WORLD_SIZE")), &info, number(getenv("RANK")),
                                 &comm) == HCCL_SUCCESS,
            "HcclCommInitRootInfo");
    sum(comm);
}

static void hold(const char *port)
{
    const struct sockaddr_in address = {AF_INET, .sin_port = htons((uint16_t)number(port))};
    const int fd = socket(AF_INET, SOCK_STREAM, 0);

    require(fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                bind(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
                listen(fd, SOMAXCONN) == 0,
            "listening");
}

static void use_mpi(const char *step)
{
#ifdef WITH_MPI
    int count = 1;

    if (strcmp(step, "mpi-init") == 0) {
        MPI_Init(NULL, NULL);
    } else if (strcmp(step, "mpi-sum") == 0) {
        MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        printf("mpi%d ", count);
    } else {
        MPI_Finalize();
    }
#else
    require(0, step);
#endif
}

int main(int count, char **steps)
{
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    for (int i = 1; i < count; i++) {
        if (strcmp(steps[i], "join") == 0)
            join();
        else if (strcmp(steps[i], "stumble") == 0)
            stumble();
        else if (strcmp(steps[i], "make") == 0)
            make(steps[++i]);
        else if (strcmp(steps[i], "take") == 0)
            take(steps[++i]);
        else if (strcmp(steps[i], "use") == 0)
            use();
        else if (strcmp(steps[i], "hold") == 0)
            hold(steps[++i]);
        else
            use_mpi(steps[i]);
    }
    puts("done");
    return 0;
}
