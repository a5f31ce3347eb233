# Each product runs in a register tile, with no guard in it, whatever its extents.
for input in products.py convolutions.py; do
    tirsched $input --rules default -t 'llvm -mcpu=haswell' | awk '
        /^    def / { split($2, name, "(") }
        /^ *for .* in T\.(unroll|vectorized)/ { sub(/.* in T\./, ""); sub(/:$/, ""); tile = tile " " $0; next }
        /^ *for / { tile = "" }
        /with T.sblock/ { in_update = /_update"/; if (in_update) print name[1] ":" tile; tile = "" }
        in_update && /T.where|T.if_then_else/ { print "  guarded" }'
done
