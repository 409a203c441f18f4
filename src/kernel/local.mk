KERNEL_CFLAGS = $(AM_CFLAGS) -ffp-contract=off

lib_libcore_la_SOURCES += \
	%D%/isa.c %D%/isa.h %D%/kernel.h %D%/type.c \
	%D%/drive.c %D%/drive.h %D%/float_mode.h \
	%D%/combine.h %D%/format.h %D%/loop.h %D%/strings.h %D%/table.h %D%/vector.h

# A library per instruction set, since Automake has no flags per file.
noinst_LTLIBRARIES += %D%/libscalar.la
lib_libcore_la_LIBADD += %D%/libscalar.la
%C%_libscalar_la_SOURCES = %D%/scalar.c
%C%_libscalar_la_CFLAGS = $(KERNEL_CFLAGS)

# No CPU with AVX2 faults on PREFETCHW, so isa.c need not ask for it.
if X86_64
noinst_LTLIBRARIES += %D%/libavx2.la %D%/libavx512.la
lib_libcore_la_LIBADD += %D%/libavx2.la %D%/libavx512.la
%C%_libavx2_la_SOURCES = %D%/avx2.c
%C%_libavx2_la_CFLAGS = $(KERNEL_CFLAGS) -mavx2 -mf16c -mprfchw
%C%_libavx512_la_SOURCES = %D%/avx512.c
%C%_libavx512_la_CFLAGS = $(KERNEL_CFLAGS) -mavx512f -mavx512bw -mavx512vl -mavx512dq -mbmi2 \
	-mprfchw
endif

if AARCH64
noinst_LTLIBRARIES += %D%/libneon.la
lib_libcore_la_LIBADD += %D%/libneon.la
%C%_libneon_la_SOURCES = %D%/neon.c
%C%_libneon_la_CFLAGS = $(KERNEL_CFLAGS)
endif

