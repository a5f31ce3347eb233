/* The annotation is a claim of the input, so all that it implies is checked here. */
#include "passes/lower/packing.h"

#include "ir/base/text.h"
#include "ir/query.h"

static bool is_private_to(Stmts parts, int index, const Buffer *source, const Buffer *packed)
{
    EACH (i, parts)
        if (i != index && (stmt_uses_buffer(parts.items[i], source) ||
                           stmt_really_writes(parts.items[i], packed)))
            return false;
    return true;
}

/* Its `packed` is NULL unless that part of the root fills a temporary from one parameter. */
static Packing packing_of(Arena *arena, const Func *func, Stmts parts, int index)
{
    const Stmt *part = parts.items[index];
    const Stmts blocks = stmt_blocks(arena, part);
    if (blocks.count != 1 || !attrs_find(blocks.items[0]->annotations, ANNOTATION_PREPACK))
        return (Packing){0};
    const Stmts stores = stmt_stores(arena, part);
    const Exprs loads = stmt_loads(arena, part), symbols = func_symbols(arena, func);
    if (stores.count != 1 || !loads.count || part->holds & (HAS_EFFECT | HAS_DATA))
        return (Packing){0};
    const Buffer *source = loads.items[0]->buffer;
    Packing packing = {.packed = stores.items[0]->store.buffer, .size = 1};
    while (packing.param < func->params.count && func->params.items[packing.param].buffer != source)
        packing.param++;
    bool fits = packing.param < func->params.count && !packing.packed->strides.count &&
                buffers_find(func->body->block->allocs, packing.packed) >= 0 &&
                is_private_to(parts, index, source, packing.packed);
    EACH (i, loads)
        fits &= loads.items[i]->buffer == source;
    EACH (i, symbols)
        fits &= !stmt_uses(part, symbols.items[i]) && !exprs_use(source->shape, symbols.items[i]);
    EACH (i, packing.packed->shape) {
        const Expr *extent = packing.packed->shape.items[i];
        fits &= extent->kind == EXPR_INT &&
                !__builtin_mul_overflow(packing.size, extent->value, &packing.size);
    }
    return fits ? packing : (Packing){0};
}

static void add_packing(Arena *arena, SplitKernel *split, const Stmt *part, Packing packing)
{
    const Func *func = split->kernel;
    const Param source = func->params.items[packing.param];
    Func pack = {arena_printf(arena, "%s_pack_%s", func->name, source.buffer->name),
                 .result = DT_VOID, .is_s_tir = true, .span = func->span,
                 .body = stmt_block(arena, (Block){.name = "root", .body = part})};
    Func size = {arena_printf(arena, "%s_packed_size_%s", func->name, source.buffer->name),
                 .result = DT_INT64, .span = func->span,
                 .body = stmt_new(
                     arena, (Stmt){STMT_RETURN, .value = expr_int(arena, DT_INT64, packing.size)})};
    PUSH(arena, pack.params, source);
    PUSH(arena, pack.params, (Param){.buffer = packing.packed});
    packing.sizer = func_new(arena, size);
    packing.pack = func_new(arena, pack);
    PUSH(arena, split->packings, packing);
}

SplitKernel split_off_packing(Arena *arena, const Func *func)
{
    SplitKernel split = {.kernel = func};
    if (func->body->kind != STMT_BLOCK)
        return split;
    Func kernel = *func;
    Block root = *func->body->block;
    const Stmts parts = stmt_parts(arena, root.body);
    Stmts kept = {0};
    UNSHARE(arena, kernel.params);
    EACH (i, parts) {
        const Packing packing = packing_of(arena, func, parts, i);
        if (!packing.packed) {
            PUSH(arena, kept, parts.items[i]);
            continue;
        }
        add_packing(arena, &split, parts.items[i], packing);
        kernel.params.items[packing.param].buffer = packing.packed;
        const int allocation = buffers_find(root.allocs, packing.packed);
        REMOVE(arena, root.allocs, allocation);
    }
    root.body = stmt_seq(arena, kept);
    kernel.body = stmt_with_block(arena, func->body, root);
    split.kernel = split.packings.count ? func_new(arena, kernel) : func;
    return split;
}
