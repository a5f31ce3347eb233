tirsched maps.py -f row_max --rules gpu.Fallback -t webgpu --only-changed
