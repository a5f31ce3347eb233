/* One float32 matmul in the interpreter and in unoptimized C: the best of several runs of each, in
 * processor time. The interpreter's time includes compiling and filling the inputs. */
#include "ir/interp/trial.h"
#include "ir/interp/verify.h"
#include "parser/module/module.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

enum { SIZE = 256, REPEATS = 9 };

static const char kernel[] =
    "@T.prim_func(s_tir=True)\n"
    "def matmul(A: T.Buffer((256, 256)), B: T.Buffer((256, 256)), C: T.Buffer((256, 256))):\n"
    "    for i, j, k in T.grid(256, 256, 256):\n"
    "        with T.sblock('C'):\n"
    "            vi, vj, vk = T.axis.remap('SSR', [i, j, k])\n"
    "            with T.init():\n"
    "                C[vi, vj] = 0.0\n"
    "            C[vi, vj] = C[vi, vj] + A[vi, vk] * B[vk, vj]\n";

typedef float Matrix[SIZE][SIZE];

static void multiply(Matrix a, Matrix b, Matrix c)
{
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++)
            for (int k = 0; k < SIZE; k++) {
                if (k == 0)
                    c[i][j] = 0;
                c[i][j] = c[i][j] + a[i][k] * b[k][j];
            }
}

static void copy_out(const Run *run, int param, Matrix matrix)
{
    const Cell *cells = run->program->params.items[param].storage->cells;
    for (int i = 0; i < SIZE * SIZE; i++)
        matrix[i / SIZE][i % SIZE] = (float)cells[i].f;
}

int main(void)
{
    Arena *arena = arena_new();
    const Func *func = read_func(arena, kernel, NULL);
    const Inputs inputs = {.budget = DEFAULT_VERIFY_BUDGET};
    Matrix *m = NEW_ARRAY(arena, Matrix, 4);
    double interpreted = INFINITY, native = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        clock_t start = clock();
        Run run = run_once(func, &inputs, (RunMode){0}, GARBAGE_NAN);
        interpreted = fmin(interpreted, (double)(clock() - start));
        for (int param = 0; param < 3; param++)
            copy_out(&run, param, m[param]);
        run_free(&run);
        start = clock();
        multiply(m[0], m[1], m[3]);
        native = fmin(native, (double)(clock() - start));
    }
    double error = 0;
    for (int i = 0; i < SIZE * SIZE; i++)
        error = fmax(error, fabsf(m[2][i / SIZE][i % SIZE] - m[3][i / SIZE][i % SIZE]));
    const double millions = (double)SIZE * SIZE * SIZE * CLOCKS_PER_SEC / 1e6;
    printf("interpreter  %4.0f million multiply-adds a second\n", millions / interpreted);
    printf("C at -O0     %4.0f million multiply-adds a second\n", millions / native);
    printf("ratio        %4.1f\nlargest difference between the results: %g\n", interpreted / native,
           error);
    arena_free(arena);
    return !(error < 1e-3);
}
