/* What the headers do by themselves: layouts, initializers and securec.h. */
#include "resources.h"

#include <hccl/hccl_launch.h>
#include <hcomm/hcomm_channel.h>

#include <assert.h>

static_assert(sizeof(CommMem) == 24 && sizeof(ThreadConfig) == 32, "as upstream");
static_assert(sizeof(HcommBatchTransferDesc) == 64, "as upstream");
static_assert(sizeof(HcclChannelDesc) == 496 && offsetof(HcclChannelDesc, notifyNum) == 344 &&
                  offsetof(HcclChannelDesc, raws) == 364,
              "as upstream");
static_assert(sizeof(HcommChannelDesc) == 360 && offsetof(HcommChannelDesc, raws) == 216 &&
                  offsetof(HcommChannelDesc, qos) == 344,
              "as upstream");

static bool has_header(const CommAbiHeader *header, uint32_t version, uint32_t magic, uint32_t size)
{
    return memcmp(header, &(CommAbiHeader){version, magic, size, 0}, sizeof *header) == 0;
}

static void test_initializers(void)
{
    ThreadConfig configs[2];
    HcclChannelDesc hccl[2];
    HcommChannelDesc hcomm[2];
    HcclKernelLaunchCfg launch;
    HcclOpDesc op;

    tap_ok(!ThreadConfigInit(configs, 2) && has_header(&configs[1].header, 1, 0x0f0f0f2f, 32) &&
               !configs[1].notifyNumPerThread,
           "ThreadConfigInit stamps and clears each");
    tap_ok(!HcclChannelDescInit(hccl, 2) && has_header(&hccl[1].header, 1, 0x0f0f0f0f, 496) &&
               hccl[1].remoteRank == ~0U && !hccl[1].notifyNum && !hccl[1].memHandles &&
               hccl[1].roceAttr.retryCnt == ~0U,
           "HcclChannelDescInit leaves all ones for the defaults");
    tap_ok(!HcommChannelDescInit(hcomm, 2) && has_header(&hcomm[1].header, 4, 0x0fcf0f0f, 360) &&
               hcomm[1].role == HCOMM_SOCKET_ROLE_RESERVED && !hcomm[1].channelName &&
               !hcomm[1].roceAttr.srcPortList && hcomm[1].qos == ~0U,
           "so does HcommChannelDescInit");
    tap_ok(!HcclOpDescInit(&op) && has_header(&op.header, 1, 0x0f0f0f0f, sizeof op) &&
               !HcclKernelLaunchCfgInit(&launch) && has_header(&launch.header, 1, 0x0f0f0f0f, 128),
           "a launch's descriptions are stamped too");
    tap_ok(ThreadConfigInit(NULL, 1) == 2 && HcclChannelDescInit(NULL, 1) == 2 &&
               HcommChannelDescInit(NULL, 1) == 2 && HcclOpDescInit(NULL) == 2 &&
               HcclKernelLaunchCfgInit(NULL) == 2,
           "all refuse NULL");
}

static void test_securec(const char *word)
{
    char text[] = "........";

    tap_ok(memset_s(text, 2, 'a', 3) == ERANGE && memset_s(text + 3, 2, 'b', 1) == EOK &&
               !strcmp(text, "aa.b...."),
           "memset_s stays within its room");
    tap_ok(memcpy_s(text, 3, word, 4) == ERANGE && memcpy_s(text + 4, 4, word, 4) == EOK &&
               !strcmp(text, "aa.bword") && memcpy_s(NULL, 1, word, 1) == EINVAL,
           "memcpy_s copies all or nothing");
    tap_ok(strcpy_s(text, 4, word) == ERANGE && !*text && strcpy_s(text, 5, word) == EOK &&
               !strcmp(text, word),
           "strcpy_s needs room for the terminator");
    tap_ok(strncpy_s(text, 3, word, 2) == EOK && !strcmp(text, "wo"), "strncpy_s adds one");
    tap_ok(sprintf_s(text, 6, "%s!", word) == 5 && !strcmp(text, "word!") &&
               sprintf_s(text, 5, "%s!", word) == -1,
           "sprintf_s gives the length, or -1");
    tap_ok(snprintf_s(text, sizeof text, 3, "%s", word) == -1 && !strcmp(text, "wor"),
           "snprintf_s cuts at its count");
}

void test_headers(void)
{
    test_initializers();
    test_securec("word");
}
