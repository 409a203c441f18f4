/* device.h - logical devices and their contexts. They own streams and name ranks; the work runs on
 * the CPU.
 *
 * Any thread may call these functions. A device's own context lasts as long as the process, and so
 * does its default stream, so that releasing a device takes nothing away from another thread.
 */
#ifndef TUTTI_STREAM_DEVICE_H
#define TUTTI_STREAM_DEVICE_H

#include "stream/stream.h"

enum { TUTTI_NO_DEVICE = -1 };

/* TUTTI_DEVICES, as it stood at the first call that succeeded. */
tutti_status tutti_device_count(int *count);

/* The device of this thread's context, or else the fallback, which is at first TUTTI_NO_DEVICE. */
int tutti_device_current(void);
void tutti_device_set_fallback(int id);

/* The device on which this thread works: the one that it has set, or else 0. */
int tutti_device_in_use(void);

/* Makes the own context of a valid `id` this thread's, and adds a reference to it. */
tutti_status tutti_device_set(int id);

/* The same with no reference, for a thread of the library that works on its behalf. */
void tutti_device_borrow(int id);

/* Drops one reference, or all. After the last it waits for the streams of the device's own
 * context, and unsets that in this thread. False if there was nothing to release. */
bool tutti_device_release(int id, bool all);

/* Walks the streams of a device, starting from NULL. */
tutti_stream *tutti_device_next_stream(int id, const tutti_stream *previous);

/* Creates a stream in this thread's context (that of device 0 if it has none). */
tutti_status tutti_device_create_stream(tutti_stream **stream);

/* Destroys a stream of the program, and all that refers to it. False if the handle is not live. */
bool tutti_device_destroy_stream(const void *handle);

/* Whether the stream is of this thread's context. */
bool tutti_device_has_stream(tutti_stream *stream);

/* That context's default stream, made on first use. */
tutti_status tutti_device_default_stream(tutti_stream **stream);

/* The same, if it has been used. */
tutti_stream *tutti_device_default_stream_if_any(void);

/* ---- Contexts, by their handles ---- */

/* Makes one on a valid device, and makes it this thread's. */
tutti_status tutti_device_context_create(int device, void **handle);

/* False if the handle is not live. */
bool tutti_device_context_describe(const void *handle, bool *is_created);
bool tutti_device_context_enter(const void *handle);

/* For a created one. Waits for its streams, and destroys the default one. */
bool tutti_device_context_destroy(const void *handle);

/* For a thread that has a device. */
tutti_status tutti_device_context_current(void **handle);

#endif
