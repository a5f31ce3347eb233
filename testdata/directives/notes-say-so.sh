for step in set_estimate memoize async atomic allow_race_conditions store_in; do
    tirsched help $step | grep 'no code\|emitted C'
done
