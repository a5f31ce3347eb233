/* cpu.Reduction: all stages of a softmax or a norm move under one parallel loop over the rows. */
#include "passes/rules/stages.h"

#include <stdlib.h>

enum { X86_BITS = 512, LEAST_BITS = 128, MOST_BITS = 65536 };

/* The width that TVM assumes, which for x86 is that of the widest model whatever `mcpu` says. */
static int64_t vector_bits(const Target *target)
{
    const int64_t given = target_int(target, "vector-width", 0);
    const char *triple = target_string(target, "mtriple");
    if (given > 0)
        return given < MOST_BITS ? given : MOST_BITS;
    if (!*triple || starts_with(triple, "x86_64"))
        return X86_BITS;
    int64_t bits = same_text(target_string(target, "mcpu"), "spacemit-x60") ? 256 : LEAST_BITS;
    const Attr *features = attrs_find(target->attrs, "mattr");
    for (int i = 0; features && i < features->array.count; i++) {
        const char *feature = attr_as_string(features->array.items[i]);
        const long promised = starts_with(feature, "+zvl") ? strtol(feature + 4, NULL, 10) : 0;
        if (promised > bits && promised <= MOST_BITS)
            bits = promised;
    }
    return bits;
}

/* The number of spatial axes with which every stage starts. */
static int count_row_axes(Schedule *s, Values stages)
{
    bool has_reduction = false;
    size_t fewest = SIZE_MAX;
    EACH (i, stages) {
        const char *kinds = stage_kinds(s, stages.items[i]);
        const size_t leading = strspn(kinds, "S");
        if (leading == 0)
            refuse(s, NODES(sch_stmt(s, stages.items[i])),
                   "{0} does not start with a spatial loop");
        has_reduction |= kinds[leading] != '\0';
        fewest = leading < fewest ? leading : fewest;
    }
    if (!has_reduction)
        refuse(s, NO_NODES, "the function has no reduction");
    if (!stage_is_spatial(s, LAST(stages)))
        refuse(s, NODES(sch_stmt(s, LAST(stages))), "no elementwise block follows {0}");
    return (int)fewest;
}

static void schedule_within_row(Schedule *s, Value block, bool is_spatial, int64_t lanes)
{
    const Values loops = loops_of(s, block);
    if (loops.count < 2)
        return;
    const int64_t size = loop_size(s, LAST(loops));
    if (size == SYMBOLIC || size > lanes) {
        const Value inner = SPLIT(s, LAST(loops), NONE, INT(lanes))[1];
        if (is_spatial)
            DO(s, vectorize, inner);
        else
            unroll_within(s, inner, INT(lanes));
    } else if (is_spatial && size > 1) {
        DO(s, vectorize, LAST(loops));
    }
}

void rule_cpu_reduction(Schedule *s, const RuleRun *run)
{
    const Values stages = open_normalized(s, run);
    const int row_axes = count_row_axes(s, stages);
    const Regions outputs = block_of(s, LAST(stages))->writes;
    const int64_t fitting =
        vector_bits(s->target) / (outputs.count ? outputs.items[0].buffer->dtype.bits : 32);
    const int64_t lanes = fitting > 2 ? fitting : 2;
    bool *is_spatial = NEW_ARRAY(s->arena, bool, stages.count);
    EACH (i, stages)
        is_spatial[i] = stage_is_spatial(s, stages.items[i]);

    const Values loops = loops_of(s, LAST(stages));
    const Value row =
        row_axes > 1 ? fuse_loops(s, SLICE(Values, loops, 0, row_axes)) : loops.items[0];
    DO(s, parallel, row);
    schedule_within_row(s, LAST(stages), true, lanes);
    for (int i = stages.count - 2; i >= 0; i--)
        produce_at(s, stages.items[i], row);
    for (int i = 0; i < stages.count - 1; i++)
        schedule_within_row(s, stages.items[i], is_spatial[i], lanes);
}
