/* CUDA's mma and ldmatrix. In the "warp" scope a tile has a row for each of the 32 threads, laid
 * out as the PTX manual prescribes; in the "m16n8k8" scopes it keeps its shape, and TVM lays it
 * out. */
#include "targets/intrinsics/sketch.h"

#define EACH_THREAD "for tx in T.thread_binding(32, thread=\"threadIdx.x\"):\n "
#define STRIDES "\"s0\", \"s1\""

typedef struct {
    const char *name, *tag, *ptx;
    int depth; /* the k of a product of such operands */
} Number;

static const Number f16 = {"float16", "f16", "fp16", 16}, f32 = {"float32", "f32", "fp32", 16};
static const Number i8 = {"int8", "i8", "int8", 32}, i32 = {"int32", "i32", "int32", 16};
static const Number e4m3 = {"float8_e4m3fn", "e4m3", "e4m3", 32};
static const Number e5m2 = {"float8_e5m2", "e5m2", "e5m2", 32};

/* The thread and the slot for (row, column) of a tile of 16 rows: four threads share a row of each
 * quarter of the tile. */
static const char *warp_indices(Arena *arena, const char *row, const char *column, int columns)
{
    const int half = columns / 2, run = columns / 8;
    return arena_printf(arena,
                        "4 * (%s %% 8) + %s %% %d // %d, %d * (%s // %d) + %s // 8 * %d + %s %% %d",
                        row, column, half, run, 2 * run, column, half, row, run, column, run);
}

/* Where a description puts (row, column) of a tile, which has the terms along its rows if
 * `k_by_row`. The hardware then transposes it, though the descriptions of load and product both
 * pretend otherwise: that cancels out, as long as they are used together. */
static const char *tile_indices(const Catalog *c, const char *row, const char *column, int depth,
                                bool k_by_row)
{
    if (k_by_row && c->as_executed)
        return warp_indices(c->arena, column, row, depth);
    if (!k_by_row || depth == 16)
        return warp_indices(c->arena, row, column, depth);
    return arena_printf(c->arena,
                        "%s %% 16 // 4 + 4 * (%s %% 8), 8 * (%s // 8) + %s // 16 * 4 + %s %% 4",
                        row, column, column, row, row);
}

static Operand warp_tile(const char *name, Number number, int offset_factor)
{
    return (Operand){name, number.name, 32, number.depth / 2, SCOPE_WARP, offset_factor, NULL, 0};
}

/* Where in the tile in shared memory the row that a thread names begins. */
static const char *ldmatrix_offset(Number number, bool is_b, bool transposed)
{
    if (number.depth == 16)
        return transposed ? "shared.strides[0] * 8 * (tx // 16) + shared.strides[0] * (tx % 8) + "
                            "8 * (tx % 16 // 8)"
                          : "shared.strides[0] * (tx % 16) + 8 * (tx // 16)";
    if (transposed)
        return "shared.strides[0] * 8 * (tx // 16) + tx % 8 * shared.strides[0] + 16 * (tx % 16 // "
               "8)";
    /* ldmatrix cannot transpose bytes: TVM emits plain loads, and wants the stride here. */
    return is_b ? "shared.strides[0]" : "shared.strides[0] * (tx % 16) + 16 * (tx // 16)";
}

static void offer_ldmatrix(Catalog *c, Number number, bool is_b, bool transposed, bool dynamic)
{
    if (!catalog_offer(c, "mma_ldmatrix_%s_%s%s%s", number.tag, is_b ? "b" : "a",
                       transposed ? "_trans" : "", dynamic ? "_dyn" : ""))
        return;
    const bool k_by_row = is_b != transposed;
    const int rows = k_by_row ? number.depth : 16, columns = k_by_row ? 16 : number.depth;
    const Operand warp = warp_tile("warp", number, columns);
    const Operand shared = {
        "shared", number.name, rows, columns, dynamic ? SCOPE_SHARED_DYNAMIC : SCOPE_SHARED,
        columns,  STRIDES,     0};
    const char *code = arena_printf(c->arena,
                                    "%sT.ptx_legacy.ldmatrix(T.bool(%s), 4, \".b16\", warp.data, "
                                    "warp.elem_offset + %d * tx, %s, %s)",
                                    EACH_THREAD, k_by_row ? "True" : "False", warp.columns,
                                    operand_pointer(c->arena, &shared, false),
                                    ldmatrix_offset(number, is_b, transposed));
    c->sketch = (Sketch){SKETCH_COPY,
                         {rows, columns},
                         {warp, shared},
                         {tile_indices(c, "vi", "vj", number.depth, k_by_row), "vi, vj"},
                         0,
                         code};
}

static void offer_product(Catalog *c, Number in, Number out, bool a_transposed, bool b_transposed)
{
    if (!catalog_offer(c, "mma_%s%s%s%s%s", in.tag, in.tag, out.tag, a_transposed ? "_trans_a" : "",
                       b_transposed ? "_trans_b" : ""))
        return;
    Arena *arena = c->arena;
    const int k = in.depth, slots = k / 2;
    /* One instruction makes 8 of the 16 columns. */
    Text code = {.arena = arena};
    text_add(&code, EACH_THREAD);
    for (int half = 0; half < 2; half++)
        text_printf(
            &code,
            "%sT.ptx_legacy.mma(\"m16n8k%d\", \"row\", \"col\", \"%s\", \"%s\", \"%s\", A.data, "
            "A.elem_offset + tx * %d, B.data, B.elem_offset + tx * %d + %d, C.data, "
            "C.elem_offset + tx * 8 + %d, T.bool(False))",
            half ? "\n " : "", k, in.ptx, in.ptx, out.ptx, slots, slots, half * slots / 2,
            half * 4);
    c->sketch = (Sketch){
        SKETCH_ACCUMULATE,
        {16, 16, k},
        {warp_tile("A", in, a_transposed ? 16 : k), warp_tile("B", in, b_transposed ? k : 16),
         warp_tile("C", out, 16)},
        {a_transposed ? tile_indices(c, "vk", "vi", k, true) : warp_indices(arena, "vi", "vk", k),
         b_transposed ? warp_indices(arena, "vj", "vk", k) : tile_indices(c, "vk", "vj", k, true),
         warp_indices(arena, "vi", "vj", 16)},
        2,
        text_string(&code)};
}

static void offer_fill(Catalog *c, Number out)
{
    if (catalog_offer(c, "mma_fill_16x16_%s", out.tag))
        c->sketch =
            (Sketch){SKETCH_FILL,
                     {16, 16},
                     {warp_tile("C_warp", out, 1)},
                     {warp_indices(c->arena, "vi", "vj", 16)},
                     0,
                     EACH_THREAD "T.cuda.mma_fill_legacy(8, C_warp.data, C_warp.elem_offset)"};
}

static void offer_store(Catalog *c, Number out, Memory memory, bool by_loop)
{
    if (!catalog_offer(c, "mma_store_16x16_%s_%s_%s", out.tag, memory.tag,
                       by_loop ? "simple_" : ""))
        return;
    const Operand to = {"C", out.name, 16, 16, memory.scope, 1, STRIDES, 0};
    const char *code =
        by_loop
            ? EACH_THREAD "for local_id in range(8):\n  C[8 * (local_id % 4 // 2) + tx // 4, 8 * "
                          "(local_id // 4) + tx % 4 * 2 + local_id % 2] = C_warp[tx, local_id]"
            : arena_printf(c->arena,
                           "%sT.cuda.mma_store_legacy(16, 16, %s, C_warp.data, C_warp.elem_offset, "
                           "C.strides[0])",
                           EACH_THREAD, operand_pointer(c->arena, &to, true));
    c->sketch = (Sketch){SKETCH_COPY,
                         {16, 16},
                         {warp_tile("C_warp", out, 1), to},
                         {warp_indices(c->arena, "vi", "vj", 16), "vi, vj"},
                         1,
                         code};
}

/* The register at which an m16n8k8 operand starts: a load fills 8 for each 32 x 8 tile of A, and
 * for each 8 x 32 tile of B. */
static const char *first_register(Arena *arena, const Operand *operand, bool is_b)
{
    const char *n = operand->name;
    return arena_printf(arena, "(%s) * 8 + %s.elem_offset %s %s.strides[0] %% 32 // %s",
                        operand_tile_index(arena, operand, is_b ? 8 : 32, is_b ? 32 : 8), n,
                        is_b ? "%" : "//", n, is_b ? "8 * 2" : "16 * 4");
}

static void offer_small_load(Catalog *c, bool is_b)
{
    if (!catalog_offer(c, "mma_load_m16n8k8_f16_%s_shared_dyn", is_b ? "B" : "A"))
        return;
    const int rows = is_b ? 8 : 32, columns = is_b ? 32 : 8;
    const Operand from = {"src", f16.name, rows, columns, SCOPE_SHARED_DYNAMIC, 1, STRIDES, 0};
    const Operand to = {"dst", f16.name,         rows, columns, is_b ? SCOPE_MMA_B : SCOPE_MMA_A,
                        1,     "\"d0\", \"d1\"", 0};
    const char *code = arena_printf(
        c->arena, "%sT.ptx_legacy.ldmatrix(T.bool(%s), 4, \".b16\", dst.data, %s, %s, %s)",
        EACH_THREAD, is_b ? "True" : "False", first_register(c->arena, &to, is_b),
        operand_pointer(c->arena, &from, false),
        is_b ? "tx % 8 * src.strides[0] + tx // 8 * 8" : "tx * src.strides[0]");
    c->sketch = (Sketch){SKETCH_COPY, {rows, columns}, {from, to}, {"vi, vj", "vi, vj"}, 1, code};
}

static void offer_small_product(Catalog *c, Number out)
{
    if (!catalog_offer(c, "mma_sync_m16n8k8_f16f16%s", out.tag))
        return;
    const Operand a = {"A", f16.name, 16, 8, SCOPE_MMA_A, 1, "\"a0\", \"a1\"", 0};
    const Operand b = {"B", f16.name, 8, 8, SCOPE_MMA_B, 1, "\"b0\", \"b1\"", 0};
    const Operand sum = {"C", out.name, 16, 8, SCOPE_MMA_ACCUMULATOR, 1, "\"c0\", \"c1\"", 0};
    const char *row = "C.elem_offset // C.strides[0] // 8";
    const char *code = arena_printf(
        c->arena,
        "T.ptx_legacy.mma(\"m16n8k8\", \"row\", \"col\", \"float16\", \"float16\", \"%s\", A.data, "
        "%s, "
        "B.data, %s, C.data, (%s // 2 * 2 * (C.strides[0] // 8) + %s %% 2 + C.elem_offset %% "
        "C.strides[0] // 8 * 2) * 2, T.bool(False))",
        out.name, first_register(c->arena, &a, false), first_register(c->arena, &b, true), row,
        row);
    c->sketch = (Sketch){
        SKETCH_ACCUMULATE, {16, 8, 8}, {a, b, sum}, {"vi, vk", "vk, vj", "vi, vj"}, 2, code};
}

static void offer_small_accumulator(Catalog *c, Number out)
{
    Operand tile = {"dst", out.name, 16, 8, SCOPE_MMA_ACCUMULATOR, 1, NULL, 0};
    if (catalog_offer(c, "mma_init_m16n8k8_%s", out.tag))
        c->sketch = (Sketch){SKETCH_FILL,
                             {16, 8},
                             {tile},
                             {"vi, vj"},
                             0,
                             arena_printf(c->arena,
                                          "%sfor b in range(2):\n  for v in T.vectorized(2):\n   "
                                          "dst[b * 8 + tx // 4, tx %% 4 * 2 + v] = T.%s(0)",
                                          EACH_THREAD, out.name)};
    tile.name = "src";
    /* Despite its name, this is the copy to shared memory on the way out, which TVM lowers later.
     */
    const Operand to = {"dst", out.name, 16, 8, SCOPE_SHARED_DYNAMIC, 1, NULL, 0};
    if (catalog_offer(c, "mma_store_m16n8k8_%s_global", out.tag))
        c->sketch = (Sketch){SKETCH_COPY,
                             {16, 8},
                             {tile, to},
                             {"vi, vj", "vi, vj"},
                             1,
                             "for i, j in T.grid(16, 8):\n with T.sblock(\"m16n8k8_store\"):\n  "
                             "vi, vj = T.axis.remap(\"SS\", [i, j])\n  dst[vi, vj] = src[vi, vj]"};
}

void offer_mma(Catalog *c)
{
    const Number bytes[] = {i8, e4m3, e5m2}, floats[] = {f16, f32};
    const Memory global = {SCOPE_GLOBAL, "global"}, dynamic = {SCOPE_SHARED_DYNAMIC, "shared_dyn"};
    for (int flags = 0; flags < 8; flags++)
        offer_ldmatrix(c, f16, flags & 1, flags & 2, flags & 4);
    for (int i = 0; i < COUNT_OF(bytes); i++) {
        offer_ldmatrix(c, bytes[i], false, false, false);
        for (int transposed = 0; transposed < 2; transposed++) {
            offer_ldmatrix(c, bytes[i], true, transposed, false);
            offer_product(c, bytes[i], i == 0 ? i32 : f32, false, transposed);
        }
    }
    for (int i = 0; i < COUNT_OF(floats); i++) {
        for (int flags = 0; flags < 4; flags++)
            offer_product(c, f16, floats[i], flags & 1, flags & 2);
        offer_fill(c, floats[i]);
        offer_store(c, floats[i], global, false);
        offer_store(c, floats[i], dynamic, true);
        offer_small_product(c, floats[i]);
        offer_small_accumulator(c, floats[i]);
    }
    offer_fill(c, i32);
    offer_store(c, i32, global, false);
    offer_store(c, f32, dynamic, false);
    offer_small_load(c, false);
    offer_small_load(c, true);
}
