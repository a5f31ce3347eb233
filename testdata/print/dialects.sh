for dialect in 0.27 0.26 classic; do
    tirsched fmt dialects.py --dialect $dialect | tee "$SCRATCH/converted.py"
    tirsched diff dialects.py "$SCRATCH/converted.py"
done
