"""The MPIs that Tutti is raced against, and how to start each at its best on one host."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Peer:
    name: str
    folder: str | None  # below the build folder's "peers"; None for the system's Open MPI
    options: str  # of mpirun
    settings: str  # environment variables
    when_crowded: str  # further ones, which make it yield to the ranks that share its core

    def home(self, build: Path) -> Path:
        return build / "peers" / self.folder if self.folder else build / "bench"

    def command(self, build: Path, ranks: int) -> list[str]:
        """Starts bench/compare, with rank r on core r modulo the cores."""
        home = self.home(build)
        is_crowded = ranks > len(os.sched_getaffinity(0))
        settings = f"{self.settings} {self.when_crowded if is_crowded else ''}".split()
        return [
            "env",
            *(setting.format(home=home) for setting in settings),
            str(home / "bin" / "mpirun") if self.folder else "mpirun",
            *shlex.split(self.options),
            *("-n", str(ranks), str(home / "compare")),
        ]


OMPI = "--allow-run-as-root --map-by core:oversubscribe --bind-to core:overload-allowed"
OMPI_YIELDS = "OMPI_MCA_mpi_yield_when_idle=1"
OMPI_SM = "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,sm"
UCX = "UCX_TLS=self,sm OMPI_MCA_opal_common_ucx_tls=any OMPI_MCA_opal_common_ucx_devices=any"
UCC = "OMPI_MCA_coll_ucc_enable=1 OMPI_MCA_coll_ucc_priority=100 UCC_TLS=ucp,self"
HYDRA = "-launcher fork -iface lo"
MPICH_YIELDS = (
    "MPIR_CVAR_CH4_PROGRESS_THROTTLE=1 MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT=1"
)
INTEL = "I_MPI_ROOT={home} PATH={home}/bin:/usr/bin:/bin I_MPI_FABRICS=shm I_MPI_PIN_ORDER=range"
INTEL += " I_MPI_PIN_PROCESSOR_LIST=allcores"
INTEL_YIELDS = "I_MPI_THREAD_YIELD=2 I_MPI_SPIN_COUNT=1"

PEERS = [
    Peer("Open MPI 4", None, OMPI, "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader", OMPI_YIELDS),
    Peer("Open MPI 5 + UCX", "openmpi", OMPI, f"OMPI_MCA_pml=ucx {UCX}", OMPI_YIELDS),
    Peer("Open MPI 5 + UCC", "openmpi", OMPI, f"{OMPI_SM} {UCX} {UCC}", OMPI_YIELDS),
    Peer("MPICH", "mpich", f"{HYDRA} -bind-to core", "", MPICH_YIELDS),
    Peer("Intel MPI", "intel", HYDRA, INTEL, INTEL_YIELDS),
    Peer("Intel MPI, AVX2", "intel", HYDRA, f"{INTEL} I_MPI_SHM=clx_avx2", INTEL_YIELDS),
]
