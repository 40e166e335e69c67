/* The bytes of external32, which the standard fixes. */
#include "cases.h"

#include <complex.h>
#include <stddef.h>

#define BYTES(literal) literal, sizeof(literal) - 1

static void round_trip(const void *value, MPI_Datatype type, void *back, const char *expected, MPI_Aint bytes)
{
  char packed[64];
  MPI_Aint size, position = 0;
  MPI_Pack_external_size("external32", 1, type, &size);
  MPI_Pack_external("external32", value, 1, type, packed, sizeof packed, &position);
  EXPECT(size == bytes && position == bytes && memcmp(packed, expected, (size_t)bytes) == 0);
  MPI_Unpack_external("external32", packed, bytes, &(MPI_Aint){0}, back, 1, type);
}

static void scalars_are_big_endian(void)
{
  long integer = 1;
  long double real = 0;
  float complex pair = 0;
  round_trip(&(long){-2}, MPI_LONG, &integer, BYTES("\xff\xff\xff\xfe"));
  round_trip(&(long double){1.5L}, MPI_LONG_DOUBLE, &real, BYTES("\x3f\xff\x80\0\0\0\0\0\0\0\0\0\0\0\0\0"));
  round_trip(&(float complex){1 + 2 * I}, MPI_C_COMPLEX, &pair, BYTES("\x3f\x80\0\0\x40\0\0\0"));
  EXPECT(integer == -2 && real == 1.5L && pair == 1 + 2 * I);
}

static void structs_lose_their_padding(void)
{
  struct Record {
    short keys[2];
    double value;
  } record = {{1, 2}, 2.0}, back = {{0}, 0};
  MPI_Datatype type;
  MPI_Type_create_struct(2, (int[]){2, 1}, (MPI_Aint[]){0, offsetof(struct Record, value)},
                         (MPI_Datatype[]){MPI_SHORT, MPI_DOUBLE}, &type);
  MPI_Type_commit(&type);
  round_trip(&record, type, &back, BYTES("\0\1\0\2\x40\0\0\0\0\0\0\0"));
  EXPECT(back.keys[1] == 2 && back.value == 2.0);
  MPI_Type_free(&type);
}

RUN_CASES(CASE(scalars_are_big_endian), CASE(structs_lose_their_padding))
