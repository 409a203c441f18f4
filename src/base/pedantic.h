/* pedantic.h - whether to refuse what only Tutti accepts. Any thread may ask. */
#ifndef TUTTI_BASE_PEDANTIC_H
#define TUTTI_BASE_PEDANTIC_H

#include <stdbool.h>

/* TUTTI_PEDANTIC, as it stood at the first call. */
bool tutti_is_pedantic(void);

#endif
