# Oclgrind finds no race, no barrier that diverges and no access out of bounds.
. gpu.bash
need opencl && need oclgrind
build_opencl_judge
oclgrind --data-races "$SCRATCH/judge"
