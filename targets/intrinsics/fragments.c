/* CUDA's wmma and Metal's simdgroup matrices: tiles with an opaque layout, which are loaded,
 * filled, multiplied and stored whole, and addressed by their number. */
#include "targets/intrinsics/sketch.h"

typedef struct {
    int m, n, k;
} Shape;

static const Shape square = {16, 16, 16}, narrow = {8, 8, 32};
static const Element f16 = {"float16", "f16"}, f32 = {"float32", "f32"},
                     bf16 = {"bfloat16", "bf16"};
static const Element s4 = {"int4", "s4"}, s8 = {"int8", "s8"}, s32 = {"int32", "s32"};
static const Memory memories[] = {
    {SCOPE_SHARED, "shared"}, {SCOPE_SHARED_DYNAMIC, "shared_dyn"}, {SCOPE_GLOBAL, "global"}};
enum { SHARED_MEMORIES = 2 };

#define MEMORY_STRIDES "\"s1\", \"s0\""
#define TILE_STRIDES "\"d1\", \"d0\""

/* "A.data, its number" */
static const char *fragment(Arena *arena, const Operand *tile)
{
    return arena_printf(arena, "%s.data, %s", tile->name,
                        operand_tile_index(arena, tile, tile->rows, tile->columns));
}

/* The same for a call that also takes the shape of the product. */
static const char *wmma_fragment(Arena *arena, const Operand *tile, Shape shape)
{
    return arena_printf(arena, "%s.data, %d, %d, %d, %s", tile->name, shape.m, shape.n, shape.k,
                        operand_tile_index(arena, tile, tile->rows, tile->columns));
}

static Operand wmma_tile(const char *name, Element element, int rows, int columns, ScopeKind scope,
                         const char *strides)
{
    return (Operand){name, element.name, rows, columns, scope, columns, strides, 0};
}

static Sketch fill_of(Operand tile, const char *code)
{
    return (Sketch){SKETCH_FILL, {tile.rows, tile.columns}, {tile}, {"vi, vj"}, 0, code};
}

static Sketch copy_of(Operand from, Operand to, const char *code)
{
    return (Sketch){SKETCH_COPY, {from.rows, from.columns}, {from, to}, {"vi, vj", "vi, vj"}, 1,
                    code};
}

static Sketch product_of(Arena *arena, Operand a, Operand b, Operand c, bool transposed,
                         const char *function)
{
    a.strides = "\"a1\", \"a0\"";
    b.strides = "\"b1\", \"b0\"";
    c.strides = "\"c1\", \"c0\"";
    const char *sum = fragment(arena, &c);
    return (Sketch){SKETCH_ACCUMULATE,
                    {c.rows, c.columns, a.columns},
                    {a, b, c},
                    {"vi, vk", transposed ? "vj, vk" : "vk, vj", "vi, vj"},
                    2,
                    arena_printf(arena, "%s(%s, %s, %s, %s)", function, sum, fragment(arena, &a),
                                 fragment(arena, &b), sum)};
}

/* One instruction multiplies both layouts: it is the load that transposes a square tile. */
static bool transposes_on_load(const Catalog *c, Shape s)
{
    return c->as_executed && s.n == s.k;
}

static void offer_wmma_product(Catalog *c, Shape s, Element in, Element out, bool transposed)
{
    if (!catalog_offer(c, "wmma_sync_%dx%dx%d_%s%s%s%s", s.m, s.n, s.k, in.tag, in.tag, out.tag,
                       transposed ? "_trans" : ""))
        return;
    const Operand a = wmma_tile("A", in, s.m, s.k, SCOPE_WMMA_A, NULL);
    const Operand b =
        wmma_tile("B", in, transposed ? s.n : s.k, transposed ? s.k : s.n, SCOPE_WMMA_B, NULL);
    const Operand sum = wmma_tile("C", out, s.m, s.n, SCOPE_WMMA_ACCUMULATOR, NULL);
    c->sketch =
        product_of(c->arena, a, b, sum, transposed && !transposes_on_load(c, s), "T.tvm_mma_sync");
}

static void offer_wmma_loads(Catalog *c, Shape s, Element in, bool is_b, bool transposed)
{
    const int height = is_b ? s.k : s.m, width = is_b ? s.n : s.k;
    const int rows = transposed ? width : height, columns = transposed ? height : width;
    for (int i = 0; i < SHARED_MEMORIES; i++) {
        if (!catalog_offer(c, "wmma_load_%dx%dx%d_%s_%s%s_%s", s.m, s.n, s.k, in.tag,
                           is_b ? "b" : "a", transposed ? "_trans" : "", memories[i].tag))
            continue;
        const Operand from = wmma_tile("A", in, rows, columns, memories[i].scope, MEMORY_STRIDES);
        const Operand to =
            wmma_tile("C", in, rows, columns, is_b ? SCOPE_WMMA_B : SCOPE_WMMA_A, TILE_STRIDES);
        c->sketch = copy_of(
            from, to,
            arena_printf(c->arena, "T.tvm_load_matrix_sync(%s, %s, A.strides[0], \"%s\")",
                         wmma_fragment(c->arena, &to, s), operand_pointer(c->arena, &from, false),
                         transposed ? "col_major" : "row_major"));
        if (transposed && transposes_on_load(c, s))
            c->sketch.indices[1] = "vj, vi";
    }
}

static void offer_wmma_accumulator(Catalog *c, Shape s, Element out)
{
    Operand tile = wmma_tile("C", out, s.m, s.n, SCOPE_WMMA_ACCUMULATOR, TILE_STRIDES);
    if (catalog_offer(c, "wmma_fill_%dx%dx%d_%s", s.m, s.n, s.k, out.tag))
        c->sketch = fill_of(tile, arena_printf(c->arena, "T.tvm_fill_fragment(%s, T.float32(0))",
                                               wmma_fragment(c->arena, &tile, s)));
    tile.name = "A";
    for (int i = 0; i < COUNT_OF(memories); i++) {
        if (!catalog_offer(c, "wmma_store_%dx%dx%d_%s_%s", s.m, s.n, s.k, out.tag, memories[i].tag))
            continue;
        const Operand to = wmma_tile("C", out, s.m, s.n, memories[i].scope, MEMORY_STRIDES);
        c->sketch = copy_of(
            tile, to,
            arena_printf(c->arena, "T.tvm_store_matrix_sync(%s, %s, C.strides[0], \"row_major\")",
                         wmma_fragment(c->arena, &tile, s), operand_pointer(c->arena, &to, true)));
    }
}

void offer_wmma(Catalog *c)
{
    for (int transposed = 0; transposed < 2; transposed++) {
        offer_wmma_product(c, square, f16, f16, transposed);
        offer_wmma_product(c, square, f16, f32, transposed);
        offer_wmma_product(c, square, s8, s32, transposed);
        for (int is_b = 0; is_b < 2; is_b++) {
            offer_wmma_loads(c, square, f16, is_b, transposed);
            offer_wmma_loads(c, square, s8, is_b, transposed);
        }
    }
    offer_wmma_accumulator(c, square, f16);
    offer_wmma_accumulator(c, square, f32);
    offer_wmma_accumulator(c, square, s32);

    /* The hardware takes 4-bit operands only with k along their rows. */
    offer_wmma_product(c, narrow, s4, s32, true);
    offer_wmma_loads(c, narrow, s4, false, false);
    offer_wmma_loads(c, narrow, s4, true, true);
    offer_wmma_accumulator(c, narrow, s32);
}

static Operand simdgroup_tile(const char *name, Element element, const char *strides)
{
    return (Operand){name, element.name, 8, 8, SCOPE_SIMDGROUP, 1, strides, 0};
}

static void offer_simdgroup_fill(Catalog *c, const char *verb, Element element)
{
    if (!catalog_offer(c, "simdgroup_%s_8x8x8_%s", verb, element.tag))
        return;
    const Operand tile = simdgroup_tile("A", element, TILE_STRIDES);
    c->sketch = fill_of(
        tile, arena_printf(c->arena, "T.metal.make_filled_simdgroup_matrix(%s, T.float32(0), 8, 8)",
                           fragment(c->arena, &tile)));
}

static void offer_simdgroup_copy(Catalog *c, bool stores, ScopeKind scope, bool transposed)
{
    const char *verb = stores ? "store" : "load";
    if (!catalog_offer(c, "simdgroup_%s_8x8x8_f16_%s%s", verb, scope_kind_name(scope),
                       transposed ? "_trans" : ""))
        return;
    Operand from = simdgroup_tile("A", f16, MEMORY_STRIDES),
            to = simdgroup_tile("C", f16, TILE_STRIDES);
    Operand *memory = stores ? &to : &from;
    memory->scope = scope;
    c->sketch = copy_of(
        from, to,
        arena_printf(c->arena, "T.metal.simdgroup_%s(%s, %s, %s.strides[0], 8, 8, T.bool(%s))",
                     verb, fragment(c->arena, stores ? &from : &to),
                     operand_pointer(c->arena, memory, stores), memory->name,
                     transposed ? "True" : "False"));
    if (transposed)
        c->sketch.indices[1] = "vj, vi";
}

void offer_simdgroup(Catalog *c)
{
    offer_simdgroup_fill(c, "make_filled", f16);
    offer_simdgroup_fill(c, "fill", f32);
    offer_simdgroup_fill(c, "fill", bf16);
    offer_simdgroup_copy(c, false, SCOPE_SHARED, false);
    offer_simdgroup_copy(c, false, SCOPE_SHARED, true);
    offer_simdgroup_copy(c, true, SCOPE_GLOBAL, false);
    offer_simdgroup_copy(c, true, SCOPE_SHARED, false);
    if (catalog_offer(c, "simdgroup_multiply_accumulate_8x8x8_f16"))
        c->sketch = product_of(c->arena, simdgroup_tile("A", f16, NULL),
                               simdgroup_tile("B", f16, NULL), simdgroup_tile("C", f16, NULL),
                               false, "T.metal.simdgroup_multiply_accumulate");
}
