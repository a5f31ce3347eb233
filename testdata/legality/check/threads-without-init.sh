# TVM adds up the threads' values only for a block with an init; without one, they race.
sed 's/T.thread_binding(8, .*)/range(8)/' threads-without-init.py >"$SCRATCH/serial.py"
tirsched verify "$SCRATCH/serial.py" threads-without-init.py 2>&1 | head -1
tirsched check threads-without-init.py
