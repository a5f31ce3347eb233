/* Two versions of a long function, printed only around the places where they differ. */
#ifndef IR_PRINT_ABRIDGE_H
#define IR_PRINT_ABRIDGE_H

#include "ir/print/print.h"

/* A stretch that is left out is one line, the same in both versions. */
typedef struct {
    Text text;
    Ints numbers; /* of each line and of the end, in the whole text, from 0; none if it is whole */
} Abridged;

/* Remembers the names and the lengths of what it has printed, for a series of versions. */
typedef struct Abridger Abridger;
Abridger *abridger_new(Dialect dialect);
void abridger_free(Abridger *abridger);

/* The texts live in `arena`. */
void print_abridged(Abridger *abridger, Arena *arena, const Func *const funcs[2],
                    Abridged texts[2]);

#endif
