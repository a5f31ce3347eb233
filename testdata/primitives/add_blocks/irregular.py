@T.prim_func(s_tir=True)
def main(A: T.Buffer((8, 8), "int32"), L: T.Buffer((8,), "int32"), N: T.Buffer((8,), "int32")):
    for t in range(2):
        for i in range(1, 8):
            for j in range(i):
                A[i, j] = A[i - 1, j] + A[i, j] % 3
    for i in range(8):
        N[i] = 0
        while N[i] < L[i] % 5:
            N[i] += 2
        for j in range(8):
            if A[i, j] == 0:
                break
            N[i] += 1
