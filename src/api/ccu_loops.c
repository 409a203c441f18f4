/* A CCU kernel's calls for counted loops, and for the groups in which they run. */
#include "ccu/recorder.h"

#include <hcomm/ccu/ccu_primitives_impl.h>

#include <inttypes.h>

/* ---- Bodies ---- */

static tutti_ccu_construct body_of(CcuLoop loop)
{
    return (tutti_ccu_construct){.kind = TUTTI_CCU_IN_LOOP, .handle = loop};
}

static void refuse_in_loop(const char *what)
{
    const tutti_ccu_recorder *r = tutti_ccu_recording();

    if (r && tutti_ccu_is_inside(r, TUTTI_CCU_IN_LOOP))
        tutti_ccu_refuse(HCCL_E_INTERNAL, "%s inside a loop's body; end that first", what);
}

CcuResult CcuLoopCreate(CcuLoop *loop)
{
    tutti_ccu_require(loop, "loop");

    tutti_ccu_recorder *r = tutti_ccu_admit();
    if (r && tutti_ccu_append(&r->bodies, 0))
        *loop = r->bodies.count - 1;
    return tutti_ccu_conclude();
}

CcuResult _CcuLoopBodyEnter(CcuLoop loop)
{
    refuse_in_loop("another is begun");

    tutti_ccu_recorder *r = tutti_ccu_admit();
    if (!r || !tutti_ccu_knows("loop", loop, r->bodies.count))
        return tutti_ccu_conclude();
    if (r->bodies.at[loop]) {
        tutti_ccu_refuse(HCCL_E_INTERNAL, "loop %" PRIu64 " has a body already; create another",
                         loop);
    } else {
        r->bodies.at[loop] = tutti_ccu_begin_body(&r->builder);
        tutti_ccu_open(r, body_of(loop));
    }
    return tutti_ccu_conclude();
}

CcuResult _CcuLoopBodyExit(CcuLoop loop)
{
    tutti_ccu_recorder *r = tutti_ccu_admit();

    if (r && tutti_ccu_close(r, body_of(loop)))
        tutti_ccu_end_body(&r->builder, r->bodies.at[loop]);
    return tutti_ccu_conclude();
}

/* ---- Groups ---- */

static bool check_header(const CcuCfgHeader *header, uint32_t version, size_t bytes,
                         const char *initializer)
{
    if (!tutti_ccu_require(header, "cfg"))
        return false;
    if (header->magic == CCU_CFG_MAGIC_WORD && header->version >= version && header->size >= bytes)
        return true;
    tutti_ccu_refuse(HCCL_E_PARA,
                     "a cfg has the magic word %#x, version %u and size %u; call %s on it first",
                     header->magic, header->version, header->size, initializer);
    return false;
}

static CcuResult create_group(CcuLoopGroup *group, uint32_t most_loops, tutti_ccu_cloning cloning)
{
    tutti_ccu_require(group, "group");
    if (!most_loops)
        tutti_ccu_refuse(HCCL_E_PARA, "maxLoopNum is 0; give the number of loops to be added");
    refuse_in_loop("a group is created");

    tutti_ccu_recorder *r = tutti_ccu_admit();
    if (r && tutti_ccu_append(&r->most_loops, most_loops))
        *group = tutti_ccu_run_group(&r->builder, cloning);
    return tutti_ccu_conclude();
}

CcuResult CcuLoopGroupCreate(CcuLoopGroup *group, uint32_t maxLoopNum,
                             const CcuLoopGroupConfig *config)
{
    if (!tutti_ccu_require(config, "config"))
        return tutti_ccu_conclude();
    return create_group(
        group, maxLoopNum,
        (tutti_ccu_cloning){.total = tutti_ccu_constant(maxLoopNum),
                            .first_cloned = tutti_ccu_constant(config->cloneLoopOffset),
                            .clones = tutti_ccu_constant(config->cloneNum),
                            .address_step = tutti_ccu_constant(config->addrOffset),
                            .buffer_step = tutti_ccu_constant(config->ccuBufferOffset),
                            .event_step = tutti_ccu_constant(config->eventOffset)});
}

CcuResult CcuLoopGroupCreateCfg(CcuLoopGroup *group, uint32_t maxLoopNum,
                                const CcuLoopGroupCfg *cfg)
{
    if (!check_header((const CcuCfgHeader *)cfg, CCU_LOOPGROUP_CFG_VERSION, sizeof *cfg,
                      "CcuLoopGroupCfgInit"))
        return tutti_ccu_conclude();
    return CcuLoopGroupCreate(group, maxLoopNum,
                              &(CcuLoopGroupConfig){cfg->cloneNum, cfg->cloneLoopOffset,
                                                    cfg->addrOffset, cfg->ccuBufferOffset,
                                                    cfg->eventOffset});
}

CcuResult CcuLoopGroupCreateFromVar(CcuLoopGroup *group, uint32_t maxLoopNum,
                                    CcuVariableHandle parallel, CcuVariableHandle offset)
{
    const tutti_ccu_value counts = tutti_ccu_variable_of(parallel);
    const tutti_ccu_value steps = tutti_ccu_variable_of(offset);

    return create_group(group, maxLoopNum,
                        (tutti_ccu_cloning){.total = tutti_ccu_bits(counts, 47, 41),
                                            .first_cloned = tutti_ccu_bits(counts, 54, 48),
                                            .clones = tutti_ccu_bits(counts, 61, 55),
                                            .address_step = tutti_ccu_bits(steps, 52, 21),
                                            .buffer_step = tutti_ccu_bits(steps, 20, 10),
                                            .event_step = tutti_ccu_bits(steps, 9, 0)});
}

static CcuResult add_loop(CcuLoopGroup group, CcuLoop loop, tutti_ccu_value iterations,
                          tutti_ccu_value address_step)
{
    refuse_in_loop("a loop is added to a group");

    tutti_ccu_recorder *r = tutti_ccu_admit();
    if (!r || !tutti_ccu_knows("loop group", group, r->builder.program.groups.count) ||
        !tutti_ccu_knows("loop", loop, r->bodies.count))
        return tutti_ccu_conclude();

    if (!r->bodies.at[loop])
        tutti_ccu_refuse(HCCL_E_PARA, "loop %" PRIu64 " has no body; record that first", loop);
    else if (r->builder.program.groups.at[group].loops.count == r->most_loops.at[group])
        tutti_ccu_refuse(HCCL_E_PARA,
                         "loop group %" PRIu64 " is full; create it with a maxLoopNum above %u",
                         group, r->most_loops.at[group]);
    else
        tutti_ccu_add_loop(&r->builder, (uint32_t)group,
                           (tutti_ccu_loop){r->bodies.at[loop], iterations, address_step});
    return tutti_ccu_conclude();
}

CcuResult CcuLoopGroupAddLoop(CcuLoopGroup group, CcuLoop loop, const CcuLoopConfig *config)
{
    if (!tutti_ccu_require(config, "config"))
        return tutti_ccu_conclude();
    return add_loop(group, loop, tutti_ccu_constant(config->iterNum),
                    tutti_ccu_constant(config->addrOffset));
}

CcuResult CcuLoopGroupAddLoopCfg(CcuLoopGroup group, CcuLoop loop, const CcuLoopCfg *cfg)
{
    if (!check_header((const CcuCfgHeader *)cfg, CCU_LOOP_CFG_VERSION, sizeof *cfg,
                      "CcuLoopCfgInit"))
        return tutti_ccu_conclude();
    return CcuLoopGroupAddLoop(group, loop, &(CcuLoopConfig){cfg->addrOffset, cfg->iterNum});
}

CcuResult CcuLoopGroupAddLoopFromVar(CcuLoopGroup group, CcuLoop loop, CcuVariableHandle loopParam)
{
    const tutti_ccu_value packed = tutti_ccu_variable_of(loopParam);

    return add_loop(group, loop, tutti_ccu_bits(packed, 12, 0), tutti_ccu_bits(packed, 44, 13));
}

static CcuResult refuse_v2(const char *instead)
{
    tutti_ccu_refuse(HCCL_E_NOT_SUPPORT, "a V2 form of loop is used, which Tutti lacks; use %s",
                     instead);
    return tutti_ccu_conclude();
}

CcuResult CcuLoopGroupCreateFromVarV2(CcuLoopGroup *group, uint32_t maxLoopNum,
                                      CcuVariableHandle parallel, CcuVariableHandle offset,
                                      CcuVariableHandle varOffset)
{
    (void)group, (void)maxLoopNum, (void)parallel, (void)offset, (void)varOffset;
    return refuse_v2("CcuLoopGroupCreateFromVar");
}

CcuResult CcuLoopGroupAddLoopFromVarV2(CcuLoopGroup group, CcuLoop loop, CcuVariableHandle iterNum,
                                       CcuVariableHandle addrOffset, CcuVariableHandle ctxId)
{
    (void)group, (void)loop, (void)iterNum, (void)addrOffset, (void)ctxId;
    return refuse_v2("CcuLoopGroupAddLoopFromVar");
}
