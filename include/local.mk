# Headers go below $(includedir)/tutti, so that hccl/, hcomm/ and acl/ shadow no real CANN.
hcclincludedir = $(pkgincludedir)/hccl
hcclinclude_HEADERS = %D%/hccl/hccl.h %D%/hccl/hccl_comm.h %D%/hccl/hccl_rank_graph.h \
	%D%/hccl/hccl_sym_win.h %D%/hccl/hccl_types.h

hcommincludedir = $(pkgincludedir)/hcomm
hcomminclude_HEADERS = %D%/hcomm/hcomm_res_defs.h

aclincludedir = $(pkgincludedir)/acl
aclinclude_HEADERS = %D%/acl/acl.h %D%/acl/acl_base.h %D%/acl/acl_prof.h %D%/acl/acl_rt.h
aclerrorincludedir = $(aclincludedir)/error_codes
aclerrorinclude_HEADERS = %D%/acl/error_codes/rt_error_codes.h

tuttiincludedir = $(pkgincludedir)/tutti
tuttiinclude_HEADERS = %D%/tutti/algorithm.h %D%/tutti/transport.h %D%/tutti/tuner.h \
	%D%/tutti/tutti.h

# MC2.
hcclinclude_HEADERS += %D%/hccl/hccl_mc2.h
tuttiinclude_HEADERS += %D%/tutti/mc2.h

# The layer below the collectives.
pkginclude_HEADERS = %D%/securec.h
hcclinclude_HEADERS += %D%/hccl/hccl_launch.h %D%/hccl/hccl_res.h %D%/hccl/hccl_res_expt.h \
	%D%/hccl/hccl_channel.h %D%/hccl/hcomm_primitives.h
hcomminclude_HEADERS += %D%/hcomm/asccomm_primitives.h %D%/hcomm/asccomm_res_defs.h
hcomminclude_HEADERS += %D%/hcomm/hcomm_primitives.h %D%/hcomm/hcomm_primitives_expt.h \
	%D%/hcomm/hcomm_channel.h %D%/hcomm/hcomm_res.h %D%/hcomm/hcomm_res_entity_defs.h
