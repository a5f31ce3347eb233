refused() {
    sed "$1" input.py | tirsched - -e "${2-}sch.skip_zeros('Y')" 2>&1 | grep -o 'error: .*'
}
refused '' 'sch.split(sch.get_loops("Y")[0], [5, 2]); '
refused 's/float32/int32/g'
refused 's/T.float32(0)) \*/T.float32(1)) */'
refused 's/vx + vr/vx * 2 + vr/g'
refused 's/2 <= /3 <= /; s/< 11/< 4/; s/% 2 == 0/% 4 == 0/'
refused 's/8, 4/8, 80/; s/3 - vr/vr/; s/(8, 5)/(8, 40)/; s/< 11/< 81/'
refused 's/grid(10, 8, 4)/grid(T.int8(10), 8, T.int8(4))/'
