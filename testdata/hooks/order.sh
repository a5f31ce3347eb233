# Capitals sort first, callees come before callers, a cycle ends, and `functions` follows the hooks.
tirsched calls.py -r calls.yaml -D tile=2 --trace - -o /dev/null | grep -v 'sch\.get_'
