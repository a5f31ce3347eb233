# Every command and option is in the man page, and in each shell's completion.
commands=$(tirsched --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
options=$(for command in $commands; do tirsched help "$command"; done | grep -o '^  ... --[a-z-]*' | cut -c 9- | sort -u)
sed 's/\\-/-/g' ../../man/tirsched.1 >"$SCRATCH/man"
for shell in bash zsh fish; do tirsched list $shell-completion >"$SCRATCH/$shell"; done
for word in $commands $options; do
    grep -L -w -e "$word" "$SCRATCH"/* | sed "s/^/$word is missing from /"
done
echo $commands
