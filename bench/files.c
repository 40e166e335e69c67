/* Patterns of MPI-IO, each on one file that is written, read back and deleted.
 *
 * files PATTERN BYTES [PATH]    BYTES is what each rank moves; the patterns are in the table below */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RECORD = 64 };

static int rank, size;
static MPI_File file;

static void whole(char *data, int bytes)
{
  MPI_File_write_at_all(file, (MPI_Offset)rank * bytes, data, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_File_read_at_all(file, (MPI_Offset)rank * bytes, data, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
}

static void records(char *data, int bytes)
{
  for (int at = 0; at < bytes; at += RECORD)
    MPI_File_write_at(file, (MPI_Offset)rank * bytes + at, data + at, RECORD, MPI_BYTE, MPI_STATUS_IGNORE);
  for (int at = 0; at < bytes; at += RECORD)
    MPI_File_read_at(file, (MPI_Offset)rank * bytes + at, data + at, RECORD, MPI_BYTE, MPI_STATUS_IGNORE);
}

static void appended(char *data, int bytes)
{
  for (int at = 0; at < bytes; at += RECORD)
    MPI_File_write_shared(file, data + at, RECORD, MPI_BYTE, MPI_STATUS_IGNORE);
}

/* The ranks' pieces take turns in the file. */
static void interleave(char *data, int bytes, int piece)
{
  MPI_Datatype view;
  MPI_Type_vector(bytes / piece, piece, piece * size, MPI_BYTE, &view);
  MPI_Type_commit(&view);
  MPI_File_set_view(file, (MPI_Offset)rank * piece, MPI_BYTE, view, "native", MPI_INFO_NULL);
  MPI_File_write_at_all(file, 0, data, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_File_read_at_all(file, 0, data, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_Type_free(&view);
}

static void rows(char *data, int bytes) { interleave(data, bytes, 512); }
static void cyclic(char *data, int bytes) { interleave(data, bytes, 8); }

static const struct {
  const char *name;
  void (*run)(char *data, int bytes);
} patterns[] = {{"whole", whole}, {"records", records}, {"appended", appended}, {"rows", rows}, {"cyclic", cyclic}};

int main(int argc, char **argv)
{
  size_t chosen = 0, count = sizeof patterns / sizeof *patterns;
  int bytes = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
  while (bytes > 0 && chosen < count && strcmp(argv[1], patterns[chosen].name) != 0)
    chosen++;
  if (bytes <= 0 || bytes % 512 || chosen == count) {
    fputs("usage: files whole|records|appended|rows|cyclic BYTES [PATH], with BYTES a multiple of 512\n", stderr);
    return 2;
  }
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  char *data = memset(malloc((size_t)bytes), 1 + rank % 100, (size_t)bytes);
  if (MPI_File_open(MPI_COMM_WORLD, argc > 3 ? argv[3] : "files.data",
                    MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file) != MPI_SUCCESS)
    MPI_Abort(MPI_COMM_WORLD, 1);
  patterns[chosen].run(data, bytes);
  MPI_File_close(&file);
  free(data);
  return MPI_Finalize();
}
