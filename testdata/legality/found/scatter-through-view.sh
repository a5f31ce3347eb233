tirsched scatter-through-view.py -r scatter-through-view.yaml --intrinsics scatter-through-view.intrinsics.py
