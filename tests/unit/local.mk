check_PROGRAMS += %D%/cache %D%/common_room
TESTS += %D%/cache %D%/common_room %D%/layers.test
EXTRA_DIST += %D%/layers.test
%C%_cache_LDADD = $(UNIT_LIBS)
%C%_cache_LDFLAGS = $(TEST_LINK)
%C%_common_room_LDADD = $(UNIT_LIBS)
%C%_common_room_LDFLAGS = $(TEST_LINK)
