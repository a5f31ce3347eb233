/* A case as emitted code, beside what the interpreter makes of the same function; see
 * built/record.h. Cases go into one source file by the hundred, since starting a compiler costs
 * more than a kernel. */
#include "tests/soak/judge.h"

#include "ir/interp/trial.h"
#include "ir/query.h"
#include "passes/lower/lower.h"
#include "targets/emit/emit.h"
#include "tests/soak/built/record.h"

#include <stdio.h>
#include <unistd.h>

enum { BATCH = 100, BUDGET = 2000000 };

static void add_record(Text *out, Record record, const Cell *before, const Cell *after)
{
    text_add_bytes(out, (const char *)&record, sizeof record);
    text_add_bytes(out, (const char *)before, sizeof(Cell) * (size_t)record.count);
    text_add_bytes(out, (const char *)after, sizeof(Cell) * (size_t)record.count);
}

/* Nothing, if the function has a fault on these inputs. */
static void add_run(Text *out, const Func *func, const Func *lowered, const int sizes[2])
{
    Arena *arena = out->arena;
    const Exprs symbols = func_symbols(arena, func);
    Cell *values = NEW_ARRAY(arena, Cell, symbols.count + 1);
    EACH (i, symbols)
        values[i].i = sizes[i % 2];
    const Inputs inputs = {1,
                           DATA_SPREAD,
                           values,
                           NEW_ARRAY(arena, IntSpan, func->params.count + 1),
                           .as_written = true,
                           .budget = BUDGET};
    Run run = run_checked(func, &inputs);
    while (run.result.fault.kind && run.result.fault.kind < FAULT_OPAQUE &&
           narrow_spans(inputs.spans, func->params.count, run.result.fault)) {
        run_free(&run);
        run = run_checked(func, &inputs);
    }
    for (int i = 0; !run.result.fault.kind && i < lowered->params.count; i++) {
        const Expr *var = lowered->params.items[i].var;
        Record record = {.is_last = i + 1 == lowered->params.count, .count = 1};
        if (var) {
            record.dtype = var->dtype;
            int at = 0;
            while (!same_text(symbols.items[at]->name, var->name))
                at++;
            add_record(out, record, &values[at], &values[at]);
            continue;
        }
        ProgramParam param = run.program->params.items[i];
        const Storage *after = param.storage;
        const Storage before = {.size = after->size,
                                .cells = NEW_ARRAY(arena, Cell, after->size + 1)};
        param.storage = &before;
        fill_input(&param, i, &inputs);
        record = (Record){dtype_with_lanes(param.dtype, 1), record.is_last, true, after->size,
                          after->roundoff};
        add_record(out, record, before.cells, after->cells);
    }
    run_free(&run);
}

static void append(const char *path, const Text *text)
{
    FILE *file = fopen(path, "ab");
    if (!file || fwrite(text->data, 1, text->length, file) != text->length || fclose(file) != 0)
        perror(path);
}

static Text case_source(Arena *arena, Emitted *emitted, const char *seed, bool is_first)
{
    Text out = {.arena = arena};
    if (is_first) {
        Emitted none = {.language = emitted->language, .code = ""}, *only = &none;
        emit_source(&out, (EmittedList){&only, 1, 0});
    }
    EACH (i, emitted->pieces) {
        const Piece piece = emitted->pieces.items[i];
        text_printf(&out, "#ifndef HAS_%s\n#define HAS_%s\n%s#endif\n", piece.name, piece.name,
                    piece.text);
    }
    text_printf(&out, "static %s", emitted->code);
    emit_entry(&out, emitted, arena_printf(arena, "entry_%s", seed));
    text_printf(&out, "ADD_CASE(%s)\n", seed);
    return out;
}

/* Such a sum depends on the order of its terms by more than any tolerance. */
static bool sums_narrow_floats_across_threads(Arena *arena, const Func *func)
{
    const Stmts loops = find_stmts(arena, func->body, (NodeQuery){.kinds = KIND(STMT_FOR)});
    EACH (i, loops) {
        const Loop *loop = &loops.items[i]->loop;
        const Stmts blocks = loop->axis ? stmt_blocks(arena, loop->body) : (Stmts){0};
        EACH (k, blocks) {
            const Stmt *body = blocks.items[k]->block->body;
            if (binds_axis_kind(blocks.items[k]->block, loop->var, AXIS_REDUCE) &&
                body->kind == STMT_STORE && dtype_is_narrow_float(body->store.buffer->dtype) &&
                !expr_is_op(body->store.value, OP_MAX) && !expr_is_op(body->store.value, OP_MIN))
                return true;
        }
    }
    return false;
}

/* What a schedule with threads must compute; NULL if it has none, or may not keep the result.
 * Some warnings are only about TVM's code, which the interpreter follows and ours does not. */
static const Func *reference_for_gpu(Judge *j, const Func *func)
{
    if (!stmt_has_threads(func->body) || sums_narrow_floats_across_threads(j->arena, func))
        return NULL;
    EACH (i, j->earlier_warnings)
        if (!lists_word(" unequal-thread-extents vector-temporary unreduced-threads"
                        " merged-virtual-threads virtual-thread-memory misread-copy"
                        " missing-barrier ",
                        j->earlier_warnings.items[i].code))
            return NULL;
    return j->earlier_warnings.count ? j->kernel : func;
}

void emit_case(Judge *j, const Func *func)
{
    static const int sizes[][2] = {{1, 1}, {4, 2}, {13, 5}, {37, 19}};
    Arena *arena = j->arena;
    const uint64_t number = j->settings->seed;
    const char *folder = j->settings->c_folder,
               *seed = arena_printf(arena, "%llu", (unsigned long long)number);
    const Language language = j->settings->language;
    const Func *reference = language == LANG_C ? func : reference_for_gpu(j, func);
    if (!reference)
        return;
    Diags diags = {.arena = arena};
    j->report->phase = "back-end";
    Emitted emitted = {
        func->name,
        lower_for_emission(arena, func, (LowerOptions){128 << number % 3, language}, &diags),
        text_concat(arena, "tir_", seed), .language = language};
    if (!emitted.lowered || !emit_func(arena, &emitted, &(Map){0}, &diags)) {
        if (!j->earlier_warnings.count) /* unequal extents on an axis may be beyond a GPU */
            note_finding(j, "inexpressible", diags.list.items[0].message);
        return;
    }
    j->report->phase = "interpreter";
    Text records = {.arena = arena};
    for (int i = 0; i < (func_symbols(arena, func).count ? COUNT_OF(sizes) : 1); i++)
        add_run(&records, reference, emitted.lowered, sizes[i]);
    if (!records.length)
        return;
    append(arena_printf(arena, "%s/%s.bin", folder, seed), &records);
    const char *path =
        arena_printf(arena, "%s/%llu.c", folder, (unsigned long long)(number / BATCH));
    const Text source = case_source(arena, &emitted, seed, access(path, F_OK) != 0);
    append(path, &source);
}
