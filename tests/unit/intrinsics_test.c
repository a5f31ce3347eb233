/* Every built-in intrinsic can be built, and is recognised again in a block. */
#include "ir/equal.h"
#include "ir/print/print.h"
#include "targets/intrinsics/intrinsics.h"
#include "tests/unit/suite.h"

/* A function that runs `half` on buffers with the shapes of its parameters. */
static const Func *applied(Arena *arena, const Func *half, DType index)
{
    Regions operands = {0};
    EACH (i, half->params) {
        const Buffer *parameter = half->params.items[i].buffer;
        Buffer buffer = {.name = "X", .dtype = parameter->dtype, .scope = parameter->scope};
        EACH (j, parameter->shape)
            PUSH(arena, buffer.shape, expr_int(arena, index, parameter->shape.items[j]->value));
        PUSH(arena, operands, region_whole(arena, buffer_new(arena, buffer)));
    }
    const Stmt *empty =
        stmt_block(arena, (Block){.name = "tile", .body = stmt_seq(arena, (Stmts){0})});
    return func_new(arena,
                    (Func){.name = "f", .body = intrinsic_apply(arena, half, operands, empty)});
}

START_TEST(implementations_lead_back_to_a_description)
{
    Arena *arena = arena_new();
    const Strings names = intrinsic_names(arena, NULL);
    const DType index = _i ? DT_INT64 : DT_INT32;
    for (int i = _i; i < names.count; i += 2) {
        Intrinsic intrinsic;
        ck_assert(intrinsic_find(arena, NULL, names.items[i], &intrinsic));
        const Func *described =
            intrinsics_describe(arena, NULL, applied(arena, intrinsic.impl, index));
        ck_assert_msg(
            func_equal(arena, described,
                       applied(arena, intrinsic_meaning(arena, NULL, names.items[i]), index)),
            "%s", names.items[i]);
    }
    arena_free(arena);
}
END_TEST

void add_intrinsics_tests(TCase *tests)
{
    tcase_add_loop_test(tests, implementations_lead_back_to_a_description, 0, 2);
}
