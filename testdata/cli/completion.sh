. <(tirsched list bash-completion)
complete_line() {
    COMP_WORDS=(tirsched "$@") COMP_CWORD=$#
    _tirsched || true
    echo "$*: ${COMPREPLY[*]}"
}
complete_line conv
complete_line input.py --d
complete_line fmt --d
complete_line fmt --dialect 0
complete_line show --format = j
complete_line input.py --rules gpu.Matmul,gpu.Fa
complete_line input.py -t cud
complete_line list pri
complete_line help compute_
