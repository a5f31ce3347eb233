#include "tests/fuzz/fuzz.h"

#include "passes/pipeline/pipeline.h"

#include <stdio.h>
#include <stdlib.h>

const Source *fuzz_source(Arena *arena, const char *name, const uint8_t *data, size_t size)
{
    if (!size || memchr(data, '\0', size) || memchr(data, '\r', size))
        return NULL;
    const Source source = {name, arena_strndup(arena, (const char *)data, size), .length = size};
    return arena_copy(arena, &source, sizeof source);
}

void fuzz_fail(const char *promise, const char *evidence)
{
    fprintf(stderr, "BROKEN: %s\n%s\n", promise, evidence);
    abort();
}

void fuzz_check_diags(const Diags *diags, bool succeeded)
{
    if (!succeeded && !diags_have_error(diags))
        fuzz_fail("a failure comes with a message", "");
    EACH (i, diags->list) {
        const Span span = diags->list.items[i].span;
        if (span.source && (size_t)span.offset + span.length > span.source->length)
            fuzz_fail("a message points into its source", diags->list.items[i].message);
    }
}

static const char kernel[] =
    "@T.prim_func(s_tir=True)\n"
    "def main(A: T.Buffer((8, 6)), B: T.Buffer((6, 10)), D: T.Buffer((8, 10))):\n"
    "    C = T.sblock_alloc_buffer((8, 10))\n"
    "    for i, j, k in T.grid(8, 10, 6):\n"
    "        with T.sblock(\"C\"):\n"
    "            vi, vj, vk = T.axis.remap(\"SSR\", [i, j, k])\n"
    "            with T.init():\n"
    "                C[vi, vj] = 0\n"
    "            C[vi, vj] += A[vi, vk] * B[vk, vj]\n"
    "    for i, j in T.grid(8, 10):\n"
    "        with T.sblock(\"D\"):\n"
    "            vi, vj = T.axis.remap(\"SS\", [i, j])\n"
    "            D[vi, vj] = T.max(C[vi, vj], 0)\n";

static void apply(Arena *arena, const Plan *plan)
{
    static const Source source = {"kernel.py", kernel, .length = sizeof kernel - 1};
    Diags diags = {.arena = arena};
    const Pipeline pipeline = {.module = module_read(arena, &source, NULL, &diags),
                               .plan = plan,
                               .jobs = 1,
                               .dialect = DIALECT_0_27,
                               .trace = TRACE_PYTHON};
    const PipelineResult result = pipeline_run(arena, &pipeline, &diags);
    fuzz_check_diags(&diags, true);
    EACH (i, result.arenas)
        arena_free(result.arenas.items[i]);
}

static const Source *refuse_include(void *diags, const char *path, Span mention)
{
    diag_add(diags, DIAG_BAD_INPUT, "io", mention, "cannot read %s", path);
    return NULL;
}

static const Plan *read_plan(Arena *arena, const Source *source, Diags *diags)
{
    PlanInput input = {
        .python.operations = FUZZ_OPERATIONS, .load = refuse_include, .context = diags};
    PUSH(arena, input.scripts, (Script){.source = source});
    const Plan *plan = plan_read(arena, &input, diags);
    fuzz_check_diags(diags, plan);
    return plan;
}

static void convert(Arena *arena, const Plan *plan, ScriptForm form)
{
    static const char *const names[] = {
        [FORM_YAML] = "again.yaml", [FORM_PYTHON] = "again.py", [FORM_JSON] = "again.json"};
    Diags diags = {.arena = arena};
    Text text = {.arena = arena};
    const bool converted = plan_convert(&text, plan, form, (Strings){0}, DIALECT_0_27, &diags);
    fuzz_check_diags(&diags, converted);
    const Source source = {names[form], text_string(&text), .length = text.length};
    if (converted && !read_plan(arena, &source, &diags))
        fuzz_fail("what convert writes can be read",
                  arena_printf(arena, "%s\n%s", diags.list.items[0].message, source.text));
}

void fuzz_script(const char *name, const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    const Source *source = fuzz_source(arena, name, data, size);
    const Plan *plan = source ? read_plan(arena, source, &(Diags){.arena = arena}) : NULL;
    if (plan) {
        convert(arena, plan, FORM_YAML);
        convert(arena, plan, FORM_PYTHON);
        convert(arena, plan, FORM_JSON);
        apply(arena, plan);
    }
    arena_free(arena);
}
