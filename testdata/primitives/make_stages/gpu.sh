# The GPU rules take plain loops once they are stages.
tirsched input.py -e 'sch.make_stages(); sch.allow_regrouping()' --rules default -t cuda --werror --verify --report -o "$SCRATCH/out.py"
