/* Outlines for scripts. A size is a number, or a string if it is symbolic. */
#include "ir/base/json.h"
#include "cli/outline/outline.h"
#include "ir/print/print.h"

static void add_key(Text *out, const char *key)
{
    text_printf(out, "%s\"%s\": ", out->data[out->length - 1] == '{' ? "" : ", ", key);
}

static void add_string(Text *out, const char *key, const char *value)
{
    add_key(out, key);
    json_add_string(out, value);
}

static void add_size(Text *out, const Expr *size)
{
    if (size->kind == EXPR_INT)
        text_add_int(out, size->value);
    else
        json_add_string(out, expr_brief(out->arena, size));
}

/* Writes `key: [...]`, with ADD_ITEM run for each index `i` of the list. */
#define ADD_ARRAY(out, key, list, ADD_ITEM)                                                        \
    do {                                                                                           \
        add_key(out, key);                                                                         \
        text_add_char(out, '[');                                                                   \
        EACH (i, list) {                                                                           \
            text_add(out, i ? ", " : "");                                                          \
            ADD_ITEM;                                                                              \
        }                                                                                          \
        text_add_char(out, ']');                                                                   \
    } while (0)

static void add_buffer(Text *out, const Buffer *buffer)
{
    text_add_char(out, '{');
    add_string(out, "name", buffer->name);
    add_string(out, "dtype", DTYPE_NAME(buffer->dtype));
    ADD_ARRAY(out, "shape", buffer->shape, add_size(out, buffer->shape.items[i]));
    add_string(out, "scope", buffer->scope.name);
    text_add_char(out, '}');
}

static void add_param(Text *out, Param param)
{
    if (param.buffer) {
        add_buffer(out, param.buffer);
        return;
    }
    text_add_char(out, '{');
    add_string(out, "name", param.var->name);
    add_string(out, "dtype", DTYPE_NAME(param.var->dtype));
    text_add_char(out, '}');
}

static void add_axis(Text *out, const Axis *axis)
{
    static const char *const kinds[] = {[AXIS_SPATIAL] = "spatial",
                                        [AXIS_REDUCE] = "reduce",
                                        [AXIS_SCAN] = "scan",
                                        [AXIS_OPAQUE] = "opaque"};
    text_add_char(out, '{');
    add_string(out, "name", axis->var->name);
    add_string(out, "kind", kinds[axis->kind]);
    add_key(out, "extent");
    add_size(out, axis->domain.extent);
    text_add_char(out, '}');
}

static void add_block_fields(Text *out, const Block *block)
{
    Strings rvars = {0};
    EACH (i, block->axes)
        if (block->axes.items[i].kind == AXIS_REDUCE)
            PUSH(out->arena, rvars, block->axes.items[i].var->name);
    ADD_ARRAY(out, "axes", block->axes, add_axis(out, &block->axes.items[i]));
    ADD_ARRAY(out, "rvars", rvars, json_add_string(out, rvars.items[i]));
    ADD_ARRAY(out, "reads", block->reads, json_add_string(out, block->reads.items[i].buffer->name));
    ADD_ARRAY(out, "writes", block->writes,
              json_add_string(out, block->writes.items[i].buffer->name));
    ADD_ARRAY(out, "allocates", block->allocs, add_buffer(out, block->allocs.items[i]));
}

static void add_loop_fields(Text *out, const Loop *loop)
{
    add_key(out, "min");
    add_size(out, loop->min);
    add_key(out, "extent");
    add_size(out, loop->extent);
    add_string(out, "kind", loop_kind_name(loop->kind));
    add_string(out, "thread", loop->kind == LOOP_THREAD ? loop->thread : NULL);
}

static void add_node(Text *out, const OutlineNode *node)
{
    const Stmt *s = node->stmt;
    text_add_char(out, '{');
    add_string(out, "type", s->kind == STMT_FOR ? "loop" : "block");
    add_string(out, "name", s->kind == STMT_FOR ? s->loop.var->name : s->block->name);
    add_string(out, "selector", node->selector);
    if (s->kind == STMT_FOR)
        add_loop_fields(out, &s->loop);
    else
        add_block_fields(out, s->block);
    ADD_ARRAY(out, "children", node->children, add_node(out, node->children.items[i]));
    text_add_char(out, '}');
}

static void add_function(Text *out, const Outline *outline)
{
    const Func *func = outline->func;
    text_add_char(out, '{');
    add_string(out, "name", func->name);
    add_string(out, "kind", outline->kind);
    add_key(out, "scheduled");
    text_add(out, func_is_scheduled(func) ? "true" : "false");
    ADD_ARRAY(out, "params", func->params, add_param(out, func->params.items[i]));
    ADD_ARRAY(out, "children", outline->nodes, add_node(out, outline->nodes.items[i]));
    text_add_char(out, '}');
}

void outlines_add_json(Text *out, Outlines outlines)
{
    text_add(out, "{\"functions\": [");
    EACH (i, outlines) {
        text_add(out, i ? ",\n" : "\n");
        add_function(out, &outlines.items[i]);
    }
    text_add(out, "\n]}\n");
}
