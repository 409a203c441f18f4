lib_libcore_la_SOURCES += %D%/cost.c %D%/cost.h
