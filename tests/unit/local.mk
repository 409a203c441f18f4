check_PROGRAMS += %D%/common_room
TESTS += %D%/common_room %D%/layers.test
EXTRA_DIST += %D%/layers.test
%C%_common_room_LDADD = $(UNIT_LIBS)
%C%_common_room_LDFLAGS = $(TEST_LINK)
