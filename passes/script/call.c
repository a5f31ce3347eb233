/* Finding the step that a call names, and matching its arguments to the parameters. */
#include "ir/base/text.h"
#include "passes/script/script.h"

const Instr script_steps[SCRIPT_STEP_COUNT] = {
    [STEP_WORK_ON] = {.name = "work_on",
                      .family = FAMILY_UNTRACED,
                      .result = V_NONE,
                      .summary = "In a trace: choose the function that later steps apply to.",
                      .refused_when = "no PrimFunc has the name",
                      .params = {{.name = "func_name", .types = V_STRING}}},
    [STEP_SEED] = {.name = "seed",
                   .family = FAMILY_UNTRACED,
                   .result = V_NONE,
                   .summary = "Start sampling again from a seed.",
                   .params = {{.name = "seed", .types = V_INT}}},
    [STEP_SET_LEVEL] = {.name = "set_level",
                        .family = FAMILY_UNTRACED,
                        .result = V_NONE,
                        .summary = "Give a level a name, for its whole list of steps.",
                        .refused_when = "the name is locked",
                        .params = {{.name = "name", .types = V_STRING},
                                   {.name = "to", .types = V_STRING}}},
    [STEP_LOCK_LEVEL] = {.name = "lock_level",
                         .family = FAMILY_UNTRACED,
                         .result = V_NONE,
                         .summary = "Forbid setting a level's name again.",
                         .refused_when = "the name was never set",
                         .params = {{.name = "name", .types = V_STRING}}},
    [STEP_RENAME] = {.name = "rename",
                     .family = FAMILY_UNTRACED,
                     .result = V_NONE,
                     .summary = "Give a loop another name in selectors; changes no code.",
                     .params = {{.name = "loop", .types = V_LOOP},
                                {.name = "to", .types = V_STRING}}},
    [STEP_UNSCHEDULED] = {.name = "unscheduled",
                          .family = FAMILY_UNTRACED,
                          .result = V_NONE,
                          .summary = "Say that a stage is left alone on purpose; changes no code.",
                          .params = {{.name = "stage", .types = V_BLOCK}}},
};

const Instr *step_find(const char *name)
{
    const Instr *instr = instr_find(name);
    for (int i = 0; !instr && i < SCRIPT_STEP_COUNT; i++)
        if (same_text(script_steps[i].name, name))
            instr = &script_steps[i];
    return instr;
}

Strings step_names(Arena *arena)
{
    Strings names = {0};
    for (int i = 0; i < INSTR_COUNT; i++)
        PUSH(arena, names, instrs[i].name);
    for (int i = 0; i < SCRIPT_STEP_COUNT; i++)
        PUSH(arena, names, script_steps[i].name);
    return names;
}

Strings step_keys(Arena *arena, const Instr *instr)
{
    Strings keys = {0};
    for (int i = 0; i < instr_param_count(instr); i++)
        PUSH(arena, keys, instr->params[i].name);
    if (step_takes_tail(instr))
        PUSH(arena, keys, "tail");
    return keys;
}

unsigned param_handle_kinds(const InstrParam *param, bool is_item)
{
    const bool is_loop_or_blocks = (param->types & (V_LOOP | V_LIST)) == (V_LOOP | V_LIST);
    return is_item && is_loop_or_blocks ? V_BLOCK : param->types & (V_BLOCK | V_LOOP);
}

const char *call_step_name(const Node *node)
{
    static const char *const modules[] = {"T", "tvm", "tir", "tirx", "s_tir", "IndexMap"};
    if (node->kind != NODE_CALL || node->a->kind != NODE_ATTRIBUTE || node->a->a->kind != NODE_NAME)
        return NULL;
    for (int i = 0; i < COUNT_OF(modules); i++)
        if (same_text(node->a->a->text, modules[i]))
            return NULL;
    return node->a->text;
}

bool is_inspection(const char *method)
{
    return same_text(method, "get") || same_text(method, "show");
}

bool is_display(const Node *node)
{
    return node->kind == NODE_CALL &&
           (node_is_path(node->a, "print") ||
            (node->a->kind == NODE_ATTRIBUTE && same_text(node->a->text, "show")));
}

static const Node **keyword_slot(Call *call, const char *key)
{
    const int index = instr_param_index(call->instr, key);
    if (index >= 0)
        return &call->args[index];
    if (step_takes_tail(call->instr) && same_text(key, "tail"))
        return &call->tail;
    /* TVM prints this key, though its own method does not take it. */
    if (call->instr == &instrs[I_get_output_blocks] && same_text(key, "block"))
        return &call->args[0];
    return NULL;
}

static bool bind_keyword(Arena *arena, Span span, const Node *keyword, Call *call, Diags *diags)
{
    const Node **slot = keyword_slot(call, keyword->text);
    if (!slot)
        diag_add(diags, DIAG_BAD_INPUT, "unknown-key", span, "%s has no parameter '%s'%s",
                 call->instr->name, keyword->text,
                 text_suggestion(arena, keyword->text, step_keys(arena, call->instr)));
    else if (*slot)
        diag_add(diags, DIAG_BAD_INPUT, "repeated-key", span, "%s is given '%s' twice",
                 call->instr->name, keyword->text);
    else
        return (*slot = keyword->a) != NULL;
    return false;
}

static bool bind_positional(Span span, const Node *item, int position, Call *call, Diags *diags)
{
    const int count = instr_param_count(call->instr);
    if (item->kind == NODE_STAR)
        diag_add(diags, DIAG_BAD_INPUT, "wrong-type", span,
                 "%s takes a fixed number of arguments, so none can be spread with '*'",
                 call->instr->name);
    else if (position >= count)
        diag_add(diags, DIAG_BAD_INPUT, "extra-argument", span, "%s takes at most %d argument%s",
                 call->instr->name, count, count == 1 ? "" : "s");
    else
        return (call->args[position] = item) != NULL;
    return false;
}

static bool has_required_args(Span span, const Call *call, Diags *diags)
{
    for (int i = 0; i < MAX_PARAMS && call->instr->params[i].name; i++) {
        const InstrParam *param = &call->instr->params[i];
        if (!call->args[i] && !param->fallback.kind && !(param->flags & P_VARIADIC)) {
            diag_add(diags, DIAG_BAD_INPUT, "missing-argument", span, "%s needs '%s'",
                     call->instr->name, param->name);
            return false;
        }
    }
    return true;
}

bool call_bind(Arena *arena, const Source *source, const Node *node, Call *call, Diags *diags)
{
    const char *name = node->a->text;
    *call = (Call){.instr = step_find(name)};
    if (!call->instr) {
        diag_add(diags, DIAG_BAD_INPUT, "unknown-step", node_span(source, node->a),
                 "there is no step '%s'%s", name, text_suggestion(arena, name, step_names(arena)));
        return false;
    }
    Nodes spread = {0};
    EACH (i, node->items) {
        const Node *item = node->items.items[i];
        const Span span = node_span(source, item);
        if (item->kind == NODE_KEYWORD) {
            if (!bind_keyword(arena, span, item, call, diags))
                return false;
        } else if (call->instr->params[0].flags & P_VARIADIC) {
            PUSH(arena, spread, item);
            call->args[0] = item;
        } else if (!bind_positional(span, item, i, call, diags)) {
            return false;
        }
    }
    if (spread.count)
        call->args[0] = node_of_items(arena, NODE_LIST, node_span(source, node), spread);
    return has_required_args(node_span(source, node), call, diags);
}
