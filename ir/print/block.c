/* Blocks. Neighbouring axes that each take a whole loop are written as one T.axis.remap. */
#include "ir/allocations.h"
#include "ir/print/printer.h"

static bool takes_whole_loop(const Printer *p, const Axis *axis)
{
    if (axis->value->kind != EXPR_VAR || (axis->kind != AXIS_SPATIAL && axis->kind != AXIS_REDUCE))
        return false;
    const Name *name = name_find(p, axis->value);
    const Stmt *loop = name ? name->loop : NULL;
    return loop && loop->loop.min == axis->domain.min && loop->loop.extent == axis->domain.extent;
}

static void put_axis_name(Printer *p, const Axis *axis)
{
    put_name(p, name_define(p, axis->var, axis->var->name));
}

static void print_remap(Printer *p, Axes axes)
{
    begin_line(p);
    EACH (i, axes) {
        put_comma(p, i);
        put_axis_name(p, &axes.items[i]);
    }
    PUT(p, " = T.axis.remap(\"");
    EACH (i, axes)
        text_add_char(p->out, axes.items[i].kind == AXIS_SPATIAL ? 'S' : 'R');
    PUT(p, "\", [");
    EACH (i, axes) {
        put_comma(p, i);
        put_var(p, axes.items[i].value);
    }
    PUT(p, "])\n");
}

static void print_axis(Printer *p, const Axis *axis)
{
    static const char *const callees[] = {
        [AXIS_SPATIAL] = " = T.axis.spatial(",
        [AXIS_REDUCE] = " = T.axis.reduce(",
        [AXIS_SCAN] = " = T.axis.scan(",
        [AXIS_OPAQUE] = " = T.axis.opaque(",
    };
    begin_line(p);
    put_axis_name(p, axis);
    put(p, callees[axis->kind]);
    if (expr_is_int(axis->domain.min, 0)) {
        put_expr(p, axis->domain.extent);
    } else {
        PUT(p, "(");
        put_expr(p, axis->domain.min);
        PUT(p, ", ");
        put_end(p, axis->domain);
        PUT(p, ")");
    }
    PUT(p, ", ");
    put_expr(p, axis->value);
    PUT(p, ")\n");
}

static void print_axes(Printer *p, Axes axes)
{
    for (int first = 0; first < axes.count;) {
        int end = first;
        while (end < axes.count && takes_whole_loop(p, &axes.items[end]))
            end++;
        if (end - first > 1) {
            print_remap(p, SLICE(Axes, axes, first, end));
            first = end;
        } else {
            print_axis(p, &axes.items[first++]);
        }
    }
}

static void print_regions(Printer *p, const char *callee, Regions regions)
{
    begin_line(p);
    put(p, callee);
    EACH (i, regions) {
        put_comma(p, i);
        put_region(p, regions.items[i]);
    }
    PUT(p, ")\n");
}

void print_allocation(Printer *p, const Buffer *buffer)
{
    begin_line(p);
    put_buffer_definition(p, buffer);
    put(p, is_classic(p) ? "T.alloc_buffer(" : "T.sblock_alloc_buffer(");
    put_buffer_fields(p, buffer, 0);
    PUT(p, ")\n");
}

void print_block_allocations(Printer *p, const Block *block)
{
    const Buffers allocs = block_allocs(p->arena, block);
    EACH (i, allocs)
        print_allocation(p, allocs.items[i]);
}

static void print_match(Printer *p, const Match *match)
{
    begin_line(p);
    put_buffer_definition(p, match->buffer);
    PUT(p, "T.match_buffer(");
    put_region(p, match->source);
    PUT(p, ", ");
    put_buffer_fields(p, match->buffer, 0);
    PUT(p, ")\n");
}

static void print_header(Printer *p, const Stmt *s)
{
    const Block *block = s->block;
    print_axes(p, block->axes);
    if (!expr_is_int(block->predicate, 1)) {
        begin_line(p);
        PUT(p, "T.where(");
        put_expr(p, block->predicate);
        PUT(p, ")\n");
    }
    print_regions(p, "T.reads(", block->reads);
    print_regions(p, "T.writes(", block->writes);
    if (s->annotations.count > 0) {
        begin_line(p);
        put(p, is_classic(p) ? "T.block_attr(" : "T.sblock_attr(");
        put_attrs(p, s->annotations);
        PUT(p, ")\n");
    }
    print_block_allocations(p, block);
    EACH (i, block->matches)
        print_match(p, &block->matches.items[i]);
}

void print_block(Printer *p, const Stmt *s)
{
    const Block *block = s->block;
    const size_t start = p->out->length;
    put(p, is_classic(p) ? "with T.block(" : "with T.sblock(");
    put_quoted(p, block->name);
    PUT(p, "):");
    mark_culprit(p, s, p->out->length - start);
    end_line(p, s);

    Scope scope;
    scope_open(p, &scope, s);
    if (s->comments)
        print_comments(p, s->comments->inside);
    print_header(p, s);
    if (block->init) {
        begin_line(p);
        PUT(p, "with T.init():\n");
        print_indented(p, block->init);
    }
    print_body(p, block->body);
    scope_close(p);
}
