/* securec.h - the bounded string functions that programs written for CANN get from its headers.
 *
 * `destMax` is the room at `dest`, in bytes. Those that return errno_t give EOK, EINVAL for a NULL
 * pointer, or ERANGE if the room is 0 or too small.
 */
#ifndef TUTTI_SECUREC_H
#define TUTTI_SECUREC_H

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#ifndef EOK
#define EOK 0
#endif

typedef int errno_t;

/* Fills all the room, even if `count` is more. */
static inline errno_t memset_s(void *dest, size_t destMax, int c, size_t count)
{
    if (!dest)
        return EINVAL;
    memset(dest, c, count < destMax ? count : destMax);
    return destMax && count <= destMax ? EOK : ERANGE;
}

static inline errno_t memmove_s(void *dest, size_t destMax, const void *src, size_t count)
{
    if (!dest || !src)
        return EINVAL;
    if (!destMax || count > destMax)
        return ERANGE;
    memmove(dest, src, count);
    return EOK;
}

static inline errno_t memcpy_s(void *dest, size_t destMax, const void *src, size_t count)
{
    return memmove_s(dest, destMax, src, count);
}

/* Copies up to `count` characters and a terminator. If they do not fit, `dest` is left empty. */
static inline errno_t strncpy_s(char *dest, size_t destMax, const char *src, size_t count)
{
    size_t length = 0;

    if (!dest || !src)
        return EINVAL;
    if (!destMax)
        return ERANGE;
    while (length < count && src[length])
        length++;
    if (length >= destMax) {
        *dest = '\0';
        return ERANGE;
    }
    memmove(dest, src, length);
    dest[length] = '\0';
    return EOK;
}

static inline errno_t strcpy_s(char *dest, size_t destMax, const char *src)
{
    return strncpy_s(dest, destMax, src, destMax);
}

/* These return the length of the text, or -1 if it was cut short. `count` is the longest wanted. */
__attribute__((format(printf, 4, 0))) static inline int
vsnprintf_s(char *dest, size_t destMax, size_t count, const char *format, va_list arguments)
{
    const size_t room = count < destMax ? count + 1 : destMax;
    const int length = dest && format ? vsnprintf(dest, room, format, arguments) : -1;

    return length >= 0 && (size_t)length < room ? length : -1;
}

__attribute__((format(printf, 4, 5))) static inline int
snprintf_s(char *dest, size_t destMax, size_t count, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const int length = vsnprintf_s(dest, destMax, count, format, arguments);
    va_end(arguments);
    return length;
}

__attribute__((format(printf, 3, 4))) static inline int sprintf_s(char *dest, size_t destMax,
                                                                  const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const int length = vsnprintf_s(dest, destMax, destMax, format, arguments);
    va_end(arguments);
    return length;
}

#endif
