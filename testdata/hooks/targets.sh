# gpu_shared is refused on a CPU target, so the warnings show which target each function got.
cat >"$SCRATCH/recipe.yaml" <<END
target: llvm
hooks:
  npu:
    target: cuda
    steps: &steps
      - wrap: A
      - {store_in: {block: A_global, memory: gpu_shared}, optional: true}
  dsp: {steps: *steps}
END
on_cpu() { tirsched targets.py -r "$SCRATCH/recipe.yaml" "$@" -o /dev/null 2>&1 | grep 'in function'; }
echo "with the recipe's target"
on_cpu
echo "with -t"
on_cpu -t metal
