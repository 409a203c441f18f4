/* float_mode.h - the calling thread's floating-point mode.
 *
 * The default mode rounds to nearest, keeps subnormals and traps nothing. Compilers move
 * arithmetic across a change of mode, so do it in a function that they cannot inline.
 */
#ifndef TUTTI_KERNEL_FLOAT_MODE_H
#define TUTTI_KERNEL_FLOAT_MODE_H

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)
#include <xmmintrin.h>

typedef unsigned tutti_float_mode;
#define TUTTI_FLOAT_MODE_DEFAULT ((tutti_float_mode)_MM_MASK_MASK)

static inline tutti_float_mode tutti_float_mode_get(void)
{
    return _mm_getcsr();
}

static inline void tutti_float_mode_set(tutti_float_mode mode)
{
    _mm_setcsr(mode);
}

static inline bool tutti_float_mode_is_default(void)
{
    return (tutti_float_mode_get() & ~(unsigned)_MM_EXCEPT_MASK) == TUTTI_FLOAT_MODE_DEFAULT;
}

#elif defined(__aarch64__)

typedef uint64_t tutti_float_mode;
#define TUTTI_FLOAT_MODE_DEFAULT ((tutti_float_mode)0)

static inline tutti_float_mode tutti_float_mode_get(void)
{
    tutti_float_mode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void tutti_float_mode_set(tutti_float_mode mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}

static inline bool tutti_float_mode_is_default(void)
{
    return tutti_float_mode_get() == TUTTI_FLOAT_MODE_DEFAULT;
}

#else
#include <fenv.h>

typedef struct tutti_float_mode {
    bool saved;
    fenv_t environment;
} tutti_float_mode;
#define TUTTI_FLOAT_MODE_DEFAULT ((tutti_float_mode){.saved = false})

static inline tutti_float_mode tutti_float_mode_get(void)
{
    tutti_float_mode mode = {.saved = true};
    fegetenv(&mode.environment);
    return mode;
}

static inline void tutti_float_mode_set(tutti_float_mode mode)
{
    fesetenv(mode.saved ? &mode.environment : FE_DFL_ENV);
}

/* An fenv_t is opaque, so assume the worst. */
static inline bool tutti_float_mode_is_default(void)
{
    return false;
}

#endif
#endif
