/* Python traces, line for line as TVM prints them, except where TVM could not replay its own. */
#include "ir/query.h"
#include "ir/subst.h"
#include "passes/script/trace/values.h"

#include <math.h>

TraceStyle trace_style(const Module *module, const ModuleItem *item, Dialect dialect)
{
    TraceStyle style = {dialect, module->has_class ? item->label : "main", false};
    for (int i = 0; i < module->items.count && !style.is_among_others; i++) {
        const ModuleItem *other = &module->items.items[i];
        if (other != item && other->name &&
            (other->kind == ITEM_PRIM_FUNC || (other->kind == ITEM_VERBATIM && other->in_class)))
            style = (TraceStyle){dialect, item->label, true};
    }
    return style;
}

void trace_add_variable(Text *out, Value value, int first)
{
    text_add(out, value.kind == V_BLOCK ? "b" : value.kind == V_LOOP ? "l" : "v");
    text_add_int(out, first + value.traced - 1);
}

static bool is_taken(Exprs vars, const char *name)
{
    EACH (i, vars)
        if (same_text(vars.items[i]->name, name))
            return true;
    return false;
}

/* The same map with parameters whose names differ from each other and from its free variables. */
static IndexMap with_distinct_names(Arena *arena, const IndexMap *map)
{
    Exprs used = {0}, taken = {0}, params = {0};
    EACH (i, map->results)
        expr_collect_vars(arena, map->results.items[i], &used);
    EACH (i, used)
        if (exprs_find(map->params, used.items[i]) < 0)
            PUSH(arena, taken, used.items[i]);
    EACH (i, map->params) {
        const Expr *param = map->params.items[i];
        const char *printed = expr_text(arena, param), *name = printed;
        for (int n = 1; is_taken(taken, name); n++)
            name = text_numbered(arena, text_concat(arena, printed, "_"), n);
        if (!same_text(name, param->name))
            param = expr_var(arena, name, param->dtype);
        PUSH(arena, taken, param);
        PUSH(arena, params, param);
    }
    const Subst renaming = subst_of(arena, map->params, params);
    return (IndexMap){params, exprs_subst(arena, map->results, &renaming), NULL};
}

/* A bare number in the results of an index map is no expression to TVM's Python. */
static void add_result(Text *out, const Expr *e, bool may_be_bare)
{
    const bool is_bare = e->kind == EXPR_INT && dtype_equal(e->dtype, DT_INT32);
    if (is_bare && !may_be_bare)
        text_printf(out, "T.int32(%d)", (int)e->value);
    else
        text_add(out, expr_text(out->arena, e));
}

static void add_lambda(Text *out, const IndexMap *original, bool gives_ranges)
{
    const IndexMap map = with_distinct_names(out->arena, original);
    text_add(out, "lambda");
    EACH (i, map.params) {
        text_add(out, i ? ", " : " ");
        text_add(out, map.params.items[i]->name);
    }
    text_add(out, gives_ranges ? ": [" : ": (");
    EACH (i, map.results) {
        const bool opens_pair = gives_ranges && i % 2 == 0;
        text_add(out, i ? ", " : "");
        text_add(out, opens_pair ? "(" : "");
        add_result(out, map.results.items[i], gives_ranges);
        text_add(out, gives_ranges && !opens_pair ? ")" : "");
    }
    text_add(out, gives_ranges ? "]" : map.results.count ? ",)" : ")");
}

void trace_add_index_map(Text *out, const IndexMap *map, const Instr *instr, Dialect dialect)
{
    if (map->inverse)
        text_add(out, dialect == DIALECT_CLASSIC ? "tvm.tir.IndexMap.from_func("
                                                 : "tvm.tirx.IndexMap.from_func(");
    add_lambda(out, map, instr == &instrs[I_annotate_buffer_access]);
    if (map->inverse) {
        text_add(out, ", inverse_index_map=");
        add_lambda(out, map->inverse, false);
        text_add_char(out, ')');
    }
}

static const char *trace_nonfinite_text(double value)
{
    return isnan(value) ? "float(\"nan\")" : value < 0 ? "float(\"-inf\")" : "float(\"inf\")";
}

static void add_value(Text *out, Value value, const Instr *instr, Dialect dialect);

static void add_items(Text *out, Values items, bool are_pairs, const Instr *instr, Dialect dialect)
{
    EACH (i, items) {
        text_add(out, i == 0 ? "" : are_pairs && i % 2 ? ": " : ", ");
        add_value(out, items.items[i], instr, dialect);
    }
}

static void add_value(Text *out, Value value, const Instr *instr, Dialect dialect)
{
    switch (value.traced ? V_LOOP : value.kind) {
    case V_BLOCK:
    case V_LOOP:
        trace_add_variable(out, value, 0);
        break;
    case V_NONE:
        text_add(out, "None");
        break;
    case V_BOOL:
        text_add(out, value.integer ? "True" : "False");
        break;
    case V_INT:
        text_add_int(out, value.integer);
        break;
    case V_FLOAT:
        if (isfinite(value.real))
            print_real(out, value.real);
        else
            text_add(out, trace_nonfinite_text(value.real));
        break;
    case V_STRING:
        print_quoted(out, value.string);
        break;
    case V_EXPR:
        text_add(out, expr_text(out->arena, value.expr));
        break;
    case V_INDEX_MAP:
        trace_add_index_map(out, value.index_map, instr, dialect);
        break;
    case V_LIST:
    case V_MAP:
        text_add_char(out, value.kind == V_MAP ? '{' : '[');
        add_items(out, value.list, value.kind == V_MAP, instr, dialect);
        text_add_char(out, value.kind == V_MAP ? '}' : ']');
        break;
    }
}

void trace_add_results(Text *out, Value result)
{
    const Values results = result.kind == V_LIST ? result.list : VALUES(result);
    EACH (i, results) {
        text_add(out, i ? ", " : "");
        if (results.items[i].kind == V_NONE)
            text_add_char(out, '_');
        else
            trace_add_variable(out, results.items[i], 0);
    }
}

static void add_targets(Text *out, Value result)
{
    if (result.kind == V_NONE || (result.kind == V_LIST && !result.list.count))
        return;
    trace_add_results(out, result);
    text_add(out, result.kind == V_LIST && result.list.count == 1 ? ", = " : " = ");
}

/* TVM leaves out an empty list of consumers, and a decision that has not been made. */
static bool is_left_out(const Instr *instr, const InstrParam *param, Value value)
{
    const bool is_empty = value.kind == V_NONE || (value.kind == V_LIST && !value.list.count);
    if (param->flags & P_VARIADIC)
        return is_empty;
    return is_empty && !(instr->flags & INSTR_OWN) && param->fallback.kind == V_NONE &&
           (param->flags & P_LIST || same_text(param->name, "decision"));
}

static void add_argument(Text *out, const Instr *instr, const InstrParam *param, Value value,
                         Dialect dialect)
{
    if (param->flags & P_VARIADIC) {
        add_items(out, value.list, false, instr, dialect);
        return;
    }
    if (instr != &instrs[I_get_child_blocks]) {
        text_add(out, param->name);
        text_add_char(out, '=');
    }
    const bool is_tuple = value.kind == V_LIST && same_text(param->name, "buffer");
    if (is_tuple) {
        text_add_char(out, '(');
        add_items(out, value.list, false, instr, dialect);
        text_add_char(out, ')');
    } else {
        add_value(out, value, instr, dialect);
    }
}

void trace_add_step(Text *out, const Step *step, TraceStyle style)
{
    const Instr *instr = step->instr;
    const bool finds_block = instr == &instrs[I_get_sblock];
    add_targets(out, step->result);
    text_add(out, "sch.");
    text_add(out, finds_block && style.dialect == DIALECT_CLASSIC ? "get_block" : instr->name);
    text_add_char(out, '(');
    const size_t start = out->length;
    for (int i = 0; i < MAX_PARAMS && instr->params[i].name; i++) {
        const Value value = finds_block && i == 1 ? STR(style.function) : step->args[i];
        if (is_left_out(instr, &instr->params[i], value))
            continue;
        text_add(out, out->length > start ? ", " : "");
        add_argument(out, instr, &instr->params[i], value, style.dialect);
    }
    text_add_char(out, ')');
}

void trace_add_opening(Text *out, TraceStyle style)
{
    text_add(out, "  sch.work_on(");
    print_quoted(out, style.function);
    text_add(out, ")\n");
}

void trace_add_lines(Text *out, Steps steps, TraceStyle style)
{
    if (steps.count && style.is_among_others)
        trace_add_opening(out, style);
    EACH (i, steps) {
        text_add(out, "  ");
        trace_add_step(out, &steps.items[i], style);
        text_add_char(out, '\n');
    }
}

void trace_add_python(Text *out, const char *lines, Dialect dialect)
{
    const char *package = dialect == DIALECT_CLASSIC ? "tir" : "s_tir";
    text_printf(out, "# from tvm import %s\ndef apply_trace(sch: %s.Schedule) -> None:\n", package,
                package);
    text_add(out, lines);
    if (!strstr(lines, "sch."))
        text_add(out, "  pass\n");
}
