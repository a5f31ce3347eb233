/* Writes a module again, with new text for some of its PrimFuncs. All else is copied. */
#ifndef PARSER_MODULE_PRINT_H
#define PARSER_MODULE_PRINT_H

#include "parser/module/module.h"

typedef enum {
    LAYOUT_KEEP,         /* blank lines stay as they are */
    LAYOUT_TIDY,         /* blank lines are evened out */
    LAYOUT_ONLY_PRINTED, /* a new module, of the printed functions alone */
} LayoutKind;

typedef struct {
    const char *data; /* NULL to copy the item */
    size_t length;
    Strings type_vars;
    Strings callees; /* with LAYOUT_ONLY_PRINTED */
} Printed;

typedef struct {
    const Module *module;
    LayoutKind layout;
    Dialect dialect;
    Printed *printed;   /* for each item */
    PrintStyle *styles; /* for each item */
} ModuleText;

ModuleText module_text_new(Arena *arena, const Module *module, LayoutKind layout, Dialect dialect);

/* Prints the function of an item, in `arena`. Threads may print different items at once. */
void module_text_print(ModuleText *text, int item, Arena *arena, const Func *func);

/* The same for an `arena` that is about to be freed: the text moves to `keeper`. */
void module_text_keep(Arena *keeper, ModuleText *text, int item, Arena *arena, const Func *func);

/* Where reading and printing on several threads gets its memory and leaves its messages. */
typedef struct {
    Arena *arena;
    Arenas *keepers; /* gains the other threads' arenas, for the caller to free */
    Diags *diags;
    int64_t jobs; /* threads; 0 for as many as help */
} ReprintContext;

/* Reads and prints each item that `chosen` names (each PrimFunc, if it is NULL) and that has no
 * text yet. False after adding a diagnostic. */
bool module_text_reprint(ReprintContext cx, ModuleText *text, const bool *chosen);

/* The same for the functions that printed ones call, without which TVM would not load them. */
bool module_text_reprint_callees(ReprintContext cx, ModuleText *text);

Text module_text_join(Arena *arena, const ModuleText *text);

/* A module of that one function, in the newest dialect, which read_func reads. */
const char *func_module_text(Arena *arena, const Func *func);

#endif
