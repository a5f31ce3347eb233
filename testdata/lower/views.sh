# Matches and views become offsets; a view of another type stays a pointer. Strides are parameters.
. ./lower.bash
lower windows
lower views
