for rules in gpu.Matmol Fallback nothing '' 'default,' 'gpu.GEMV gpu.Fallback' 'gpu.GEMV(2)' \
    'gpu.LowBatchGEMV(buckets=2)' 'gpu.LowBatchGEMV(0)' 'gpu.LowBatchGEMV(2, bucket=2)' \
    'gpu.LowBatchGEMV(2' 'adreno.LayoutTransform(maybe)'; do
    tirsched maps.py --rules "$rules" -t cuda 2>&1 || echo "exit $?"
done
