# An init runs when all reduce axes are at their start.
. ./lower.bash
lower row_sums
