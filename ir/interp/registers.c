/* Registers, operands and the levels of code; see compiler.h. */
#include "ir/interp/compiler.h"

#include "ir/interp/machine.h"

#include <math.h>

Reached reached_between(double min, double max)
{
    return min > -0x1p52 && max < 0x1p52 ? (Reached){min, max} : ANY_VALUE;
}

Reached reached_of_type(DType dtype)
{
    if (dtype.code == TYPE_BOOL)
        return ZERO_OR_ONE;
    if (!dtype_is_integer(dtype))
        return ANY_VALUE;
    const double size = ldexp(1, dtype.bits), min = dtype.code == TYPE_INT ? -size / 2 : 0;
    return reached_between(min, min + size - 1);
}

Reached operand_reached(const Compiler *c, Operand x)
{
    Reached sum = reached_between((double)x.constant, (double)x.constant);
    EACH (i, x.addends) {
        const Reached one = c->registers.items[x.addends.items[i].reg].reached;
        const double scale = (double)x.addends.items[i].scale;
        sum = reached_between(sum.min + scale * (scale > 0 ? one.min : one.max),
                              sum.max + scale * (scale > 0 ? one.max : one.min));
    }
    return sum;
}

ParamSet operand_sources(const Compiler *c, Operand x)
{
    ParamSet sources = 0;
    EACH (i, x.addends)
        sources |= c->registers.items[x.addends.items[i].reg].sources;
    return sources;
}

double operand_roundoff(const Compiler *c, Operand x)
{
    double roundoff = 0;
    EACH (i, x.addends)
        roundoff = fmax(roundoff, c->registers.items[x.addends.items[i].reg].roundoff);
    return roundoff;
}

Operand with_roundoff(Compiler *c, Operand x, double roundoff)
{
    EACH (i, x.addends) {
        Register *reg = &c->registers.items[x.addends.items[i].reg];
        reg->roundoff = fmax(reg->roundoff, roundoff);
    }
    return x;
}

static int level_of(const Compiler *c, int reg)
{
    return c->registers.items[reg].level;
}

static int64_t wrapping_muladd(int64_t a, int64_t b, int64_t scale)
{
    return (int64_t)((uint64_t)a + (uint64_t)b * (uint64_t)scale);
}

/* Addends stay sorted by level, so that a sum is built from the outside in. */
Operand operand_add(Compiler *c, Operand a, Operand b, int64_t scale)
{
    a.constant = wrapping_muladd(a.constant, b.constant, scale);
    if (is_constant(b) || scale == 0)
        return a;
    UNSHARE(c->arena, a.addends);
    EACH (i, b.addends) {
        const Addend more = {b.addends.items[i].reg,
                             wrapping_muladd(0, b.addends.items[i].scale, scale)};
        int at = 0;
        while (at < a.addends.count && a.addends.items[at].reg != more.reg)
            at++;
        if (at < a.addends.count) {
            a.addends.items[at].scale = wrapping_muladd(a.addends.items[at].scale, more.scale, 1);
            continue;
        }
        PUSH(c->arena, a.addends, more);
        for (; at > 0 && level_of(c, a.addends.items[at - 1].reg) > level_of(c, more.reg); at--)
            a.addends.items[at] = a.addends.items[at - 1];
        a.addends.items[at] = more;
    }
    return a;
}

static int add_register(Compiler *c, Register reg, int64_t initial)
{
    PUSH(c->arena, c->registers, reg);
    PUSH(c->arena, c->program->registers, (Cell){initial});
    return c->registers.count - 1;
}

Operand operand_of(Compiler *c, int reg)
{
    Operand x = {0};
    PUSH(c->arena, x.addends, (Addend){reg, 1});
    return x;
}

Operand new_register(Compiler *c, Reached reached, ParamSet sources)
{
    return operand_of(c, add_register(c, (Register){c->levels.count - 1, reached, sources, 0}, 0));
}

static int constant_register(Compiler *c, int64_t value)
{
    const Expr *key = expr_int(c->arena, DT_INT64, value);
    int *reg = map_get(&c->constants, key);
    if (!reg) {
        reg = NEW(c->arena, int);
        *reg = add_register(c, (Register){0, operand_reached(c, CONSTANT(value)), 0, 0}, value);
        map_put(c->arena, &c->constants, key, reg);
    }
    return *reg;
}

static int hoist(Compiler *c, Instruction instruction, Reached reached)
{
    const Register a = c->registers.items[instruction.a], b = c->registers.items[instruction.b];
    const int level = a.level > b.level ? a.level : b.level;
    instruction.dst = add_register(
        c, (Register){level, reached, a.sources | b.sources, fmax(a.roundoff, b.roundoff)}, 0);
    PUSH(c->arena, c->levels.items[level], instruction);
    return instruction.dst;
}

static Operand without_last_addend(Operand x)
{
    x.addends.count--;
    x.addends.capacity = 0;
    return x;
}

int in_register(Compiler *c, Operand x)
{
    if (is_constant(x))
        return constant_register(c, x.constant);
    const Addend last = LAST(x.addends);
    if (x.addends.count == 1 && last.scale == 1 && x.constant == 0)
        return last.reg;
    const int rest = in_register(c, without_last_addend(x));
    return hoist(c, (Instruction){I_MULADD, .a = rest, .b = last.reg, .imm = last.scale},
                 operand_reached(c, x));
}

void address_operands(Compiler *c, Operand offset, Instruction *access)
{
    const bool varies = !is_constant(offset);
    access->a = in_register(c, varies ? without_last_addend(offset) : offset);
    access->b = varies ? LAST(offset.addends).reg : access->a;
    access->imm = varies ? LAST(offset.addends).scale : 0;
}

void emit_code(Compiler *c, Instruction instruction)
{
    PUSH(c->arena, LAST(c->levels), instruction);
}

Operand emit_pure(Compiler *c, Instruction instruction, Operand a, Operand b, Reached reached)
{
    if (is_constant(a) && is_constant(b))
        return CONSTANT(instruction_fold(instruction, (Cell){a.constant}, (Cell){b.constant}).i);
    instruction.a = in_register(c, a);
    instruction.b = in_register(c, b);
    return operand_of(c, hoist(c, instruction, reached));
}

Operand emit_fault(Compiler *c, FaultKind kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    Site *site = NEW(c->arena, Site);
    site->fault = (Fault){kind, arena_vprintf(c->arena, format, args), c->place.stmt, ~(ParamSet)0};
    va_end(args);
    emit_code(c, (Instruction){I_FAULT, .site = site});
    return CONSTANT(0);
}

void emit_branch(Compiler *c, Opcode op, Operand a, Operand b, int label)
{
    const int left = in_register(c, a), right = in_register(c, b);
    emit_code(c, (Instruction){op, .a = left, .b = right, .target = label});
}

int new_label(Compiler *c)
{
    return ++c->label_count;
}

void emit_label(Compiler *c, int label)
{
    emit_code(c, (Instruction){I_LABEL, .target = label});
}

void open_level(Compiler *c)
{
    PUSH(c->arena, c->levels, (Code){0});
}

void close_level(Compiler *c)
{
    const Code inner = LAST(c->levels);
    TRUNCATE(c->levels, c->levels.count - 1);
    PUSH_ALL(c->arena, LAST(c->levels), inner);
}

Code link_code(Compiler *c)
{
    int *positions = NEW_ARRAY(c->arena, int, c->label_count + 1);
    Code code = LAST(c->levels);
    int count = 0;
    EACH (i, code)
        if (code.items[i].op == I_LABEL)
            positions[code.items[i].target] = count;
        else
            code.items[count++] = code.items[i];
    code.count = count;
    EACH (i, code)
        if (code.items[i].op > I_LABEL && code.items[i].op <= I_FORK)
            code.items[i].target = positions[code.items[i].target];
    return code;
}
