/* Sizes and scalars, from the command line and from the shapes of the inputs. */
#include "cli/native/arguments.h"

#include "ir/arith/analyzer.h"
#include "ir/query.h"

#include <errno.h>
#include <stdlib.h>

static bool names(const char *binding, const Expr *var)
{
    return starts_with(binding, var->name) && binding[strlen(var->name)] == '=';
}

bool bindings_check(Cli *cli, Kernels kernels)
{
    const Strings texts = option_texts(cli->arena, &cli->options, OPT_BIND);
    Strings known = {0};
    for (int i = 0; texts.count && i < kernels.count; i++) {
        const Exprs symbols = func_symbols(cli->arena, kernels.items[i]->scheduled);
        EACH (k, symbols)
            PUSH(cli->arena, known, symbols.items[k]->name);
    }
    EACH (i, texts) {
        const char *name = arena_strndup(cli->arena, texts.items[i], strcspn(texts.items[i], "="));
        if (!strchr(texts.items[i], '='))
            cli_error(cli, "usage", "--bind takes a name and a number, as in n=37, not '%s'", name);
        else if (strings_find(known, name) < 0)
            cli_error(cli, "usage",
                      "--bind: no function has a symbolic size or a scalar named '%s'%s", name,
                      text_suggestion(cli->arena, name, known));
        else
            continue;
        return false;
    }
    return true;
}

static bool read_number(const char *text, DType dtype, Cell *value)
{
    char *end;
    errno = 0;
    if (dtype_is_float(dtype))
        value->f = strtod(text, &end);
    else if (dtype.code == TYPE_UINT && dtype.bits == 64 && !strchr(text, '-'))
        return value->u = strtoull(text, &end, 10), end > text && !*end && !errno;
    else
        value->i = strtoll(text, &end, 10);
    return end > text && !*end &&
           (dtype_is_float(dtype) || (!errno && dtype_holds(dtype, value->i)));
}

bool bindings_read(Cli *cli, const Func *func, Bindings *bindings)
{
    const Exprs vars = func_symbols(cli->arena, func);
    const Strings texts = option_texts(cli->arena, &cli->options, OPT_BIND);
    *bindings = (Bindings){vars, NEW_ARRAY(cli->arena, Cell, vars.count + 1),
                           NEW_ARRAY(cli->arena, bool, vars.count + 1)};
    EACH (i, texts)
        EACH (k, vars) {
            const Expr *var = vars.items[k];
            if (!names(texts.items[i], var))
                continue;
            const char *number = strchr(texts.items[i], '=') + 1;
            bindings->is_known[k] = read_number(number, var->dtype, &bindings->values[k]);
            if (!bindings->is_known[k]) {
                cli_error(cli, "usage", "--bind: '%s' is no value of %s, whose type is %s", number,
                          var->name, DTYPE_NAME(var->dtype));
                return false;
            }
        }
    return true;
}

Subst bindings_sizes(const Kernel *kernel, const Bindings *bindings)
{
    Arena *arena = kernel->arena;
    Subst known = {0};
    EACH (i, bindings->vars) {
        const Expr *var = bindings->vars.items[i];
        if (bindings->is_known[i] && dtype_is_integer(var->dtype))
            subst_add_retyped(arena, &known, var, expr_int(arena, DT_INT64, bindings->values[i].i));
    }
    return known;
}

static const Expr *with_known(const Kernel *kernel, const Bindings *bindings, const Expr *e)
{
    const Subst known = bindings_sizes(kernel, bindings);
    return simplify(analyzer_new(kernel->arena), expr_subst(kernel->arena, e, &known));
}

bool bindings_evaluate(const Kernel *kernel, const Bindings *bindings, const Expr *e,
                       int64_t *value)
{
    e = e->kind == EXPR_INT ? e : with_known(kernel, bindings, e);
    *value = e->kind == EXPR_INT ? e->value : 0;
    return e->kind == EXPR_INT;
}

/* Where `e` is linear in the one symbol that it has left. A wrong guess shows when the shapes are
 * compared. */
static bool solve_for_symbol(const Kernel *kernel, Bindings *bindings, const Expr *e, int64_t value)
{
    Arena *arena = kernel->arena;
    Exprs unknowns = {0};
    e = with_known(kernel, bindings, e);
    expr_collect_vars(arena, e, &unknowns);
    if (unknowns.count != 1)
        return false;
    const Expr *var = unknowns.items[0], *step = step_along(analyzer_new(arena), e, var);
    const int at = exprs_find(bindings->vars, var);
    int64_t start;
    if (step->kind != EXPR_INT || !step->value || bindings->is_known[at] ||
        !bindings_evaluate(kernel, bindings,
                           expr_subst_var(arena, e, var, expr_constant(arena, var->dtype, 0)),
                           &start))
        return false;
    bindings->values[at].i = int_wrap((value - start) / step->value, var->dtype);
    return bindings->is_known[at] = true;
}

void bindings_solve(const Kernel *kernel, Bindings *bindings, Arrays inputs)
{
    const Params params = kernel->scheduled->params;
    for (bool has_learnt = true; has_learnt;) {
        has_learnt = false;
        EACH (i, inputs)
            EACH (k, params) {
                const Buffer *buffer = params.items[k].buffer;
                if (!buffer || !same_text(buffer->name, inputs.items[i].name))
                    continue;
                for (int d = 0; d < buffer->shape.count && d < inputs.items[i].shape.count; d++)
                    has_learnt |= solve_for_symbol(kernel, bindings, buffer->shape.items[d],
                                                   inputs.items[i].shape.items[d]);
            }
    }
}

static void solve_layout(const Kernel *kernel, Bindings *bindings, const Buffer *buffer)
{
    int64_t stride = 1, extent, given;
    for (int d = buffer->strides.count - 1; d >= 0; d--) {
        solve_for_symbol(kernel, bindings, buffer->strides.items[d], stride);
        if (!bindings_evaluate(kernel, bindings, buffer->shape.items[d], &extent) ||
            !bindings_evaluate(kernel, bindings, buffer->strides.items[d], &given) ||
            __builtin_mul_overflow(extent, given, &stride))
            break;
    }
    if (buffer->elem_offset)
        solve_for_symbol(kernel, bindings, buffer->elem_offset, 0);
}

bool bindings_finish(Cli *cli, const Kernel *kernel, Bindings *bindings)
{
    const Func *func = kernel->scheduled;
    uint64_t seed = (uint64_t)option_number(&cli->options, OPT_SEED, 0);
    EACH (i, func->params)
        if (func->params.items[i].buffer)
            solve_layout(kernel, bindings, func->params.items[i].buffer);
    EACH (i, bindings->vars) {
        const Expr *var = bindings->vars.items[i];
        if (bindings->is_known[i])
            continue;
        if (dtype_is_float(var->dtype)) {
            bindings->values[i].f = seeded_scalar(&seed);
            continue;
        }
        diag_add(&cli->diags, DIAG_BAD_INPUT, "usage", func->span,
                 var->dtype.code == TYPE_HANDLE
                     ? "%s takes the pointer %s, whose memory tirsched cannot know%.0s"
                     : "%s needs a value of %s; give one with --bind %s=N",
                 func->name, var->name, var->name)
            ->function = func->name;
        return false;
    }
    return true;
}
