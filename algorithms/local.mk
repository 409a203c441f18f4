# One file and one module for each family.
pkglib_LTLIBRARIES += lib/tutti/mesh.la lib/tutti/nhr.la lib/tutti/ring.la

lib_tutti_mesh_la_SOURCES = %D%/mesh.c
lib_tutti_mesh_la_LDFLAGS = $(PLUGIN_LINK)

lib_tutti_nhr_la_SOURCES = %D%/nhr.c
lib_tutti_nhr_la_LDFLAGS = $(PLUGIN_LINK)

lib_tutti_ring_la_SOURCES = %D%/ring.c
lib_tutti_ring_la_LDFLAGS = $(PLUGIN_LINK)
