/* device.h - logical devices. They own streams and name ranks; the work runs on the CPU. */
#ifndef TUTTI_STREAM_DEVICE_H
#define TUTTI_STREAM_DEVICE_H

#include "stream/stream.h"

enum { TUTTI_NO_DEVICE = -1 };

/* TUTTI_DEVICES, as it stood at the first call that succeeded. */
tutti_status tutti_device_count(int *count);

/* The device that this thread has set, or TUTTI_NO_DEVICE. */
int tutti_device_current(void);

/* The default stream of this thread's device (device 0 if it has none), if that has been used. */
tutti_stream *tutti_device_default_stream_if_any(void);

#endif
