#include "ir/print/print.h"
#include "targets/target.h"
#include "tests/unit/suite.h"

static const struct {
    const char *text, *kind, *keys;
    int64_t threads, shared_bytes;
} valid[] = {
    {"cuda", "cuda", "cuda,gpu", 1024, 49152},
    {" \tcuda  -max_num_threads=64\r\n", "cuda", "cuda,gpu", 64, 49152},
    {"apple/m1-gpu", "metal", "metal,gpu", 1024, 32768},
    {"nvidia/geforce-gt-730-ddr3,128bit", "cuda", "cuda,gpu", 1024, 49152},
    {"nvidia/nvidia-a100 --max_shared_memory_per_block=166912", "cuda", "cuda,gpu", 1024, 166912},
    {"{\"tag\": \"nvidia\\/nvidia-t4\", \"max_threads_per_block\": 512}", "cuda", "cuda,gpu", 512,
     49152},
    {"{\"kind\":\"vulkan\",\"tag\":\"\",\"host\":null}", "vulkan", "vulkan,gpu", 256, 16384},
    {"opencl -device=adreno", "opencl", "adreno,opencl,gpu", 256, 16384},
    {"{\"kind\": \"rocm\", \"keys\": [\"x\"], \"device\": \"y\"}", "rocm", "x,y", 256, 65536},
    {"llvm -mtriple=aarch64-linux-gnu -fast-math", "llvm", "arm_cpu,cpu", 0, 0},
    {"{\"kind\": \"llvm\", \"feature.has_sve\": false}", "llvm", "cpu", 0, 0},
    {"qcom/hexagon-v68", "hexagon", "hexagon,cpu", 0, 0},
};

START_TEST(reads_every_form)
{
    Arena *arena = arena_new();
    const Target *target = target_parse(arena, valid[_i].text, (Span){0}, &(Diags){.arena = arena});
    ck_assert_ptr_nonnull(target);
    Text keys = {.arena = arena};
    EACH (i, target->keys)
        text_printf(&keys, "%s%s", i ? "," : "", target->keys.items[i]);
    ck_assert_str_eq(target->kind_name, valid[_i].kind);
    ck_assert_str_eq(text_string(&keys), valid[_i].keys);
    ck_assert_int_eq(target_max_threads(target), valid[_i].threads);
    ck_assert_int_eq(target_max_shared_bytes(target), valid[_i].shared_bytes);
    arena_free(arena);
}
END_TEST

static const struct {
    const char *text, *message;
} invalid[] = {
    {"", "is empty"},
    {"cdua", "did you mean 'cuda'"},
    {"nvidia/geforce-rtx-3O90", "did you mean 'nvidia/geforce-rtx-3090'"},
    {"nvidia/", "unknown target tag"},
    {"llvm -mcpy=znver4", "did you mean 'mcpu'"},
    {"llvm mcpu=znver4", "expected -NAME=VALUE"},
    {"llvm -mcpu=a -mcpu=b", "'mcpu' twice"},
    {"llvm -mcpu", "must be a string"},
    {"cuda -max_num_threads=many", "must be an integer"},
    {"cuda -max_num_threads=0", "between 1 and"},
    {"cuda -from_device=0", "would ask this machine"},
    {"{}", "neither"},
    {"{\"kind\": \"cuda\"", "not valid JSON"},
    {"{\"kind\": \"cuda\"} }", "not valid JSON"},
    {"{\"kind\": \"cuda\", \"keys\": [[]]}", "list of strings"},
    {"{\"kind\": \"cuda\", \"host\": \"lvvm\"}", "did you mean 'llvm'"},
    {"{\"kind\": \"cuda\", \"host\": &a [*a]}", "deeper or longer"},
};

START_TEST(names_what_is_wrong)
{
    Arena *arena = arena_new();
    Diags diags = {.arena = arena};
    ck_assert_ptr_null(target_parse(arena, invalid[_i].text, (Span){0}, &diags));
    ck_assert_int_eq(diags.list.count, 1);
    ck_assert_msg(strstr(diags.list.items[0].message, invalid[_i].message), "%s",
                  diags.list.items[0].message);
    arena_free(arena);
}
END_TEST

START_TEST(every_listed_name_resolves_and_is_listed_once)
{
    Arena *arena = arena_new();
    const Strings names = target_names(arena);
    EACH (i, names) {
        const Target *target =
            target_parse(arena, names.items[i], (Span){0}, &(Diags){.arena = arena});
        ck_assert_msg(target, "%s", names.items[i]);
        ck_assert_str_eq(*target->tag ? target->tag : target->kind_name, names.items[i]);
        for (int k = 0; k < i; k++)
            if (same_text(names.items[k], names.items[i]))
                ck_abort_msg("%s is listed twice", names.items[i]);
    }
    arena_free(arena);
}
END_TEST

START_TEST(keeps_lists_and_the_host)
{
    Arena *arena = arena_new();
    const Target *target = target_parse(
        arena, "{\"kind\": \"cuda\", \"host\": \"llvm -mattr=+avx2,+fma -num-cores=6\"}", (Span){0},
        &(Diags){.arena = arena});
    const AttrArray features = attrs_find(target->host->attrs, "mattr")->array;
    ck_assert_str_eq(attr_text(arena, LAST(features)), "\"+fma\"");
    ck_assert_int_eq(target_int(target->host, "num-cores", 1), 6);
    ck_assert_str_eq(target_string(target, "arch"), "sm_50");
    arena_free(arena);
}
END_TEST

void add_target_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_every_form, 0, COUNT_OF(valid));
    tcase_add_loop_test(tests, names_what_is_wrong, 0, COUNT_OF(invalid));
    tcase_add_test(tests, every_listed_name_resolves_and_is_listed_once);
    tcase_add_test(tests, keeps_lists_and_the_host);
}
