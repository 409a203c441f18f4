# The one Makefile. Each folder's local.mk appends to the lists that start here.
ACLOCAL_AMFLAGS = -I m4

# The only one of Autoconf's definitions that is used. Each further argument slows Libtool.
DEFS = -DPACKAGE_VERSION=\"$(PACKAGE_VERSION)\"
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/include -I$(top_srcdir)/src $(SODIUM_CFLAGS) $(JANSSON_CFLAGS)
AM_CFLAGS = $(TUTTI_CFLAGS)
AM_LDFLAGS = -pthread
PLUGIN_LINK = $(AM_LDFLAGS) -module -avoid-version

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
noinst_LTLIBRARIES = lib/libcore.la
check_LTLIBRARIES =
pkglib_LTLIBRARIES =
TESTS =
CLEANFILES =
EXTRA_DIST = src/libtutti.map README.md CONTRIBUTING.md docs

# All of the library's code. Unit tests link this, to reach what libtutti.so hides.
lib_libcore_la_SOURCES =
# A small call passes through a dozen files, and inlining across them saves it much.
lib_libcore_la_CFLAGS = $(AM_CFLAGS) $(LTO_CFLAGS) $(HWLOC_CFLAGS)
lib_libcore_la_LIBADD = -lltdl -lm $(HWLOC_LIBS) $(SODIUM_LIBS) $(JANSSON_LIBS)

lib_LTLIBRARIES = lib/libtutti.la
lib_libtutti_la_SOURCES =
lib_libtutti_la_LIBADD = lib/libcore.la
# nodelete: the library's threads may outlive a dlclose.
lib_libtutti_la_LDFLAGS = $(AM_LDFLAGS) $(LTO_CFLAGS) -version-info 0:0:0 -Wl,-z,nodelete \
	-Wl,-Bsymbolic-functions -Wl,--version-script=$(srcdir)/src/libtutti.map
EXTRA_lib_libtutti_la_DEPENDENCIES = src/libtutti.map

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = tutti.pc

# The library looks for plugins in the folder "tutti" beside itself, installed or not.
all-local: lib/libtutti.la
	$(AM_V_at)$(LN_S) -fn ../tutti/.libs lib/.libs/tutti

include $(top_srcdir)/include/local.mk
include $(top_srcdir)/src/local.mk
include $(top_srcdir)/src/analyze/local.mk
include $(top_srcdir)/src/ccu/local.mk
include $(top_srcdir)/src/hcomm/local.mk
include $(top_srcdir)/src/kernel/local.mk
include $(top_srcdir)/src/mc2/local.mk
include $(top_srcdir)/src/cli/local.mk
include $(top_srcdir)/algorithms/local.mk
include $(top_srcdir)/plugins/local.mk
include $(top_srcdir)/plugins/pmix/local.mk
include $(top_srcdir)/plugins/verbs/local.mk
include $(top_srcdir)/bindings/mpi/local.mk
include $(top_srcdir)/bindings/python/local.mk
include $(top_srcdir)/examples/local.mk
include $(top_srcdir)/bench/local.mk
include $(top_srcdir)/tests/local.mk
