# A row that no strip divides: no guard is left in the C, and all but the last columns are in vectors.
schedule() { tirsched "$1" odd-columns.py --rules default -t 'llvm -mcpu=znver3' --werror "${@:2}"; }
schedule apply --verify --verify-native | grep -E '^ *for '
schedule emit | sed -n '/^tirsched_tir_\|^int tir_/,$p' | grep -E '^ *(for|if|OMP)'
