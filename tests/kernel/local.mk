check_LTLIBRARIES += %D%/libtrial.la
%C%_libtrial_la_SOURCES = %D%/reference.c %D%/reference.h %D%/trial.c %D%/trial.h

if X86_64
check_LTLIBRARIES += %D%/libemulated.la
%C%_libemulated_la_SOURCES = %D%/emulated_avx512.c
%C%_libemulated_la_CFLAGS = $(KERNEL_CFLAGS) -mavx2 -mf16c -Wno-psabi
%C%_libtrial_la_LIBADD = %D%/libemulated.la
endif

KERNEL_TESTS = %D%/layouts %D%/lookup %D%/values
check_PROGRAMS += $(KERNEL_TESTS)
TESTS += $(KERNEL_TESTS)
# For .ci/run, which installs what it needs.
EXTRA_DIST += %D%/arm.test

%C%_layouts_LDADD = %D%/libtrial.la $(UNIT_LIBS)
%C%_layouts_LDFLAGS = $(TEST_LINK)
%C%_lookup_LDADD = %D%/libtrial.la $(UNIT_LIBS)
%C%_lookup_LDFLAGS = $(TEST_LINK)
%C%_values_LDADD = %D%/libtrial.la $(UNIT_LIBS)
%C%_values_LDFLAGS = $(TEST_LINK)
