# Each kernel agrees with its serial form on OpenCL.
. gpu.bash
need opencl
build_opencl_judge
"$SCRATCH/judge"
