# Each is proved, and computes the same.
tirsched kinds.py -e 'sch.make_stages()' -f '*' --werror --verify | grep -Ev '^ *(#|@|$|T\.(reads|writes))' | sed 's/^\( *def [a-z_]*\).*/\1/'
