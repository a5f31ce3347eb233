# Of three float16 temporaries, only the one that is read often and never copied is held in float32.
. ./lower.bash
lower reread
