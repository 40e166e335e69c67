/* The CPU time of MPI_Pack and MPI_Unpack on common derived types. Built against MPICH, it runs under both libraries.
 */
#include <mpi.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { MEMORY_BYTES = 64 << 20, TRIALS = 7, BYTES_A_TRIAL = 8 << 20 };

typedef struct {
  double position[3], velocity[3];
  int id;
  char kind;
  double charge;
} Particle;

static char *memory, *packed;

/* A system call, since a simulator replaces the C library's clocks. */
static double cpu_seconds(void)
{
  struct timespec now;
  syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double best_nanoseconds(MPI_Datatype type, int count, int bytes, int packing)
{
  double best = 1e9;
  int repeats = 1 + BYTES_A_TRIAL / (bytes + 200);
  for (int trial = 0; trial < TRIALS; trial++) {
    double start = cpu_seconds();
    for (int i = 0; i < repeats; i++) {
      if (packing)
        MPI_Pack(memory, count, type, packed, MEMORY_BYTES, &(int){0}, MPI_COMM_SELF);
      else
        MPI_Unpack(packed, MEMORY_BYTES, &(int){0}, memory, count, type, MPI_COMM_SELF);
    }
    double seconds = (cpu_seconds() - start) / repeats;
    best = seconds < best ? seconds : best;
  }
  return 1e9 * best;
}

static void measure(const char *name, MPI_Datatype type, int count)
{
  int bytes;
  MPI_Type_commit(&type);
  MPI_Pack_size(count, type, MPI_COMM_SELF, &bytes);
  printf("%-20s %9d %11.0f %11.0f\n", name, bytes, best_nanoseconds(type, count, bytes, 1),
         best_nanoseconds(type, count, bytes, 0));
  MPI_Type_free(&type);
}

static MPI_Datatype vector(int count, int length, int stride, MPI_Datatype old)
{
  MPI_Datatype type;
  MPI_Type_vector(count, length, stride, old, &type);
  return type;
}

static MPI_Datatype indexed(int count, int longest)
{
  MPI_Datatype type;
  int *lengths = malloc(2 * sizeof(int) * (size_t)count), *places = lengths + count;
  unsigned random = 1;
  for (int i = 0, end = 0; i < count; end = places[i] + lengths[i], i++) {
    random = random * 1103515245U + 12345U;
    lengths[i] = 1 + (int)(random >> 16) % longest;
    places[i] = end + 1 + (int)(random >> 24) % 4;
  }
  MPI_Type_indexed(count, lengths, places, MPI_DOUBLE, &type);
  free(lengths);
  return type;
}

static MPI_Datatype particle(void)
{
  MPI_Datatype type;
  MPI_Type_create_struct(3, (int[]){3, 1, 1},
                         (MPI_Aint[]){offsetof(Particle, position), offsetof(Particle, id), offsetof(Particle, charge)},
                         (MPI_Datatype[]){MPI_DOUBLE, MPI_INT, MPI_DOUBLE}, &type);
  return type;
}

static MPI_Datatype face(int side, int axis, int depth)
{
  MPI_Datatype type;
  int parts[] = {side - 2, side - 2, side - 2};
  parts[axis] = depth;
  MPI_Type_create_subarray(3, (int[]){side, side, side}, parts, (int[]){1, 1, 1}, MPI_ORDER_C, MPI_DOUBLE, &type);
  return type;
}

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  memory = memset(malloc(MEMORY_BYTES), 1, MEMORY_BYTES);
  packed = memset(malloc(MEMORY_BYTES), 2, MEMORY_BYTES);
  printf("%-20s %9s %11s %11s\n", "type", "bytes", "pack_ns", "unpack_ns");
  for (int large = 0; large < 2; large++) {
    int count = large ? 50000 : 64, side = large ? 130 : 10;
    measure("vector_1_double", vector(count, 1, 4, MPI_DOUBLE), 1);
    measure("vector_3_floats", vector(count, 3, 8, MPI_FLOAT), 1);
    measure("vector_1_short", vector(count, 1, 2, MPI_SHORT), 1);
    measure("vector_16_doubles", vector(count, 16, 20, MPI_DOUBLE), 1);
    measure("indexed_1_double", indexed(count, 1), 1);
    measure("indexed_1_to_8", indexed(count, 8), 1);
    measure("struct", particle(), count);
    measure("subarray_rows", face(side, 1, 1), 1);
    measure("subarray_points", face(side, 2, 1), 1);
    measure("subarray_pairs", face(side, 2, 2), 1);
  }
  return MPI_Finalize();
}
