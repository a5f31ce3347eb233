# gpu.Matmul would pad the minimum with zeros, and never write the border. Both kernels are too
# large to be run for a counterexample, so it is the lack of a proof that makes it decline.
tirsched unproved.py --rules default -t cuda --report --werror -o /dev/null 2>&1 | sed 's/; gpu.GEMV.*/)/'
