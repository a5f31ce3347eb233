tirsched scatter-of-untracked-value.py --rules default -t metal -o /dev/null 2>&1 | grep 'warning:'
