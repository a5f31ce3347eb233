/* Integer dot products: 32 bits of A against each row of B, added to 32-bit sums. */
#include "targets/intrinsics/sketch.h"

static const Element i8 = {"int8", "i8"}, u8 = {"uint8", "u8"}, i16 = {"int16", "i16"};

/* An implementation, written one named vector at a time. */
typedef struct {
    Arena *arena;
    Text code;
    Element a, b;
    const char *sum_type;
    int lanes, depth;
} Dot;

static Dot dot_of(Catalog *c, Element a, Element b, const char *sum_type, int lanes)
{
    return (Dot){
        c->arena, {.arena = c->arena}, a, b, sum_type, lanes, same_text(a.tag, "i16") ? 2 : 4};
}

static const char *vector(const Dot *d, const char *dtype, int lanes)
{
    return lanes == 1 ? dtype : arena_printf(d->arena, "%sx%d", dtype, lanes);
}

static const char *let(Dot *d, const char *name, const char *type, const char *value)
{
    text_printf(&d->code, "%s: T.%s = %s\n", name, type, value);
    return name;
}

static const char *reinterpret(Dot *d, const char *name, const char *type, const char *value)
{
    return let(d, name, type, arena_printf(d->arena, "T.reinterpret(\"%s\", %s)", type, value));
}

static const char *broadcast(const Dot *d, const char *value, int lanes)
{
    return arena_printf(d->arena, "T.Broadcast(%s, %d)", value, lanes);
}

/* `third` may be NULL, and `second` with it. */
static const char *llvm(const Dot *d, const char *type, const char *function, const char *first,
                        const char *second, const char *third)
{
    return arena_printf(d->arena, "T.call_llvm_pure_intrin(\"%s\", \"llvm.%s\", %s, %s%s%s)", type,
                        function, first, second ? second : "", third ? ", " : "",
                        third ? third : "");
}

/* A as one 32-bit word. */
static const char *load_a(Dot *d, const char *name, const char *word_name)
{
    let(d, name, vector(d, d->a.name, d->depth),
        arena_printf(d->arena, "A[T.Ramp(0, 1, %d)]", d->depth));
    return reinterpret(d, word_name, d->sum_type, name);
}

/* That word in each of `lanes` lanes, as elements again. */
static const char *spread_a(Dot *d, const char *word, int lanes, const char *words_name,
                            const char *name)
{
    let(d, words_name, vector(d, d->sum_type, lanes), broadcast(d, word, lanes));
    return reinterpret(d, name, vector(d, d->a.name, lanes * d->depth), words_name);
}

static const char *load_b(Dot *d, const char *name)
{
    const int count = d->lanes * d->depth;
    return let(d, name, vector(d, d->b.name, count),
               arena_printf(d->arena, "B[0, T.Ramp(0, 1, %d)]", count));
}

static const char *sums(const Dot *d)
{
    return arena_printf(d->arena, "C[T.Ramp(0, 1, %d)]", d->lanes);
}

static Sketch finish(Dot *d, ScopeKind scope, bool adds_to_sums, const char *value)
{
    text_printf(&d->code, "C[0:%d] = %s%s%s", d->lanes, adds_to_sums ? sums(d) : "",
                adds_to_sums ? " + " : "", value);
    return (Sketch){SKETCH_ACCUMULATE,
                    {d->lanes, d->depth},
                    {{"A", d->a.name, d->depth, 0, scope, 1, NULL, 0},
                     {"B", d->b.name, d->lanes, d->depth, scope, 1, NULL, 0},
                     {"C", d->sum_type, d->lanes, 0, scope, 1, NULL, 0}},
                    {"vj", "vi, vj", "vi"},
                    2,
                    text_string(&d->code)};
}

static void offer_vnni(Catalog *c, int lanes)
{
    if (!catalog_offer(c, "dot_%dx4_vnni", lanes))
        return;
    Dot dot = dot_of(c, u8, i8, "int32", lanes), *d = &dot;
    const char *type = vector(d, "int32", lanes);
    const char *a = broadcast(d, load_a(d, "A_u8x4", "A_i32"), lanes);
    const char *b = reinterpret(d, text_numbered(d->arena, "B_i32x", lanes), type,
                                load_b(d, text_numbered(d->arena, "B_i8x", lanes * 4)));
    const char *old = let(d, text_numbered(d->arena, "C_i32x", lanes), type, sums(d));
    const char *function = text_numbered(d->arena, "x86.avx512.vpdpbusd.", lanes * 32);
    c->sketch = finish(d, SCOPE_GLOBAL, false, llvm(d, type, function, old, a, b));
}

/* The bytes of `word` have the other sign than B. LLVM takes bytes since version 22. */
static const char *mixed_dot(const Dot *d, const char *old, const char *word, const char *b)
{
    const bool b_is_signed = d->b.tag[0] == 'i';
    const char *a = arena_printf(d->arena, "T.reinterpret(\"%s\", %s)",
                                 vector(d, (b_is_signed ? u8 : i8).name, d->lanes * 4),
                                 broadcast(d, word, d->lanes));
    return llvm(d, vector(d, "int32", d->lanes),
                text_numbered(d->arena, "x86.avx512.vpdpbusd.", d->lanes * 32), old,
                b_is_signed ? a : b, b_is_signed ? b : a);
}

/* The instruction takes one signed and one unsigned factor. Where the signs are equal, A is moved
 * by 128, and what that adds is taken off again; the rows of a tile share that second product. */
static void offer_any_vnni(Catalog *c, int lanes, Element a_type, Element b_type)
{
    if (!catalog_offer(c, "dot_%dx4_%s%si32_vnni", lanes, a_type.tag, b_type.tag))
        return;
    Dot dot = dot_of(c, a_type, b_type, "int32", lanes), *d = &dot;
    const char *word = load_a(d, "A_bytes", "A_word"), *b = load_b(d, "b"),
               *top_bits = "-0x7f7f7f80";
    const bool moves = same_text(a_type.tag, b_type.tag);
    /* LLVM 22 never finishes if the bits are flipped after the broadcast. */
    const char *value =
        mixed_dot(d, sums(d), moves ? arena_printf(d->arena, "%s ^ %s", word, top_bits) : word, b);
    if (moves)
        value = arena_printf(d->arena, "%s - %s", value,
                             mixed_dot(d, broadcast(d, "0", lanes), top_bits, b));
    c->sketch = finish(d, SCOPE_GLOBAL, false, value);
}

/* The even or the odd bytes of a vector, each in 16 bits. */
static const char *widened(Dot *d, const char *bytes, Element type, bool is_odd)
{
    const int lanes = d->lanes * 2;
    const char *word = type.tag[0] == 'u' ? "uint16" : "int16";
    const char *eight = broadcast(d, arena_printf(d->arena, "T.%s(8)", word), lanes);
    const char *words = arena_printf(d->arena, "T.reinterpret(\"%sx%d\", %s)", word, lanes, bytes);
    const char *value = is_odd ? arena_printf(d->arena, "%s >> %s", words, eight)
                               : arena_printf(d->arena, "%s << %s >> %s", words, eight, eight);
    return reinterpret(d, text_concat(d->arena, bytes, is_odd ? "_odd" : "_even"),
                       vector(d, "int16", lanes), value);
}

/* Exact for any signs, unlike dot_16x4_avx512, at twice its multiplications. */
static void offer_madd(Catalog *c, int lanes, Element a_type, Element b_type)
{
    if (!catalog_offer(c, "dot_%dx4_%s%si32_madd", lanes, a_type.tag, b_type.tag))
        return;
    Dot dot = dot_of(c, a_type, b_type, "int32", lanes), *d = &dot;
    const char *a =
        let(d, "a", vector(d, "int32", lanes), broadcast(d, load_a(d, "A_bytes", "A_word"), lanes));
    const char *b = load_b(d, "b"), *halves[2];
    for (int i = 0; i < 2; i++) {
        const char *left = widened(d, a, a_type, i), *right = widened(d, b, b_type, i);
        halves[i] =
            llvm(d, vector(d, "int32", lanes),
                 lanes == 8 ? "x86.avx2.pmadd.wd" : "x86.avx512.pmaddw.d.512", left, right, NULL);
    }
    c->sketch =
        finish(d, SCOPE_GLOBAL, true, arena_printf(d->arena, "%s + %s", halves[0], halves[1]));
}

static void offer_x86(Catalog *c)
{
    Dot dot = dot_of(c, u8, i8, "int32", 16), *d = &dot;
    if (catalog_offer(c, "dot_16x4_avx512")) {
        const char *a = spread_a(d, load_a(d, "A_u8x4", "A_i32"), 16, "A_brdcst", "A_u8x64");
        const char *b = load_b(d, "B_i8x64");
        const char *pairs =
            let(d, "Red", "int16x32", llvm(d, "int16x32", "x86.avx512.pmaddubs.w.512", a, b, NULL));
        c->sketch = finish(d, SCOPE_GLOBAL, true,
                           llvm(d, "int32x16", "x86.avx512.pmaddw.d.512", pairs,
                                broadcast(d, "T.int16(1)", 32), NULL));
    }
}

/* Without the dot-product extension: widening multiplies of each half, then pairwise sums. */
static void offer_neon(Catalog *c)
{
    if (!catalog_offer(c, "dot_4x4_i8i8s32_neon"))
        return;
    Dot dot = dot_of(c, i8, i8, "int32", 4), *d = &dot;
    const char *a = spread_a(d, load_a(d, "A_int8", "re_int32"), 2, "vec_ai32", "vec_a");
    const char *b = load_b(d, "vec_b"), *pairs[2];
    for (int i = 0; i < 2; i++) {
        const char *half = i ? "high" : "low";
        const char *part = let(d, arena_printf(d->arena, "%s_%s", b, half), "int8x8",
                               arena_printf(d->arena, "T.vector%s(\"int8x8\", %s)", half, b));
        const char *products = let(d, arena_printf(d->arena, "multiply_%s", half), "int16x8",
                                   llvm(d, "int16x8", "aarch64.neon.smull", a, part, NULL));
        pairs[i] = let(d, arena_printf(d->arena, "pairwise_reduction_%s", half), "int32x4",
                       llvm(d, "int32x4", "aarch64.neon.saddlp", products, NULL, NULL));
    }
    c->sketch = finish(d, SCOPE_GLOBAL, true,
                       llvm(d, "int32x4", "aarch64.neon.addp", pairs[0], pairs[1], NULL));
}

static void offer_arm_dot(Catalog *c, const char *suffix, Element in, const char *sum_type)
{
    if (!catalog_offer(c, "dot_4x4_%s%s%s", in.tag, in.tag, suffix))
        return;
    Dot dot = dot_of(c, in, in, sum_type, 4), *d = &dot;
    const char *a = spread_a(d, load_a(d, "A_i8x4", "A_i32"), 4, "vec_ai32", "vec_a");
    const char *b = load_b(d, "vec_b"), *type = vector(d, sum_type, 4);
    const char *old = let(d, "vec_c", type, sums(d));
    const char *function = in.tag[0] == 'u' ? "aarch64.neon.udot" : "aarch64.neon.sdot";
    c->sketch = finish(d, SCOPE_GLOBAL, false, llvm(d, type, function, old, a, b));
}

static void offer_vrmpy(Catalog *c, Element b_type, bool in_vtcm)
{
    if (!catalog_offer(c, "dot_32x4_u8%si32_%svrmpy", b_type.tag, in_vtcm ? "vtcm_" : ""))
        return;
    Dot dot = dot_of(c, u8, b_type, "int32", 32), *d = &dot;
    const char *a = load_a(d, "A_u8x4", "A_i32");
    const char *b = reinterpret(d, "B_i32x32", "int32x32", load_b(d, "B_i8x128"));
    const char *value =
        b_type.tag[0] == 'u'
            ? llvm(d, "int32x32", "hexagon.V6.vrmpyub.acc.128B", sums(d), b, a)
            : llvm(d, "int32x32", "hexagon.V6.vrmpybusv.acc.128B", sums(d), broadcast(d, a, 32), b);
    c->sketch = finish(d, in_vtcm ? SCOPE_VTCM : SCOPE_GLOBAL, false, value);
}

static void offer_vdmpy(Catalog *c)
{
    if (!catalog_offer(c, "dot_product_32x2_i16i16i32_vdmpy"))
        return;
    Dot dot = dot_of(c, i16, i16, "int32", 32), *d = &dot;
    const char *a = broadcast(d, load_a(d, "A_i16x2", "A_i32"), 32);
    const char *b = reinterpret(d, "B_i32x32", "int32x32", load_b(d, "B_i16x64"));
    c->sketch = finish(d, SCOPE_GLOBAL, false,
                       llvm(d, "int32x32", "hexagon.V6.vdmpyhvsat.acc.128B", sums(d), a, b));
}

/* A GPU thread makes one sum, from shared memory. */
static Sketch thread_dot(Element a, Element b, const char *sum_type, const char *code)
{
    return (Sketch){SKETCH_ACCUMULATE,
                    {4},
                    {{"A", a.name, 4, 0, SCOPE_SHARED, 1, NULL, 4},
                     {"B", b.name, 4, 0, SCOPE_SHARED, 1, NULL, 4},
                     {"C", sum_type, 1, 0, SCOPE_LOCAL, 1, NULL, 4}},
                    {"vi", "vi", "0"},
                    2,
                    code};
}

static void offer_gpu_dots(Catalog *c)
{
    const Element bytes[] = {{"int8", "s8"}, {"uint8", "u8"}};
    for (int signs = 0; signs < 4; signs++) {
        const Element a = bytes[signs & 1], b = bytes[signs >> 1];
        const Element sum = signs == 3 ? (Element){"uint32", "u32"} : (Element){"int32", "s32"};
        if (catalog_offer(c, "dp4a_%s%s%s", a.tag, b.tag, sum.tag))
            c->sketch =
                thread_dot(a, b, sum.name,
                           arena_printf(c->arena,
                                        "C[0] = C[0] + T.call_pure_extern(\"%s\", \"__dp4a\", "
                                        "A[T.Ramp(0, 1, 4)], B[T.Ramp(0, 1, 4)], T.%s(0))",
                                        sum.name, sum.name));
    }
    if (catalog_offer(c, "sdot4"))
        c->sketch =
            thread_dot(i8, i8, "int32",
                       "C[0] = C[0] + T.call_llvm_pure_intrin(\"int32\", \"llvm.amdgcn.sdot4\", "
                       "T.reinterpret(\"int32\", A[T.Ramp(0, 1, 4)]), "
                       "T.reinterpret(\"int32\", B[T.Ramp(0, 1, 4)]), 0, T.bool(True))");
}

void offer_dot_products(Catalog *c)
{
    offer_x86(c);
    for (int lanes = 8; lanes <= 16; lanes *= 2) {
        offer_vnni(c, lanes);
        for (int signs = 0; signs < 4; signs++) {
            offer_madd(c, lanes, signs & 1 ? i8 : u8, signs & 2 ? i8 : u8);
            offer_any_vnni(c, lanes, signs & 1 ? i8 : u8, signs & 2 ? i8 : u8);
        }
    }
    offer_neon(c);
    offer_arm_dot(c, "s32_sdot", i8, "int32");
    offer_arm_dot(c, "u32_udot", u8, "uint32");
    offer_arm_dot(c, "i32_hdot", u8, "int32");
    for (int in_vtcm = 0; in_vtcm < 2; in_vtcm++) {
        offer_vrmpy(c, u8, in_vtcm);
        offer_vrmpy(c, i8, in_vtcm);
    }
    offer_vdmpy(c);
    offer_gpu_dots(c);
}
