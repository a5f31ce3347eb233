tirsched rows.py -f rms_norm --rules gpu.RMSNorm -t metal --only-changed
