/* The dynamic-rules file of Open MPI's tuned component, as 4.1 reads it. */
#include "base/text.h"
#include "sluice/study/export.h"

static const int collective_ids[COLLECTIVE_COUNT] = {
    [COLLECTIVE_allgather] = 0,       [COLLECTIVE_allgatherv] = 1,
    [COLLECTIVE_allreduce] = 2,       [COLLECTIVE_alltoall] = 3,
    [COLLECTIVE_alltoallv] = 4,       [COLLECTIVE_alltoallw] = 5,
    [COLLECTIVE_barrier] = 6,         [COLLECTIVE_bcast] = 7,
    [COLLECTIVE_exscan] = 8,          [COLLECTIVE_gather] = 9,
    [COLLECTIVE_gatherv] = 10,        [COLLECTIVE_reduce] = 11,
    [COLLECTIVE_reduce_scatter] = 12, [COLLECTIVE_reduce_scatter_block] = 13,
    [COLLECTIVE_scan] = 14,           [COLLECTIVE_scatter] = 15,
    [COLLECTIVE_scatterv] = 16,
};

/* By their numbers, the algorithms that give wrong results there for an operation that is not commutative. */
static const char *const unordered[COLLECTIVE_COUNT] = {
    [COLLECTIVE_allreduce] = "45",
    [COLLECTIVE_reduce] = "2345",
    [COLLECTIVE_reduce_scatter] = "23",
};

/* Open MPI follows a rule blindly: for any operation, and on every communicator up to the size of the next rule. */
static bool offers(Collective collective, const Algorithm *algorithm, bool plain_calls)
{
  if (!text_after(algorithm->name, "tuned_") || !algorithm->native || algorithm->needs & NEEDS_TWO_RANKS)
    return false;
  return plain_calls || !unordered[collective] || !strstr(unordered[collective], algorithm->native);
}

static bool takes_segment(const Algorithm *algorithm) { return algorithm->segment_bytes; }

/* The others get theirs from MCA parameters. */
static bool takes_radix(const Algorithm *algorithm) { return strcmp(algorithm->name, "tuned_chain") == 0; }

/* It sizes gather and scatter by send arguments that the standard lets some ranks leave out; those ranks would follow
 * another rule. It does not look at the count of a scan or an alltoallv. */
static bool sees_size(Collective collective, bool plain_calls)
{
  if (collective == COLLECTIVE_gather || collective == COLLECTIVE_scatter)
    return plain_calls;
  return collective != COLLECTIVE_scan && collective != COLLECTIVE_exscan && collective != COLLECTIVE_alltoallv;
}

static void write_choice(FILE *file, const Choice *choice, int64_t blocks)
{
  const Algorithm *algorithm = choice->algorithm;
  if (!algorithm) {
    fprintf(file, "%ld 0 0 0 # Open MPI's own choice\n", choice->bytes * blocks);
    return;
  }
  int64_t segment = choice->variant.segment ? choice->variant.segment : algorithm->segment_bytes;
  int fanout = !takes_radix(algorithm) ? 0 : choice->variant.radix ? choice->variant.radix : algorithm->radix;
  fprintf(file, "%ld %s %d %ld # %s\n", choice->bytes * blocks, algorithm->native, fanout,
          segment == UNSEGMENTED ? 0 : segment, text_after(algorithm->name, "tuned_"));
}

static void write_rules(FILE *file, const Tunings *tunings)
{
  fprintf(file, "%zu # collectives\n", tunings->count);
  VECTOR_FOR_EACH (tuning, *tunings) {
    fprintf(file, "%d # %s\n%zu # communicator sizes\n", collective_ids[tuning->collective],
            collective_table[tuning->collective].name, tuning->decisions.count);
    bool totals = counts_blocks(tuning->collective) && tuning->collective != COLLECTIVE_allgatherv;
    VECTOR_FOR_EACH (decision, tuning->decisions) {
      fprintf(file, "%d # ranks\n%zu # rules: bytes, algorithm, fan-out, segment\n", decision->ranks,
              decision->choices.count);
      VECTOR_FOR_EACH (choice, decision->choices)
        write_choice(file, choice, totals ? decision->ranks : 1);
    }
  }
}

static void invoke(Command *command, const char *path)
{
  command_add_words(command, "mpirun --mca coll_tuned_use_dynamic_rules 1 --mca coll_tuned_dynamic_rules_filename");
  VECTOR_PUSH(*command, path);
}

const Export ompi_export = {"ompi", "ompi", true, offers, takes_segment, takes_radix, sees_size, write_rules, invoke};
