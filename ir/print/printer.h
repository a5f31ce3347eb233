/* What the files of the printer share.
 *
 * Text is written in one pass, straight to the output. The one thing that looks back is a variable
 * that nothing binds: its declaration is inserted above the statement that first needs it. */
#ifndef IR_PRINT_PRINTER_H
#define IR_PRINT_PRINTER_H

#include "ir/print/print.h"

enum { INDENT_WIDTH = 4 };

/* How a variable or a buffer is written. */
typedef struct Name Name;
struct Name {
    const char *text; /* NULL while it is out of scope */
    uint32_t length;
    bool is_type_var;
    bool is_unseen;    /* a scalar parameter that the signature has not yet mentioned */
    const Stmt *loop;  /* the loop that binds it, if any */
    struct Word *word; /* NULL for an alias, such as A.strides[0] */
    Name *earlier;     /* in the same scope */
};

/* An indented run of statements. */
typedef struct Scope Scope;
struct Scope {
    Scope *outer;
    const Stmt *contents; /* all that is written in it; NULL for the scope of a function */
    int indent;
    size_t statement_start; /* where its latest statement begins in the output */
    Name *names;
    Text *postponed; /* if set, takes the declarations that would go above that statement */
};

/* A piece of the output that shows a statement. */
typedef struct {
    size_t start, end;
} Mark;

typedef struct {
    Arena *arena;
    Text *out;
    PrintStyle style;
    const Func *func; /* NULL for a fragment, whose free names are not declared */
    Scope *scope;
    Map names;    /* variable or buffer => Name */
    Map words;    /* spelling => Word */
    Map launches; /* variable => its first T.launch_thread, or itself if it has several */
    bool launches_known;
    bool hides_index_types;
    Stmts culprits;
    LIST_OF(Mark) marks; /* of the culprits */
    Map uses;            /* a variable -> their number in the function; filled at the first need */
} Printer;

#define PUT(p, literal) text_add_bytes((p)->out, "" literal, sizeof(literal) - 1)

static inline void put(Printer *p, const char *text)
{
    text_add(p->out, text);
}
static inline void put_comma(Printer *p, int position)
{
    if (position > 0)
        PUT(p, ", ");
}
static inline bool is_classic(const Printer *p)
{
    return p->style.dialect == DIALECT_CLASSIC;
}

/* scope.c */
void scope_open(Printer *p, Scope *scope, const Stmt *contents);
void scope_close(Printer *p);
void put_indent(Printer *p, int columns);
void begin_line(Printer *p);                                   /* of a statement */
Name *name_find(const Printer *p, const void *object);         /* NULL unless it is in scope */
const Name *name_for_wish(const Printer *p, const char *wish); /* likewise */
Name *name_define(Printer *p, const void *object, const char *wish);
bool name_release(Name *name); /* false if it has a suffix, or gave another name one */
void name_define_free(Printer *p, const Expr *var); /* one that must be declared */
void name_alias(Printer *p, const Expr *var, const char *text);
void put_name(Printer *p, const Name *name);
void put_var(Printer *p, const Expr *var);
void put_buffer_name(Printer *p, const Buffer *buffer);
void declare_vars(Printer *p, Exprs vars); /* already defined; above the current statement */
void declare_thread(Printer *p, const Expr *var, const char *thread);

/* literal.c */
void put_quoted(Printer *p, const char *string);
void put_dtype(Printer *p, DType dtype);        /* T.float32 */
void put_dtype_string(Printer *p, DType dtype); /* "float32" */
void put_var_type(Printer *p, const Expr *var); /* T.int32, T.handle("float32", "global") */
void put_constant(Printer *p, const Expr *e);
void put_key(Printer *p, const char *key);
void put_attr(Printer *p, const Attr *attr);
void put_attrs(Printer *p, Attrs attrs);

/* expr.c */
void put_expr(Printer *p, const Expr *e);
void put_exprs(Printer *p, Exprs list);
void put_tuple(Printer *p, Exprs list);
void put_end(Printer *p, Range range); /* min + extent */
void put_region(Printer *p, Region region);
void put_store_target(Printer *p, const Buffer *buffer, Exprs indices);
bool is_bare_scalar(const Printer *p, const Buffer *buffer); /* written `x`, not `x[0]` */

/* buffer.c */
enum { SHOW_DTYPE = 1, HIDE_SCOPE = 2, IN_SIGNATURE = 4 };
void put_buffer_fields(Printer *p, const Buffer *buffer, unsigned flags);
void put_buffer_definition(Printer *p, const Buffer *buffer); /* "NAME = " */
void put_allocation(Printer *p, const Stmt *s);               /* STMT_ALLOC or STMT_DECL */

/* stmt.c */
void print_body(Printer *p, const Stmt *body);     /* in the current scope */
void print_indented(Printer *p, const Stmt *body); /* in a scope of its own */
void print_comments(Printer *p, Strings comments);
void end_line(Printer *p, const Stmt *s); /* with the comment that stands beside `s` */
void mark_culprit(Printer *p, const Stmt *s, size_t length); /* the last bytes written */

/* loop.c, block.c */
void print_loop(Printer *p, const Stmt *first);
void print_block(Printer *p, const Stmt *s);
void print_allocation(Printer *p, const Buffer *buffer); /* of a block */
void print_block_allocations(Printer *p, const Block *block);

/* func.c */
bool is_implied_root(const Stmt *s);
Strings print_head(Printer *p, Scope *outside, Scope *scope); /* opens the second in the first */
void print_root_reminder(Printer *p, const Stmt *root);
Strings print_definition(Printer *p);

#endif
