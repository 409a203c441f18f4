# One file and one module for each family.
pkglib_LTLIBRARIES += lib/tutti/ahc.la
lib_tutti_ahc_la_SOURCES = %D%/ahc.c
lib_tutti_ahc_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/ahc_broke.la
lib_tutti_ahc_broke_la_SOURCES = %D%/ahc_broke.c
lib_tutti_ahc_broke_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/bruck.la
lib_tutti_bruck_la_SOURCES = %D%/bruck.c
lib_tutti_bruck_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/circulant.la
lib_tutti_circulant_la_SOURCES = %D%/circulant.c
lib_tutti_circulant_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/double_binary_tree.la
lib_tutti_double_binary_tree_la_SOURCES = %D%/double_binary_tree.c
lib_tutti_double_binary_tree_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/knomial.la
lib_tutti_knomial_la_SOURCES = %D%/knomial.c
lib_tutti_knomial_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/mesh.la
lib_tutti_mesh_la_SOURCES = %D%/mesh.c
lib_tutti_mesh_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/mesh2d.la
lib_tutti_mesh2d_la_SOURCES = %D%/mesh2d.c
lib_tutti_mesh2d_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/nb.la
lib_tutti_nb_la_SOURCES = %D%/nb.c
lib_tutti_nb_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/nhr.la
lib_tutti_nhr_la_SOURCES = %D%/nhr.c
lib_tutti_nhr_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/nhr_v1.la
lib_tutti_nhr_v1_la_SOURCES = %D%/nhr_v1.c
lib_tutti_nhr_v1_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/pairwise.la
lib_tutti_pairwise_la_SOURCES = %D%/pairwise.c
lib_tutti_pairwise_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/pipeline.la
lib_tutti_pipeline_la_SOURCES = %D%/pipeline.c
lib_tutti_pipeline_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/recursive_doubling.la
lib_tutti_recursive_doubling_la_SOURCES = %D%/recursive_doubling.c
lib_tutti_recursive_doubling_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/rhd.la
lib_tutti_rhd_la_SOURCES = %D%/rhd.c
lib_tutti_rhd_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/ring.la
lib_tutti_ring_la_SOURCES = %D%/ring.c
lib_tutti_ring_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/star.la
lib_tutti_star_la_SOURCES = %D%/star.c
lib_tutti_star_la_LDFLAGS = $(PLUGIN_LINK)

# Users build this one themselves, against an installed Tutti.
EXTRA_DIST += examples/plugin/swing.c
