/* The formats that `sluice tune` writes its choices in. */
#pragma once

#include "sluice/study/study.h"
#include "smpi/colls/registry.h"

/* From this size on. With no algorithm, the library keeps its own choice. */
typedef struct {
  int64_t bytes;
  const Algorithm *algorithm;
  Variant variant;
} Choice;

/* For this many ranks, and more up to the next. */
typedef struct {
  int ranks;
  VECTOR(Choice) choices; /* rising, from 0 bytes */
} Decision;

typedef struct {
  Collective collective;
  VECTOR(Decision) decisions; /* rising */
} Tuning;

typedef VECTOR(Tuning) Tunings;

typedef struct {
  const char *name;
  const char *selector; /* whose choices it replaces; NULL for the run's own */
  bool keeps_default;   /* a rule can leave a call to the library */
  bool (*offers)(Collective collective, const Algorithm *algorithm, bool plain_calls);
  /* Which parameters a rule can set for that algorithm. */
  bool (*takes_segment)(const Algorithm *algorithm);
  bool (*takes_radix)(const Algorithm *algorithm);
  /* Whether rules for the collective can depend on the size. */
  bool (*sees_size)(Collective collective, bool plain_calls);
  void (*write)(FILE *file, const Tunings *tunings);
  /* Appends the words that make a run use the file. */
  void (*invoke)(Command *command, const char *path);
} Export;

extern const Export ompi_export, mpich_export, sluice_export;

/* Whether `bytes` is one rank's block, and not the whole vector. */
static inline bool counts_blocks(Collective collective)
{
  return collective != COLLECTIVE_bcast && collective != COLLECTIVE_reduce && collective != COLLECTIVE_allreduce &&
         collective != COLLECTIVE_scan && collective != COLLECTIVE_exscan;
}
