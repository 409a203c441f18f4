if HAVE_PMIX
pkglib_LTLIBRARIES += lib/tutti/launcher-pmix.la
lib_tutti_launcher_pmix_la_SOURCES = %D%/pmix.c
lib_tutti_launcher_pmix_la_CFLAGS = $(AM_CFLAGS) $(PMIX_CFLAGS)
lib_tutti_launcher_pmix_la_LDFLAGS = $(PLUGIN_LINK)
lib_tutti_launcher_pmix_la_LIBADD = $(PMIX_LIBS)
endif
