TESTS += %D%/models.test
EXTRA_DIST += %D%/models.test %D%/memory.pml %D%/orders.pml %D%/slots.pml %D%/loan.pml \
	%D%/recall.pml %D%/unmap.pml %D%/bell.pml
