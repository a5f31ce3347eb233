/* CUDA's wmma. A buffer in one of its scopes is an array of fragments, whose shape and layout only
 * the calls that use it tell.
 *
 *     fill(fragments, m, n, k, number, value)
 *     load or store(fragments, m, n, k, number, pointer, stride, layout)
 *     mma(D, number, A, number, B, number, C, number) */
#include "targets/emit/printer.h"

#include "targets/limits.h"

enum { SHAPE = 1, NUMBER = 4, VALUE = 5, POINTER = 5, STRIDE = 6, LAYOUT = 7 };

typedef struct {
    int m, n, k;
    const char *layout; /* NULL for an accumulator */
    int elements;       /* of one fragment; 0 after a refusal */
} Fragment;

static const char *layout_of(CPrinter *p, const Expr *call)
{
    const Expr *layout = call->args.items[LAYOUT];
    if (layout->kind == EXPR_STRING && lists_word(" row_major col_major ", layout->string))
        return layout->string;
    c_refuse(p, "the layout of a matrix must be \"row_major\" or \"col_major\"");
    return "";
}

static bool exists(Fragment f, const Buffer *buffer)
{
    const char *types = f.layout ? " float16 bfloat16 int8 uint8 " : " float16 float32 int32 ";
    return f.k == 16 && f.m * f.n == 256 && f.m >= 8 && f.n >= 8 &&
           lists_word(types, DTYPE_NAME(buffer->dtype));
}

static Fragment fragment_of(CPrinter *p, const Buffer *buffer)
{
    const Exprs calls = find_exprs(p->arena, p->kernel,
                                   (NodeQuery){KIND(EXPR_CALL), true, HAS_EFFECT, buffer->mention});
    const bool is_operand = buffer->scope.kind != SCOPE_WMMA_ACCUMULATOR;
    Fragment f = {.layout = is_operand ? "" : NULL};
    bool agrees = true;
    EACH (i, calls) {
        const Expr *call = calls.items[i], *const *arg = call->args.items;
        if (!is_fragment_call(call) || call->builtin == BUILTIN_MMA_SYNC ||
            pointer_target(arg[0]) != buffer)
            continue;
        int sizes[3];
        for (int d = 0; d < 3; d++)
            sizes[d] =
                arg[SHAPE + d]->kind == EXPR_INT && (uint64_t)arg[SHAPE + d]->value <= WARP_SIZE
                    ? (int)arg[SHAPE + d]->value
                    : 0;
        const char *layout =
            is_operand && call->builtin == BUILTIN_LOAD_MATRIX_SYNC ? layout_of(p, call) : f.layout;
        agrees &= (!f.m || (f.m == sizes[0] && f.n == sizes[1] && f.k == sizes[2])) &&
                  (!is_operand || !*f.layout || same_text(layout, f.layout));
        f = (Fragment){sizes[0], sizes[1], sizes[2], .layout = layout};
    }
    if (!agrees || !f.m)
        c_refuse(p,
                 "the matrix instructions must give the fragments of %s one shape and one layout",
                 buffer->name);
    else if (!exists(f, buffer))
        c_refuse(p, "CUDA has no %s of %s for a product of %d x %d x %d", buffer->scope.name,
                 DTYPE_NAME(buffer->dtype), f.m, f.n, f.k);
    else
        f.elements =
            buffer->scope.kind == SCOPE_WMMA_A ? f.m * f.k : f.n * (is_operand ? f.k : f.m);
    return f;
}

void put_fragments(CPrinter *p, const Buffer *buffer, const char *name)
{
    const Fragment f = fragment_of(p, buffer);
    const Expr *size = buffer->shape.items[0];
    if (size->kind != EXPR_INT)
        c_refuse(p, "the number of fragments in %s is not constant", buffer->name);
    if (p->unit->has_failed)
        return;
    if (!has_piece(p, "wmma"))
        add_piece(p, "wmma", "#include <mma.h>\nnamespace wmma = nvcuda::wmma;\n");
    const char *layout =
        !f.layout ? "" : text_concat(p->arena, ", wmma::", *f.layout ? f.layout : "row_major");
    put_line(p, "wmma::fragment<wmma::%s, %d, %d, %d, %s%s> %s[%d];",
             strchr(scope_kind_name(buffer->scope.kind), '.') + 1, f.m, f.n, f.k,
             c_type(p, buffer->dtype), layout, name,
             (int)((size->value + f.elements - 1) / f.elements));
}

/* The pointer is past the buffer's start where each virtual thread has its own part. */
static const Buffer *put_fragment(CPrinter *p, const Expr *pointer, const Expr *number)
{
    const Buffer *buffer = pointer_target(pointer);
    const Expr *cell = expr_is_call(pointer, BUILTIN_ADDRESS_OF) ? pointer->args.items[0] : pointer;
    if (!buffer || !is_fragment(buffer->scope) || cell->kind == EXPR_CALL) {
        c_refuse(p, "a matrix instruction needs a buffer in one of the wmma scopes");
        return NULL;
    }
    if (cell != pointer && !expr_is_int(cell->args.items[0], 0))
        number = expr_add(p->arena, number,
                          expr_op_int(p->arena, OP_DIV, cell->args.items[0],
                                      int_max(fragment_of(p, buffer).elements, 1)));
    PUT(p, "%s[", use_name(p, buffer));
    put_converted(p, number, ANY);
    put(p, "]");
    return buffer;
}

static void put_transfer(CPrinter *p, const Expr *call)
{
    const Expr *const *arg = call->args.items;
    const bool stores = call->builtin == BUILTIN_STORE_MATRIX_SYNC;
    put(p, stores ? "wmma::store_matrix_sync(" : "wmma::load_matrix_sync(");
    if (stores) {
        put_value(p, arg[POINTER], ANY);
        put(p, ", ");
    }
    const Buffer *buffer = put_fragment(p, arg[0], arg[NUMBER]);
    if (!buffer)
        return;
    if (!stores) {
        put(p, ", ");
        put_value(p, arg[POINTER], ANY);
    }
    put(p, ", ");
    put_converted(p, arg[STRIDE], ANY);
    if (buffer->scope.kind == SCOPE_WMMA_ACCUMULATOR)
        PUT(p, ", wmma::mem_%s", layout_of(p, call));
    put(p, ")");
    if (arg[STRIDE]->kind == EXPR_INT &&
        arg[STRIDE]->value * element_bytes(buffer->dtype) % WIDEST_COPY)
        c_refuse(p,
                 "the rows of a matrix must be a multiple of 16 bytes apart, but these are %d "
                 "elements of %s",
                 (int)arg[STRIDE]->value, DTYPE_NAME(buffer->dtype));
}

void put_fragment_call(CPrinter *p, const Expr *call)
{
    const Expr *const *arg = call->args.items;
    if (call->builtin == BUILTIN_MMA_SYNC) {
        for (int i = 0; i < call->args.count; i += 2) {
            put(p, i ? ", " : "wmma::mma_sync(");
            put_fragment(p, arg[i], arg[i + 1]);
        }
        put(p, ")");
    } else if (call->builtin == BUILTIN_FILL_FRAGMENT) {
        put(p, "wmma::fill_fragment(");
        const Buffer *buffer = put_fragment(p, arg[0], arg[NUMBER]);
        PUT(p, ", (%s)", buffer ? c_type(p, buffer->dtype) : "");
        put_value(p, arg[VALUE], UNARY);
        put(p, ")");
    } else {
        put_transfer(p, call);
    }
}
