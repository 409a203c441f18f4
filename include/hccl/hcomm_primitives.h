/* hcomm_primitives.h - programs include it from this folder too. */
#include <hcomm/hcomm_primitives.h>
