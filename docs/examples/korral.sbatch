#!/usr/bin/env bash
# A long N-body run with one rank for each GPU. Submit it again to go on from its checkpoint.
#SBATCH --nodes=16
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=12:00:00
#SBATCH --signal=TERM@300
set -euo pipefail

resume=()
[[ -f run.hdf5 ]] && resume=(--resume run.hdf5)
# Without a PMI plugin, each task would run the whole job alone. `srun --mpi=list` shows a site's.
# Slurm sends --signal to the ranks that srun starts. mpirun would follow a SIGTERM with SIGKILL a
# second later, so with it use --signal=B:USR1@300 and `exec mpirun korral ...`.
srun --mpi=pmix korral nbody collision:1000000000 --method tree --precision float --softening 0.001 \
  --dt 0.002 --steps 20000 --checkpoint run.hdf5 --checkpoint-interval 1800 "${resume[@]}" \
  --json summary.json --kokkos-map-device-id-by=mpi_rank
