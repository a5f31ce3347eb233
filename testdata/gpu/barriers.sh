# The default rules' kernels get the barriers that they need, and no more.
for rule in gpu.Matmul gpu.Fallback; do
    tirsched emit ../examples/matmul.py --rules $rule -t cuda --lang tir |
        sed -E '1,/^ *def /d; s/T\.int64\((-?[0-9]+)\)/\1/g' | cut -c 1-140
done
