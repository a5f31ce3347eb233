/* cpu.GEMV: tiles of rows run in parallel, and the rows of a tile are the lanes of a vector. */
#include "passes/rules/matvec.h"

enum { SHORT_TILE = 64, LONG_TILE = 128, MOST_PACK_TILE = 8, UNROLL_STEPS = 256 };

void rule_cpu_gemv(Schedule *s, const RuleRun *run)
{
    const Matvec p = open_matvec(s, run);
    if (!p.reduce_is_innermost)
        refuse(s, NODES(sch_stmt(s, p.stage.main)),
               "the reduce axis of {0} is not innermost in its matrix");

    /* The longer side gets the longer tile. */
    const int64_t pack = loop_size(s, p.pack);
    const int64_t row_count = size_product(loop_size(s, p.batch), loop_size(s, p.rows));
    const int64_t term_count = size_product(loop_size(s, p.terms), pack);
    const bool is_static = row_count != SYMBOLIC && term_count != SYMBOLIC;
    const Value *rows =
        SPLIT(s, p.rows, NONE, INT(is_static && row_count > term_count ? LONG_TILE : SHORT_TILE));
    const Value *terms =
        SPLIT(s, p.terms, NONE, INT(is_static && row_count <= term_count ? LONG_TILE : SHORT_TILE));
    DO(s, split, p.pack, LIST(NONE, INT(pack < MOST_PACK_TILE ? pack : MOST_PACK_TILE)));

    DO(s, vectorize, rows[1]);
    DO(s, parallel, rows[0]);
    unroll_within(s, terms[0], INT(UNROLL_STEPS));
}
