/* The counts of a search, and their tables. */
#include "ir/base/text.h"
#include "tests/soak/soak.h"

#include <inttypes.h>
#include <stdio.h>

int64_t tally_code(CodeTable *table, const char *code, Comparison comparison)
{
    int row = 0;
    while (row < table->count && row < MAX_CODES - 1 && !same_text(table->rows[row].code, code))
        row++;
    if (row == table->count)
        snprintf(table->rows[table->count++].code, CODE_SIZE, "%s",
                 row < MAX_CODES - 1 ? code : "others");
    return ++table->rows[row].counts[comparison];
}

static int64_t sum(const int64_t *counts, int length)
{
    int64_t total = 0;
    for (int i = 0; i < length; i++)
        total += counts[i];
    return total;
}

static KindCounts all_damages(const Tally *tally)
{
    KindCounts all = {0};
    for (int i = 0; i < damage_kind_count(); i++) {
        all.tried += tally->damages[i].tried;
        for (int ending = 0; ending < ENDING_COUNT; ending++)
            all.endings[ending] += tally->damages[i].endings[ending];
    }
    return all;
}

int64_t tally_wrong_mutants(const Tally *tally)
{
    const KindCounts all = all_damages(tally);
    return sum(all.endings, ENDING_COUNT);
}

static void print_row(const char *name, int64_t first, const int64_t *rest, int length)
{
    printf("| %s | %" PRId64 " |", name, first);
    for (int i = 0; i < length; i++)
        printf(" %" PRId64 " |", rest[i]);
    putchar('\n');
}

static void print_heading(const char *columns)
{
    printf("\n| %s |\n|---|--:|--:|--:|--:|\n", columns);
}

void tally_print_kinds(Arena *arena, const Tally *tally)
{
    print_heading("Step | Tried | In silent schedules | In warned | In refused");
    for (int i = 0; i < step_kind_count(); i++)
        print_row(step_kind_name(arena, i), tally->steps[i].tried, tally->steps[i].endings,
                  ENDING_COUNT);
    if (!all_damages(tally).tried)
        return;
    print_heading("Damage | Mutants | Wrong and silent | Wrong and warned | Wrong and refused");
    for (int i = 0; i < damage_kind_count(); i++)
        print_row(damage_kind_name(i), tally->damages[i].tried, tally->damages[i].endings,
                  ENDING_COUNT);
}

static void print_comparisons(const char *name, const int64_t *counts)
{
    print_row(name, sum(counts, COMPARISON_COUNT), counts, COMPARISON_COUNT);
}

static void print_schedules(const Tally *tally)
{
    static const char *const endings[] = {
        [ENDS_SILENT] = "silent", [ENDS_WARNED] = "warned", [ENDS_REFUSED] = "refused"};
    int64_t counts[ENDING_COUNT];
    print_heading("Ending | Schedules | Same | Different | Undecided");
    for (int i = 0; i < ENDING_COUNT; i++) {
        counts[i] = sum(tally->schedules[i], COMPARISON_COUNT);
        print_comparisons(endings[i], tally->schedules[i]);
    }
    for (int i = 0; i < tally->warnings.count; i++)
        print_comparisons(tally->warnings.rows[i].code, tally->warnings.rows[i].counts);
    const int64_t total = sum(counts, ENDING_COUNT);
    printf("\n%" PRId64 " seeds made %" PRId64 " schedules", tally->seeds, total);
    for (int i = 0; i < ENDING_COUNT && total; i++)
        printf("%c %.1f%% %s", i ? ',' : ':', 100.0 * (double)counts[i] / (double)total,
               endings[i]);
    putchar('\n');
}

void tally_print_summary(const Tally *tally)
{
    print_schedules(tally);
    const KindCounts all = all_damages(tally);
    if (all.tried)
        printf("%" PRId64 " of %" PRId64 " mutants were wrong: %" PRId64 " silent, %" PRId64
               " warned, %" PRId64 " refused\n",
               sum(all.endings, ENDING_COUNT), all.tried, all.endings[ENDS_SILENT],
               all.endings[ENDS_WARNED], all.endings[ENDS_REFUSED]);
    for (int i = 0; i < tally->findings.count; i++)
        printf("findings of %s: %" PRId64 "\n", tally->findings.rows[i].code,
               sum(tally->findings.rows[i].counts, COMPARISON_COUNT));
}
