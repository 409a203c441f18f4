/* ccu_loop.hpp - counted loops. A Loop records its body, and a LoopGroup runs loops side by side.
 */
#ifndef CCU_LOOP_HPP_
#define CCU_LOOP_HPP_

#include <hcomm/ccu/ccu_func.hpp>

namespace AscendC
{
namespace ccu
{

using LoopConfig = CcuLoopConfig;
using LoopGroupConfig = CcuLoopGroupConfig;
using LoopCfg = CcuLoopCfg;
using LoopGroupCfg = CcuLoopGroupCfg;

/* It refers to its Variable objects, which must last until its last group has been made. */
class Loop
{
public:
    CcuLoop handle = 0;

    Loop(const LoopConfig &config, const Func &body)
        : Loop(body, [config](CcuLoopGroup group, CcuLoop loop) {
              return CcuLoopGroupAddLoop(group, loop, &config);
          })
    {
    }

    Loop(const LoopCfg &cfg, const Func &body)
        : Loop(body, [cfg](CcuLoopGroup group, CcuLoop loop) {
              return CcuLoopGroupAddLoopCfg(group, loop, &cfg);
          })
    {
    }

    Loop(Variable &loopParam, const Func &body)
        : Loop(body, [&loopParam](CcuLoopGroup group, CcuLoop loop) {
              return CcuLoopGroupAddLoopFromVar(group, loop, loopParam.handle);
          })
    {
    }

    /* A V2 form, so a group that is given it throws CCU_E_NOT_SUPPORT. */
    Loop(Variable &iterNum, Variable &addrOffset, const Func &body)
        : Loop(body, [&iterNum, &addrOffset](CcuLoopGroup group, CcuLoop loop) {
              return CcuLoopGroupAddLoopFromVarV2(group, loop, iterNum.handle, addrOffset.handle,
                                                  0);
          })
    {
    }

private:
    friend class LoopGroup;
    using Join = std::function<CcuResult(CcuLoopGroup, CcuLoop)>;

    Loop(const Func &body, Join join) : join_(std::move(join))
    {
        if (body.arity_)
            detail::Refuse("a loop's body has parameters; capture instead");
        detail::Check(CcuLoopCreate(&handle), "cannot create a loop");
        detail::Check(_CcuLoopBodyEnter(handle), "cannot begin a loop's body");
        body.body_(nullptr);
        detail::Check(_CcuLoopBodyExit(handle), "cannot end a loop's body");
    }

    Join join_;
};

/* The loops run where it is made. */
class LoopGroup
{
public:
    CcuLoopGroup handle = 0;

    LoopGroup(const LoopGroupConfig &config, uint32_t maxLoopNum, const std::vector<Loop> &loops)
    {
        Fill(CcuLoopGroupCreate(&handle, maxLoopNum, &config), loops);
    }

    LoopGroup(const LoopGroupCfg &cfg, uint32_t maxLoopNum, const std::vector<Loop> &loops)
    {
        Fill(CcuLoopGroupCreateCfg(&handle, maxLoopNum, &cfg), loops);
    }

    LoopGroup(const Variable &parallel, const Variable &offset, uint32_t maxLoopNum,
              const std::vector<Loop> &loops)
    {
        Fill(CcuLoopGroupCreateFromVar(&handle, maxLoopNum, parallel.handle, offset.handle), loops);
    }

    /* A V2 form, which throws CCU_E_NOT_SUPPORT. */
    LoopGroup(const Variable &parallel, const Variable &offset, const Variable &varOffset,
              uint32_t maxLoopNum, const std::vector<Loop> &loops)
    {
        Fill(CcuLoopGroupCreateFromVarV2(&handle, maxLoopNum, parallel.handle, offset.handle,
                                         varOffset.handle),
             loops);
    }

private:
    void Fill(CcuResult created, const std::vector<Loop> &loops) const
    {
        detail::Check(created, "cannot create a loop group");
        for (const Loop &loop : loops)
            detail::Check(loop.join_(handle, loop.handle), "cannot add a loop to a group");
    }
};

} // namespace ccu
} // namespace AscendC

#endif
