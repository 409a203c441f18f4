/* interface.h - which of this host's addresses to give out. */
#ifndef TUTTI_NET_INTERFACE_H
#define TUTTI_NET_INTERFACE_H

#include "net/address.h"

/* Whether the settings name an address or an interface. Otherwise the choice is a guess. */
bool tutti_interface_is_named(const tutti_settings *settings);

/* Whether any of these is an address of this host. */
bool tutti_interface_owns_any(const tutti_ip *addresses, size_t count);

/* A setting that matches nothing is HCCL_E_PARA, and the message lists what there is. */
tutti_status tutti_interface_choose(const tutti_settings *settings, tutti_ip *ip);

/* Fills `others`, as far as it has room, with further addresses at which other hosts may reach
 * this. */
void tutti_interface_list_others(const tutti_settings *settings, const tutti_ip *chosen,
                                 tutti_ip *others, size_t room);

#endif
