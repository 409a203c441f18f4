/* hccl_res_expt.h - upstream's experimental resource calls. Tutti declares them with the others. */
#include <hccl/hccl_res.h>
