/* Prints the functions of a module, each in the style that its place asks for. */
#include "parser/module/print.h"

#include "ir/base/tasks.h"
#include "ir/query.h"

enum { INDENT = 4 };

static bool is_copied_member(const ModuleItem *item)
{
    return item->in_class && item->kind != ITEM_PRIM_FUNC;
}

static int indent_of(const ModuleItem *item)
{
    const int tabs = (int)strspn(item->span.source->text + item->span.offset, "\t");
    return tabs ? tabs * INDENT : item->indent;
}

ModuleText module_text_new(Arena *arena, const Module *module, LayoutKind layout, Dialect dialect)
{
    const int count = module->items.count;
    ModuleText text = {module, layout, dialect, NEW_ARRAY(arena, Printed, count),
                       NEW_ARRAY(arena, PrintStyle, count)};
    /* Members must line up with those that are copied. */
    bool keeps_indent = layout == LAYOUT_KEEP;
    EACH (i, module->items)
        keeps_indent |= is_copied_member(&module->items.items[i]);

    Map *type_vars = NEW(arena, Map);
    EACH (i, module->items)
        if (module->items.items[i].kind == ITEM_TYPE_VAR && dialect == DIALECT_0_27)
            map_put_text(arena, type_vars, module->items.items[i].name, module);

    const char *class_name = NULL;
    EACH (i, module->items) {
        const ModuleItem *item = &module->items.items[i];
        class_name = item->kind == ITEM_CLASS ? item->name : class_name;
        if (layout == LAYOUT_ONLY_PRINTED)
            text.styles[i] = (PrintStyle){dialect, INDENT, NULL, type_vars};
        else if (item->is_nested)
            text.styles[i] = (PrintStyle){dialect, item->indent, item->class_name, NULL};
        else if (item->in_class)
            text.styles[i] =
                (PrintStyle){dialect, keeps_indent ? indent_of(item) : INDENT, class_name, NULL};
        else
            text.styles[i] = (PrintStyle){.dialect = dialect};
    }
    return text;
}

void module_text_print(ModuleText *text, int item, Arena *arena, const Func *func)
{
    Text out = {.arena = arena};
    text_reserve(&out, text->module->items.items[item].span.length);
    const Strings type_vars = print_func(&out, func, text->styles[item]);
    const Strings callees =
        text->layout == LAYOUT_ONLY_PRINTED ? func_callees(arena, func) : (Strings){0};
    text->printed[item] = (Printed){out.data, out.length, type_vars, callees};
}

static void move_strings(Arena *arena, Strings *strings)
{
    UNSHARE(arena, *strings);
    EACH (i, *strings)
        strings->items[i] = arena_strdup(arena, strings->items[i]);
}

void module_text_keep(Arena *keeper, ModuleText *text, int item, Arena *arena, const Func *func)
{
    module_text_print(text, item, arena, func);
    Printed *printed = &text->printed[item];
    printed->data = arena_copy(keeper, printed->data, printed->length);
    move_strings(keeper, &printed->type_vars);
    move_strings(keeper, &printed->callees);
}

typedef struct {
    ModuleText *text;
    Ints items;
    Diags *diags; /* for each of them */
} Reprint;

static bool reprint_item(void *context, int task, int thread, Arena *keeper)
{
    (void)thread;
    const Reprint *reprint = context;
    const Module *module = reprint->text->module;
    const int item = (int)reprint->items.items[task];
    Arena *arena = arena_new();
    reprint->diags[task].arena = keeper;
    const Func *func =
        module_read_func(arena, module, &module->items.items[item], &reprint->diags[task]);
    if (func)
        module_text_keep(keeper, reprint->text, item, arena, func);
    arena_free(arena);
    return func != NULL;
}

static bool reprint_items(ReprintContext cx, ModuleText *text, Ints items)
{
    Reprint reprint = {.text = text, .items = items};
    Tasks tasks = {.run = reprint_item, .context = &reprint};
    EACH (i, items)
        tasks.bytes += text->module->items.items[items.items[i]].span.length;
    tasks.count = reprint.items.count;
    reprint.diags = NEW_ARRAY(cx.arena, Diags, tasks.count);
    const int threads = tasks_threads(&tasks, cx.jobs);
    tasks_run(cx.arena, &tasks, threads, cx.keepers);

    EACH (i, reprint.items) {
        EACH (k, reprint.diags[i].list)
            diag_adopt(cx.diags, &reprint.diags[i].list.items[k]);
        if (!text->printed[reprint.items.items[i]].data)
            return false;
    }
    return true;
}

static bool is_unprinted(const ModuleText *text, int item)
{
    return text->module->items.items[item].kind == ITEM_PRIM_FUNC && !text->printed[item].data;
}

bool module_text_reprint(ReprintContext cx, ModuleText *text, const bool *chosen)
{
    Ints items = {0};
    EACH (i, text->module->items)
        if (is_unprinted(text, i) && (!chosen || chosen[i]) &&
            !text->module->items.items[i].is_shared)
            PUSH(cx.arena, items, i);
    return reprint_items(cx, text, items);
}

bool module_text_reprint_callees(ReprintContext cx, ModuleText *text)
{
    const ModuleItem *items = text->module->items.items;
    Map waiting = {0};
    Ints callers = {0};
    EACH (i, text->module->items) {
        if (is_unprinted(text, i))
            map_put_text(cx.arena, &waiting, items[i].name, &items[i]);
        else
            PUSH(cx.arena, callers, i);
    }
    while (callers.count > 0) {
        Ints callees = {0};
        EACH (i, callers) {
            const Strings names = text->printed[callers.items[i]].callees;
            EACH (k, names) {
                const ModuleItem *callee = map_get_text(&waiting, names.items[k]);
                if (!callee)
                    continue;
                map_put_text(cx.arena, &waiting, names.items[k], NULL);
                PUSH(cx.arena, callees, callee - items);
            }
        }
        if (!reprint_items(cx, text, callees))
            return false;
        callers = callees;
    }
    return true;
}

const char *func_module_text(Arena *arena, const Func *func)
{
    Text body = {.arena = arena}, out = {.arena = arena};
    const Strings type_vars =
        print_func(&body, func, (PrintStyle){.dialect = DIALECT_0_27, .indent = INDENT});
    EACH (i, type_vars)
        text_printf(&out, "%s = TypeVar(\"%s\")\n", type_vars.items[i], type_vars.items[i]);
    text_printf(&out, "@I.ir_module\nclass Module:\n%s", text_string(&body));
    return text_string(&out);
}
