# Formatting twice changes nothing, and formatting once changes no structure.
for file in *.py; do
    tirsched fmt "$file" -o "$SCRATCH/$file"
    tirsched fmt --check "$SCRATCH/$file"
    tirsched diff "$file" "$SCRATCH/$file"
    echo "$file"
done
