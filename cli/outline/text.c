/* Outlines for people. The selectors stand in a column on the right. */
#include "cli/outline/outline.h"
#include "ir/print/print.h"

enum { WIDEST_LEFT_COLUMN = 60 };

static void add_signature(Text *out, const Outline *outline)
{
    const Func *func = outline->func;
    text_printf(out, "%s(", outline->label);
    EACH (i, func->params) {
        const Param param = func->params.items[i];
        text_add(out, i ? ", " : "");
        if (param.buffer)
            text_add(out, buffer_summary(out->arena, param.buffer));
        else
            text_printf(out, "%s: %s", param.var->name, DTYPE_NAME(param.var->dtype));
    }
    text_add(out, ")\n");
}

static const char *state_of(const Func *func)
{
    return func_is_scheduled(func) ? "scheduled" : "unscheduled";
}

void outlines_add_summaries(Text *out, Outlines outlines)
{
    EACH (i, outlines) {
        text_printf(out, "%-9s  %-11s  ", outlines.items[i].kind, state_of(outlines.items[i].func));
        add_signature(out, &outlines.items[i]);
    }
}

typedef struct {
    const char *left, *selector;
} Row;
typedef LIST_OF(Row) Rows;

static void add_row(Arena *arena, Rows *rows, int depth, const char *text, const char *selector)
{
    PUSH(arena, *rows, (Row){arena_printf(arena, "%*s%s", 2 * depth, "", text), selector});
}

static const char *quoted_if_odd(Arena *arena, const char *text)
{
    Text quoted = {.arena = arena};
    print_quoted(&quoted, text);
    return *text && quoted.length == strlen(text) + 2 && !strchr(text, ' ') ? text
                                                                            : text_string(&quoted);
}

static const char *describe_loop(Arena *arena, const Loop *loop)
{
    Text out = {.arena = arena};
    text_printf(&out, "for %s in %s", loop->var->name, expr_brief(arena, loop->extent));
    if (!expr_is_int(loop->min, 0))
        text_printf(&out, " from %s", expr_brief(arena, loop->min));
    if (loop->step)
        text_printf(&out, " step %s", expr_brief(arena, loop->step));
    if (loop->kind != LOOP_SERIAL)
        text_printf(&out, " (%s)",
                    loop->kind == LOOP_THREAD ? loop->thread : loop_kind_name(loop->kind));
    return text_string(&out);
}

static void add_axes(Text *out, const char *label, Axes axes, AxisKind kind)
{
    bool is_first = true;
    EACH (i, axes) {
        if (axes.items[i].kind != kind)
            continue;
        text_add(out, !is_first
                          ? ", "
                          : arena_printf(out->arena, "%s%s ", out->length ? "; " : "", label));
        text_printf(out, "%s[%s]", axes.items[i].var->name,
                    expr_brief(out->arena, axes.items[i].domain.extent));
        is_first = false;
    }
}

static void add_buffer_names(Text *out, const char *label, Regions regions)
{
    EACH (i, regions) {
        if (regions_find(regions, regions.items[i].buffer) < i)
            continue;
        text_add(out, i ? ", " : arena_printf(out->arena, "%s%s ", out->length ? "; " : "", label));
        text_add(out, regions.items[i].buffer->name);
    }
}

static void add_block_details(Arena *arena, Rows *rows, int depth, const Block *block)
{
    Text axes = {.arena = arena}, buffers = {.arena = arena};
    add_axes(&axes, "spatial", block->axes, AXIS_SPATIAL);
    add_axes(&axes, "rvars", block->axes, AXIS_REDUCE);
    add_axes(&axes, "scan", block->axes, AXIS_SCAN);
    add_axes(&axes, "opaque", block->axes, AXIS_OPAQUE);
    add_buffer_names(&buffers, "reads", block->reads);
    add_buffer_names(&buffers, "writes", block->writes);
    if (axes.length > 0)
        add_row(arena, rows, depth, text_string(&axes), NULL);
    if (buffers.length > 0)
        add_row(arena, rows, depth, text_string(&buffers), NULL);
    EACH (i, block->allocs)
        add_row(arena, rows, depth,
                text_concat(arena, "allocates ", buffer_summary(arena, block->allocs.items[i])),
                NULL);
}

static void add_nodes(Arena *arena, Rows *rows, int depth, OutlineNodes nodes)
{
    EACH (i, nodes) {
        const OutlineNode *node = nodes.items[i];
        const Stmt *s = node->stmt;
        const char *selector = node->selector ? quoted_if_odd(arena, node->selector) : NULL;
        if (s->kind == STMT_FOR) {
            add_row(arena, rows, depth, describe_loop(arena, &s->loop), selector);
        } else {
            add_row(arena, rows, depth,
                    text_concat(arena, "block ", quoted_if_odd(arena, s->block->name)), selector);
            add_block_details(arena, rows, depth + 1, s->block);
        }
        add_nodes(arena, rows, depth + 1, node->children);
    }
}

static void add_tree(Text *out, const Outline *outline)
{
    Rows rows = {0};
    add_nodes(out->arena, &rows, 1, outline->nodes);
    int width = 0;
    EACH (i, rows) {
        const int length = (int)strlen(rows.items[i].left);
        if (length > width && length <= WIDEST_LEFT_COLUMN)
            width = length;
    }
    add_signature(out, outline);
    text_printf(out, "  %s, %s\n", outline->kind, state_of(outline->func));
    EACH (i, rows) {
        if (rows.items[i].selector)
            text_printf(out, "%-*s  -> %s\n", width, rows.items[i].left, rows.items[i].selector);
        else
            text_printf(out, "%s\n", rows.items[i].left);
    }
}

void outlines_add_trees(Text *out, Outlines outlines)
{
    EACH (i, outlines) {
        text_add(out, i ? "\n" : "");
        add_tree(out, &outlines.items[i]);
    }
}
