TESTS += %D%/torch.test
EXTRA_DIST += %D%/torch.test %D%/hosts.sh %D%/killed.py %D%/operators.py %D%/ranks.py \
	%D%/training.py
