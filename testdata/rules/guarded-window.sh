# A rule takes no step that reads outside a buffer, even if only for some sizes.
tirsched guarded-window.py --rules default -t cuda --report --werror --verify --bind m=2 -o /dev/null
