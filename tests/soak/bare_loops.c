/* A stage of random kernels as people write them in C: loops without blocks, a variable that runs
 * along each row, and updates in place. */
#include "tests/soak/kernel.h"

typedef struct {
    const char *input, *output; /* the cells of this iteration */
    const char *first;          /* of the output's row */
    const char *column;
    const char *kept; /* a let that the body has bound, or NULL */
} Row;

static const char *operand(Kernel *k, const Row *row)
{
    const char *const choices[] = {row->input, row->input, row->output, row->first,
                                   row->kept ? row->kept : row->input};
    return DRAW_FROM(&k->tape, choices);
}

static const char *random_statement(Kernel *k, Row *row)
{
    const char *x = operand(k, row), *out = row->output;
    switch (draw(&k->tape, 10)) {
    case 0:
    case 1:
        return FORMAT("run = run + %s", x);
    case 2:
        return FORMAT("run = T.max(run, %s)", x);
    case 3:
        return FORMAT("if %s > run:\n    run = %s", x, x);
    case 4:
        return FORMAT("if %s > run:\n    run = %s\n    other = %s", x, x, row->input);
    case 5:
        return FORMAT("if %s > 0:\n    run = run + %s", row->column, x);
    case 6:
        return FORMAT("if %s == 0:\n    other = %s\nother = other + %s", row->column, x,
                      row->input);
    case 7:
        return FORMAT("if %s < other:\n    %s = %s\nelse:\n    %s = other", x, out, row->input,
                      out);
    case 8:
        if (!row->kept) {
            row->kept = "kept";
            return FORMAT("kept: T.let = %s\nrun = kept + %s", one_in(&k->tape, 2) ? x : "run", x);
        }
        return FORMAT("%s = kept", out);
    default:
        return FORMAT("%s = %s + %s", out, out, x);
    }
}

void add_bare_loops(Kernel *k, const Array *in)
{
    const Array *out = add_result(k, *in);
    const int last = in->rank - 1;
    Row row = {at(k, in), at(k, out), at_but(k, out, last, "0"), FORMAT("v%d", last), NULL};
    const char *pass = FORMAT("for %s in range(%s):", row.column, spell(k, in->shape[last], 0));
    const int declared = last && one_in(&k->tape, 6) ? last - 1 : last;
    add_line(k, 1, "for once in range(1):"); /* which ends the variables' scope */
    for (int depth = 0; depth <= last; depth++) {
        if (depth == declared)
            add_line(k, 2 + depth,
                     FORMAT("run: T.%s = %s\nother: T.%s = %s", in->dtype, constant(k, in, 0),
                            in->dtype, constant(k, in, 1)));
        if (depth < last)
            add_line(k, 2 + depth,
                     FORMAT("for v%d in range(%s):", depth, spell(k, in->shape[depth], 0)));
    }
    add_line(k, 2 + last, pass);
    add_line(k, 3 + last, FORMAT("%s = %s", row.output, row.input));
    for (int count = 1 + draw(&k->tape, 3); count > 0; count--)
        add_line(k, 3 + last, random_statement(k, &row));
    add_line(k, 2 + last, pass);
    add_line(k, 3 + last,
             FORMAT("%s = T.min(%s, %s)", row.output, row.output,
                    one_in(&k->tape, 3) ? "other" : "run"));
}
