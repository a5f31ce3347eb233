# verify --native, and --verify-native.
set +e
cd ../verify || exit
tirsched verify --native matmul.py tiled.py
tirsched verify --native matmul.py tiled.py --bind n=300
sed 's/vk\] \* B\[vk/vk] * B[T.max(vk, 1)/' tiled.py | tirsched verify --native matmul.py - | sed 's/ is .* (with/ ... (with/'
echo "[exit ${PIPESTATUS[1]}]"
tirsched ../cpu/matmul.py --rules default -t native --verify-native -o "$SCRATCH/out.py" && echo written
