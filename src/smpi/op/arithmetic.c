#include "smpi/op/arithmetic.h"

#include "base/quad.h"

#define PAIR_OF(Value, Index) \
  struct {                    \
    Value value;              \
    Index index;              \
  }

/* The operations of each family of numbers: X(number, operation, the new value of b). */
#define ORDERED(X, number)      \
  X(number, MAX, a > b ? a : b) \
  X(number, MIN, a < b ? a : b)
#define LOGICAL(X, number) \
  X(number, LAND, a &&b)   \
  X(number, LOR, a || b)   \
  X(number, LXOR, !a != !b)
#define BITWISE(X, number) \
  X(number, BAND, a &b)    \
  X(number, BOR, a | b)    \
  X(number, BXOR, a ^ b)
#define FIELD(X, number) \
  X(number, SUM, a + b)  \
  X(number, PROD, a *b)
/* The standard has no MPI_LXOR on these, but programs built against MPICH may count on it. */
#define REAL(X, number) ORDERED(X, number) FIELD(X, number) X(number, LXOR, (a != 0) != (b != 0))
/* Integers wrap round, as they do in the hardware. */
#define WRAPPING(X, number)                                  \
  X(number, SUM, (Value##number)((uint64_t)a + (uint64_t)b)) \
  X(number, PROD, (Value##number)((uint64_t)a * (uint64_t)b))
#define INTEGER(X, number) ORDERED(X, number) LOGICAL(X, number) BITWISE(X, number) WRAPPING(X, number)
#define LOCATED(X, number)                                                                  \
  X(number, MINLOC, a.value < b.value || (a.value == b.value && a.index < b.index) ? a : b) \
  X(number, MAXLOC, a.value > b.value || (a.value == b.value && a.index < b.index) ? a : b)

#define FOR_EACH_NUMBER(X)                               \
  X(I8, int8_t, INTEGER)                                 \
  X(I16, int16_t, INTEGER)                               \
  X(I32, int32_t, INTEGER)                               \
  X(I64, int64_t, INTEGER)                               \
  X(U8, uint8_t, INTEGER)                                \
  X(U16, uint16_t, INTEGER)                              \
  X(U32, uint32_t, INTEGER)                              \
  X(U64, uint64_t, INTEGER)                              \
  X(FLOAT, float, REAL)                                  \
  X(DOUBLE, double, REAL)                                \
  X(LONG_DOUBLE, long double, REAL)                      \
  X(QUAD, Quad, REAL)                                    \
  X(FLOAT_COMPLEX, float _Complex, FIELD)                \
  X(DOUBLE_COMPLEX, double _Complex, FIELD)              \
  X(LONG_DOUBLE_COMPLEX, long double _Complex, FIELD)    \
  X(QUAD_COMPLEX, QuadComplex, FIELD)                    \
  X(BYTE, uint8_t, BITWISE)                              \
  X(BOOL, uint8_t, LOGICAL)                              \
  X(LOGICAL, int32_t, LOGICAL)                           \
  X(SHORT_INT, PAIR_OF(short, int), LOCATED)             \
  X(INT_INT, PAIR_OF(int, int), LOCATED)                 \
  X(LONG_INT, PAIR_OF(long, int), LOCATED)               \
  X(FLOAT_INT, PAIR_OF(float, int), LOCATED)             \
  X(DOUBLE_INT, PAIR_OF(double, int), LOCATED)           \
  X(LONG_DOUBLE_INT, PAIR_OF(long double, int), LOCATED) \
  X(FLOAT_FLOAT, PAIR_OF(float, float), LOCATED)         \
  X(DOUBLE_DOUBLE, PAIR_OF(double, double), LOCATED)

#define DEFINE_LOOP(number, operation, result)                                                  \
  static void number##_##operation(const void *restrict in, void *restrict inout, size_t count) \
  {                                                                                             \
    for (size_t i = 0; i < count; i++) {                                                        \
      Value##number a = ((const Value##number *)in)[i], b = ((Value##number *)inout)[i];        \
      ((Value##number *)inout)[i] = (result);                                                   \
    }                                                                                           \
  }

/* A user's buffer need not be aligned. */
#define DEFINE_LOOPS(number, type, family)                           \
  typedef type Aligned##number;                                      \
  typedef Aligned##number __attribute__((aligned(1))) Value##number; \
  family(DEFINE_LOOP, number)

FOR_EACH_NUMBER(DEFINE_LOOPS)

#define TABLE_CELL(number, operation, result) [NUMBER_##number][MPI_##operation & 0xf] = number##_##operation,
#define TABLE_ROW(number, type, family) family(TABLE_CELL, number)

static Arithmetic *const loops[NUMBER_COUNT][16] = {FOR_EACH_NUMBER(TABLE_ROW)};

Arithmetic *arithmetic_find(MPI_Op predefined, Number number) { return loops[number][predefined & 0xf]; }
