#include "tests/unit/suite.h"

#include <stdio.h>

int64_t random_between(uint64_t *state, int64_t low, int64_t high)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return low + (int64_t)((*state >> 24) % (uint64_t)(high - low + 1));
}

static void add_file(Suite *suite, const char *name, void (*add_tests)(TCase *))
{
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, 0);
    add_tests(tests);
    suite_add_tcase(suite, tests);
}

int main(void)
{
    Suite *suite = suite_create("unit");
#define ADD(name) add_file(suite, #name, add_##name##_tests);
    TEST_FILES(ADD)

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_SILENT);
    const int failed = srunner_ntests_failed(runner), run = srunner_ntests_run(runner);
    if (failed)
        srunner_print(runner, CK_NORMAL);
    printf("unit: %d passed, %d failed\n", run - failed, failed);
    srunner_free(runner);
    return failed != 0;
}
