. ./try.bash
try tirsched check input.py
sed 's/for k in range/for k in T.parallel/' input.py >race.py
try tirsched check race.py | sed -n '1p; $p'
try tirsched check race.py -f double
sed 's/= A\[vi\]/= Z[vi]/' input.py >undefined.py
try tirsched check undefined.py | sed -n '1p; $p'
sed 's/i in range(16)/i in T.thread_binding(16, thread="threadIdx.x")/' input.py >wide.py
small='{"kind": "cuda", "max_num_threads": 8}'
try tirsched check wide.py -t "$small" | cut -d : -f 1-4 | sed -n '2p; /^\[/p'
try tirsched check wide.py -t "$small" --werror | cut -d : -f 1-4 | sed -n '2p; /^\[/p'
