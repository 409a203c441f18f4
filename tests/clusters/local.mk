# The tests of ../hccl again, on several hosts; and what passes between hosts.
check_PROGRAMS += %D%/traffic
tests_clusters_traffic_LDADD = $(HCCL_TEST_LIBS)
tests_clusters_traffic_LDFLAGS = $(TEST_LINK)

check_PROGRAMS += %D%/packets
TESTS += %D%/packets
tests_clusters_packets_LDADD = $(HCCL_TEST_LIBS)
tests_clusters_packets_LDFLAGS = $(TEST_LINK) -export-dynamic

CLUSTER_TESTS = %D%/tcp.test %D%/host_ids.test %D%/namespaces.test %D%/traffic.test
TESTS += $(CLUSTER_TESTS)
EXTRA_DIST += $(CLUSTER_TESTS) %D%/hosts.sh %D%/suite.sh
