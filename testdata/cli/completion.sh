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

# The other shells, where they are installed.
if command -v fish >/dev/null; then
    fish_words() { HOME=$SCRATCH fish -c "tirsched list fish-completion | source; complete -C '$1'" | cut -f 1; }
    [ "$(fish_words 'tirsched fmt --dia' | sort | xargs)" = '--diagnostics --dialect' ]
    [ "$(fish_words 'tirsched a.py --rules gpu.Matmul,gpu.Fa')" = gpu.Matmul,gpu.Fallback ]
fi
if command -v zsh >/dev/null; then
    zsh -fc '_arguments() { print -l -- $@ }; words=(tirsched show --f) CURRENT=3
        source <(tirsched list zsh-completion)' | grep -c -- '--format=.*(text json dot csv)' >/dev/null
fi
