# TVM passes a kernel the address of a variable on the host, even of one that is set once.
tirsched check host-variable.py
