# Narrow floats are rounded after each operation. Only a division that may go negative rounds down.
. ./lower.bash
lower narrow
