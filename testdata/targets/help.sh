tirsched list targets | grep -v /
tirsched list targets | grep rtx-3090
tirsched help qcom/adreno-opencl
