tirsched list intrinsics
