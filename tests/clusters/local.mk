# The tests of ../hccl again, on several hosts; and what passes between hosts.
check_PROGRAMS += %D%/traffic
tests_clusters_traffic_LDADD = $(HCCL_TEST_LIBS)
tests_clusters_traffic_LDFLAGS = $(TEST_LINK)

# `make check NAMESPACE_TESTS=` leaves out the repeat of host_ids.test.
NAMESPACE_TESTS = %D%/namespaces.test
CLUSTER_TESTS = %D%/tcp.test %D%/host_ids.test %D%/traffic.test
TESTS += $(CLUSTER_TESTS) $(NAMESPACE_TESTS)
EXTRA_DIST += $(CLUSTER_TESTS) %D%/namespaces.test %D%/hosts.sh %D%/suite.sh
