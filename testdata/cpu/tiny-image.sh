# The windows of sixteen pixels are packed instead of the filters, unless those are constant or fewer.
packed() {
    sed "$1" tiny-image.py | tirsched - --rules default -t 'llvm -mcpu=haswell' --verify --werror "${@:2}" | grep -oE ' \+ X[a-z_]*\[.*'
}
packed ''
packed '' --prepack
packed 's/20/8/g'
