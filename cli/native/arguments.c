/* The seeded values are those of the interpreter, which also says which integers are indices. */
#include "cli/native/arguments.h"

#include "ir/analysis/access.h"
#include "ir/query.h"

static bool evaluate_all(const Kernel *kernel, const Bindings *bindings, Exprs list, int64_t scale,
                         Ints *values)
{
    EACH (i, list) {
        int64_t value;
        if (!bindings_evaluate(kernel, bindings, list.items[i], &value) ||
            __builtin_mul_overflow(value, scale, &value))
            return false;
        PUSH(kernel->arena, *values, value);
    }
    return true;
}

static bool describe_buffer(const Kernel *kernel, const Bindings *bindings, const Buffer *buffer,
                            Array *array)
{
    const int lanes = buffer->dtype.lanes;
    *array = (Array){buffer->name, .dtype = dtype_with_lanes(buffer->dtype, 1)};
    if (!evaluate_all(kernel, bindings, buffer->shape, 1, &array->shape) ||
        !evaluate_all(kernel, bindings, buffer->strides, lanes, &array->strides))
        return false;
    if (lanes > 1) {
        PUSH(kernel->arena, array->shape, lanes);
        PUSH(kernel->arena, array->strides, 1);
    }
    if (array->strides.count != array->shape.count || !buffer->strides.count)
        array->strides = compact_strides(kernel->arena, array->shape);
    return array_measure(array);
}

static Array scalar_array(Arena *arena, const char *name, DType dtype, Cell value)
{
    Array array = {name, dtype, .data = arena_alloc(arena, sizeof value), .size = dtype.bits / 8};
    array_set(&array, 0, value);
    return array;
}

bool arguments_describe(Cli *cli, const Kernel *kernel, const Bindings *bindings, Arrays *arguments)
{
    const Func *func = kernel->scheduled, *lowered = kernel->emitted.lowered;
    const BufferUses uses = buffer_uses(kernel->arena, lowered);
    *arguments = (Arrays){0};
    EACH (i, lowered->params) {
        const Expr *var = lowered->params.items[i].var;
        Array array;
        if (var) {
            array = scalar_array(cli->arena, var->name, var->dtype,
                                 bindings->values[exprs_find(bindings->vars, var)]);
        } else if (describe_buffer(kernel, bindings, func->params.items[i].buffer, &array)) {
            array.is_written = map_get(&uses.written, lowered->params.items[i].buffer);
        } else {
            diag_add(&cli->diags, DIAG_BAD_INPUT, "limit", func->span,
                     "at these sizes, %s has a negative extent or more than 2^40 elements",
                     array.name)
                ->function = func->name;
            return false;
        }
        PUSH(cli->arena, *arguments, array);
    }
    if (func->result.code != TYPE_VOID) {
        PUSH(cli->arena, *arguments, scalar_array(cli->arena, "result", func->result, (Cell){0}));
        LAST(*arguments).is_written = true;
    }
    return true;
}

/* Its first access is a store, or belongs to a block that has an init. */
static bool is_output(Accesses accesses, const Buffer *buffer)
{
    EACH (i, accesses)
        if (accesses.items[i].buffer == buffer)
            return accesses.items[i].is_write && !accesses.items[i].is_opaque;
    return false;
}

static void draw(Array *array, const Program *survey, int index, const Inputs *inputs)
{
    Arena *arena = arena_new();
    Storage storage = {.size = array_count(array)};
    storage.cells = arena_alloc_raw(arena, sizeof(Cell) * (size_t)storage.size + 1);
    ProgramParam param = survey->params.items[index];
    param.storage = &storage;
    fill_input(&param, index, inputs);
    for (int64_t i = 0; i < storage.size; i++)
        array_set(array, i, storage.cells[i]);
    arena_free(arena);
}

void arguments_fill(Arena *arena, const Kernel *kernel, Arrays arguments, const Inputs *inputs,
                    bool spares_outputs)
{
    const Func *func = kernel->scheduled;
    const Accesses accesses = spares_outputs
                                  ? footprint_of(kernel->arena, (Stmts){0}, func->body, NULL).list
                                  : (Accesses){0};
    const Program *survey = NULL;
    EACH (i, func->params) {
        Array *array = &arguments.items[i];
        if (array->data)
            continue;
        array->data = arena_alloc(arena, array->size + 1);
        if (is_output(accesses, func->params.items[i].buffer))
            continue;
        survey = survey ? survey
                        : program_compile(arena, func, inputs->symbols,
                                          (RunMode){.as_written = true, .is_survey = true});
        draw(array, survey, i, inputs);
    }
}

const char *arguments_unify(Arena *arena, Arrays first, Arrays second)
{
    if (first.count != second.count)
        return "they have different numbers of parameters and sizes";
    EACH (i, first) {
        Array *a = &first.items[i], *b = &second.items[i];
        const char *one = array_type_text(arena, a), *other = array_type_text(arena, b);
        if (!same_text(one, other) || a->size != b->size)
            return arena_printf(arena, "%s is %s in the first function, and %s in the second",
                                a->name, one, other);
    }
    EACH (i, first)
        first.items[i].is_written = second.items[i].is_written |= first.items[i].is_written;
    return NULL;
}
