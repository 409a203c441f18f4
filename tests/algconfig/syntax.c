/* What is refused, where and why; and which spellings mean the same. */
#include "cluster.h"

static tutti_registry families;

/* A caret stands before the fault. */
static const struct mistake {
    const char *text, *advice;
} mistakes[] = {
    {"level0:NA;^", "expected one of level0 to level3"},
    {"level0:NA;^;level1:ring", "expected one of level0 to level3"},
    {"^;level0:NA", "expected an algorithm"},
    {"^level4:ring", "level0 to level3"},
    {"^level99999999999999999999:ring", "level0 to level3"},
    {"level1:ring;^level1:NB", "level1 is given twice"},
    {"level1:^", "expected a family"},
    {"level1^=ring", "expected \":\""},
    {"level0:NA^,level1:ring", "expected \";\""},
    {"level1:^rnig", "the closest is Ring."},
    {"level1:^auto", "for the automatic choice, write NA"},
    {"^default", "for the automatic choice, leave it out"},
    {"allreduce:^NA", "for the automatic choice, leave it out"},
    {"level1:^NHR_V2", "the closest is NHR_V1."},
    {"level1:^H-D_T", "the closest is H-D_R."},
    {"level1:^SequenceMeshNHR", "a level takes one family"},
    {"^levl1:ring", "the closest word is level1"},
    {"level1:ring^/allreduce=level1:NB", "others="},
    {"level1:ring^/level1:NB", "must stand alone"},
    {"allreduce=level1:NB/^level1:ring", "others="},
    {"allreduce=level1:NB/^", "expected an operator"},
    {"allreduce=level1:NB/^/reduce=level1:NB", "expected an operator"},
    {"^/allreduce=level1:NB", "expected an algorithm"},
    {"allreduce=level1:NB;^reduce=level1:NB", "between operators"},
    {"allreduce=^", "expected one of level0"},
    {"^=level1:NB", "expected an algorithm"},
    {"allreduce=^ring", "as in level1:ring"},
    {"allreduce=level0:^null", "write NA"},
    {"^alreduce=level1:NB", "the closest word is AllReduce"},
    {"^brodcast:nhr", "the closest word is Broadcast"},
    {"allreduce:^", "expected an algorithm"},
    {"allreduce:^level1:ring", "allreduce=level1:ring"},
    {"ring;^level1:ring", "levels do not mix"},
    {"nhr;^;mesh", "expected an algorithm"},
    {"nhr ^mesh", "expected \";\", \",\" or the end"},
    {"^sequense{mesh,nhr}", "the closest is Sequence"},
    {"sequence{mesh,nhr^", "expected \",\" or \"}\""},
    {"sequence{mesh,^}", "expected a family"},
    {"sequence{level0^:mesh}", "expected \"=\""},
    {"sequence{mesh,^nrh}", "the closest is NHR."},
    {"sequence{not(^NA)}", "expected a family"},
    {"sequence{not(mesh^}", "expected \")\""},
    {"sequence{nb,nb,nb,nb,nb,nb,nb,nb,^nb}", "more than 8 levels"},
    {"not(nhr^", "expected \")\""},
    {"not(^)", "expected an algorithm"},
    {"sole{mesh}^}", "or the end"},
    {"reduce:^HostAllReduceSoleRing", "another operator"},
    {"nhr,^HostAllReduceSoleRingg", "the closest is HostAllReduceSoleRing."},
    {"^AicpuAllRedcueSequenceMeshNHR", "the closest is AicpuAllReduceSequenceMeshNHR."},
    {"^ParalelMeshNHR", "the closest is ParallelMeshNHR."},
    {"^meshonesot", "the closest is meshOneShot."},
    {"^ringoneshot", "no algorithm is named"},
    {"^RingMem2Mem", "no algorithm is named"},
    {"^CcuKfcServerKernel", "no algorithm is named"},
    {"^HostAllToAllSoleRing", "Ring has no executor"},
    {"^HostAllReduceSoleRingOneShot", "Ring has no executor"},
    {"^\"level0:NA;level1:ring\"", "quotation mark"},
    {"level0:NA^\xEF\xBC\x9Blevel1:ring", "byte 0xEF is not printable ASCII"},
    {"ring,^\xC2\xA0nhr", "byte 0xC2 is not printable ASCII"},
    {"^\033[2J", "byte 0x1B"},
};

static void test_mistake(const struct mistake *m)
{
    const int at = (int)(strchr(m->text, '^') - m->text);
    char text[128];
    tutti_algconfig config;

    snprintf(text, sizeof text, "%.*s%s", at, m->text, m->text + at + 1);
    const tutti_status status = tutti_algconfig_parse(&families, text, &config);
    const char *message = tutti_error_message();

    if (!tap_ok(status == HCCL_E_PARA && strncmp(message, "column ", 7) == 0 &&
                    strtol(message + 7, NULL, 10) == at + 1 && strstr(message, m->advice),
                "mistake %td is at column %d: %s", m - mistakes, at + 1, m->advice))
        tap_note("%s", status == TUTTI_OK ? "it is accepted" : message);
}

static void test_limits(void)
{
    char text[HCCL_COMM_ALGO_MAX_LENGTH + 1] = "";
    tutti_algconfig config;

    memset(text, ' ', HCCL_COMM_ALGO_MAX_LENGTH - 1);
    memcpy(text + HCCL_COMM_ALGO_MAX_LENGTH - sizeof "ring", "ring", sizeof "ring");
    tap_ok(hash_of(&families, text) == hash_of(&families, "ring"), "1599 bytes are read");
    memset(text, 'x', HCCL_COMM_ALGO_MAX_LENGTH - 1);
    tap_is(tutti_algconfig_parse(&families, text, &config), HCCL_E_PARA, "but not as one word");
    memset(text, ' ', HCCL_COMM_ALGO_MAX_LENGTH);
    tap_is(tutti_algconfig_parse(&families, text, &config), HCCL_E_PARA, "one more is refused");
    tap_contains(tutti_error_message(), "longer than 1599", "with the limit");
}

/* Each row means one thing, and no two rows the same. */
static const char *const synonyms[][7] = {
    {"", " \r\n", ",", "level0:NA", "level0:null;level1:NA", "send=level1:ring", "sendrecv:nhr"},
    {"ring", "RING\r\n", "sole{ring}", "sole { level2 = ring } ;", ",ring,,ring,", "SoleRing"},
    {"nhr", "ring;nhr", "nhr_multi_link", "nhraicpureduce", "nhrsinglechannel",
     "sole{ring,level0=nhr}"},
    {"mesh", "Mesh1D", "fullmesh", "mesh2die", "meshconcur", "meshconcurrent", "meshmultilink"},
    {"meshoneshot", "mesh_one_shot", "allreduce:MeshOneShot"},
    {"meshtwoshot"},
    {"meshchunk"},
    {"meshchunktwoshot"},
    {"double_binary_tree", "all_reduce:DoubleBinaryTree;barrier:double-binary-tree"},
    {"level1:ring", "level0:NA;level1:ring", "level1:Ring;level0:NA;level3:null",
     " le vel 1 : ri ng ", "others=level1:ring"},
    {"level0:ring"},
    {"level1:H-D_R", "level1:rhd"},
    {"allreduce=level1:NB", "AllReduce=level0:NA;level1:ring/allreduce=level1:nb"},
    {"reduce=level1:NB/others=level1:NHR", "others=level1:NHR/reduce=level1:NB"},
    {"allgather=level1:NB", "allgather=level1:NB/allgatherv=level1:NB"},
    {"SequenceMeshNHR", "sequence{mesh,nhr}", "sequence{level1=nhr,level0=mesh}",
     "sequence{level0=mesh,level7=nhr}"},
    {"sequence{nhr,mesh}", "sequence{level3=nhr,mesh}"},
    {"sequence{level1=nhr}", "sequence{NA,nhr}"},
    {"sequence{nhr}", "sequence{level0=nhr}"},
    {"sequence{mesh,not(nhr)}"},
    {"parallel{mesh,nhr}"},
    {"not(ring)", "not(sole{ring});not(ring)"},
    {"not(ring);not(nhr)", "not(nhr),not(ring)"},
    {"HostAllGatherSoleNHR", "DpuAllGatherSoleNHR", "allgather:hostallgathersolenhr"},
    {"AicpuAllGatherSoleNHR", "InsAllGatherNHR"},
    {"HostAllGatherSoleNHRMem2Mem"},
    {"AivAllGatherSoleNHR"},
};

static void test_synonyms(void)
{
    int alike = 0;

    for (size_t i = 0; i < TUTTI_COUNT(synonyms); i++) {
        const uint64_t hash = hash_of(&families, synonyms[i][0]);

        for (size_t k = 1; k < TUTTI_COUNT(synonyms[i]) && synonyms[i][k]; k++)
            tap_ok(hash_of(&families, synonyms[i][k]) == hash, "spelling %zu means \"%s\"", k,
                   synonyms[i][0]);
        for (size_t k = 0; k < i; k++)
            alike += hash_of(&families, synonyms[k][0]) == hash;
    }
    tap_is(alike, 0, "different meanings are told apart");
}

int main(void)
{
    families = built_families();
    for (size_t i = 0; i < TUTTI_COUNT(mistakes); i++)
        test_mistake(&mistakes[i]);
    test_limits();
    test_synonyms();
    tutti_registry_close(&families);
    return tap_done();
}
