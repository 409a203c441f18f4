# A program as one writes it for CANN: neither this file nor the sources know of Tutti.
#
#     export ASCEND_HOME_PATH=$(tutti info --cann-home)
#     make threads && ./threads 4
#     make processes && mpirun -n 4 ./processes

ifndef ASCEND_HOME_PATH
$(error set ASCEND_HOME_PATH to the folder that holds include/ and lib64/)
endif

MPICXX = mpicxx
CXXFLAGS = -std=c++14 -O2 -Wall -Wextra -Werror -pthread
CPPFLAGS = -I"$(ASCEND_HOME_PATH)/include"
LDFLAGS = -L"$(ASCEND_HOME_PATH)/lib64"
LDLIBS = -lhccl -lhcomm -lascendcl

all: threads processes

threads: threads.cpp step.o step.h
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) $(LDFLAGS) $< step.o $(LDLIBS) -o $@

processes: processes.cpp step.o step.h
	$(MPICXX) -DOMPI_SKIP_MPICXX $(CPPFLAGS) $(CXXFLAGS) $(LDFLAGS) $< step.o $(LDLIBS) -o $@

step.o: step.h

clean:
	$(RM) threads processes step.o

.PHONY: all clean
