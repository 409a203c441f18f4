#include "kernel/isa.h"

#include "kernel/strings.h"

#include <stdio.h>
#include <string.h>

bool tutti_has_slow_strings;

#ifdef __x86_64__
#include <cpuid.h>

__attribute__((constructor)) static void look_at_strings(void)
{
    enum { FSRM = 1 << 4 };
    unsigned eax, ebx, ecx, edx;
    tutti_has_slow_strings = !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) || !(edx & FSRM);
}

/* Clang's __builtin_cpu_supports does not know this one. */
static bool has_f16c(void)
{
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);
}

static bool has_avx2(void)
{
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && has_f16c();
}

static bool has_avx512(void)
{
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("bmi2");
}
#endif

static bool always(void)
{
    return true;
}

/* The best comes first. */
static const struct {
    const tutti_kernels *kernels;
    bool (*runs_here)(void);
} sets[] = {
#ifdef __x86_64__
    {&tutti_kernels_avx512, has_avx512},
    {&tutti_kernels_avx2, has_avx2},
#elif defined(__aarch64__)
    {&tutti_kernels_neon, always},
#endif
    {&tutti_kernels_scalar, always},
};

tutti_status tutti_kernels_find(const char *isa, const tutti_kernels **kernels)
{
    char choices[64] = "";

    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++) {
        if (!sets[i].runs_here())
            continue;
        const char *name = sets[i].kernels->isa;
        if (!*isa || strcmp(isa, name) == 0) {
            *kernels = sets[i].kernels;
            return TUTTI_OK;
        }
        const size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, "%s%s", used ? ", " : "", name);
    }
    return tutti_fail(HCCL_E_PARA,
                      "there are no kernels for an instruction set \"%s\" on this CPU; "
                      "unset TUTTI_ISA, or set it to one of: %s",
                      isa, choices);
}
