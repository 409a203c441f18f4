ALGCONFIG_TESTS = %D%/names %D%/syntax %D%/meaning %D%/properties
check_PROGRAMS += $(ALGCONFIG_TESTS)
TESTS += $(ALGCONFIG_TESTS) %D%/commands.test %D%/page.test
EXTRA_DIST += %D%/commands.test %D%/page.test %D%/cluster.h

tests_algconfig_names_LDADD = $(UNIT_LIBS)
tests_algconfig_syntax_LDADD = $(UNIT_LIBS)
tests_algconfig_meaning_LDADD = $(UNIT_LIBS)
tests_algconfig_properties_LDADD = $(UNIT_LIBS)
