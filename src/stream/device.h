/* device.h - logical devices. They own streams and name ranks; the work runs on the CPU.
 *
 * Any thread may call these functions. A default stream lasts as long as the process, so that
 * releasing a device takes nothing away from another thread.
 */
#ifndef TUTTI_STREAM_DEVICE_H
#define TUTTI_STREAM_DEVICE_H

#include "stream/stream.h"

enum { TUTTI_NO_DEVICE = -1 };

/* TUTTI_DEVICES, as it stood at the first call that succeeded. */
tutti_status tutti_device_count(int *count);

/* The device that this thread has set, or TUTTI_NO_DEVICE. */
int tutti_device_current(void);

/* The device on which this thread works: the one that it has set, or else 0. */
int tutti_device_in_use(void);

/* Makes a valid `id` this thread's device, and adds a reference to it. */
tutti_status tutti_device_set(int id);

/* The same with no reference, for a thread of the library that works on its behalf. */
void tutti_device_borrow(int id);

/* Drops one reference, or all. After the last it waits for the device's streams, and unsets the
 * device in this thread. False if there was nothing to release. */
bool tutti_device_release(int id, bool all);

/* Walks the streams of a device, starting from NULL. */
tutti_stream *tutti_device_next_stream(int id, const tutti_stream *previous);

/* The default stream of the device in use, made on first use. */
tutti_status tutti_device_default_stream(tutti_stream **stream);

/* The default stream of this thread's device (device 0 if it has none), if that has been used. */
tutti_stream *tutti_device_default_stream_if_any(void);

#endif
