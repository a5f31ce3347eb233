# Oclgrind finds no race, no barrier that diverges and no access out of bounds.
. gpu.bash
need opencl && need oclgrind
build_opencl_judge
oclgrind --data-races "$SCRATCH/judge" 2>&1 | grep -v ' 0 wrong$' || echo 'no finding'
