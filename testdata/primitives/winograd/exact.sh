# On verify's inputs with ties the plain sum is exact, and this one is not. A wrong factor still shows.
tirsched exact.py -e 'sch.winograd("Y", 4)' -o "$SCRATCH/out.py"
tirsched verify exact.py "$SCRATCH/out.py"
sed 's/0\.84375/0.84376/' "$SCRATCH/out.py" | tirsched verify exact.py - 2>/dev/null | cut -d: -f1,2
