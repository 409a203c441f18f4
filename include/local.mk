# Headers go below $(includedir)/tutti, so that hccl/ and acl/ shadow no real CANN.
hcclincludedir = $(pkgincludedir)/hccl
hcclinclude_HEADERS = %D%/hccl/hccl.h %D%/hccl/hccl_comm.h %D%/hccl/hccl_types.h

aclincludedir = $(pkgincludedir)/acl
aclinclude_HEADERS =

tuttiincludedir = $(pkgincludedir)/tutti
tuttiinclude_HEADERS = %D%/tutti/tutti.h
