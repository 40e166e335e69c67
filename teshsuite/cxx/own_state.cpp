// Constructors, exceptions, streams, clocks and OpenMP behave for each rank as in a process of its own.
#include "expect.h"

#include <chrono>
#include <iomanip>
#include <iostream>
#include <omp.h>
#include <stdexcept>
#include <thread>
#include <vector>

namespace
{

struct Noisy {
  const char *name;
  int rank = -1;
  ~Noisy() { std::cout << name << ' ' << rank << " is destroyed" << std::endl; }
};

Noisy global{"global"};
thread_local Noisy local{"local"};
std::vector<int> numbers{1, 2, 3};
int private_to_thread;
#pragma omp threadprivate(private_to_thread)

void rethrow_after_others(int rank)
{
  try {
    throw std::runtime_error(std::to_string(rank));
  } catch (...) {
    MPI_Barrier(MPI_COMM_WORLD);
    throw;
  }
}

void use_openmp(int rank)
{
  for (int round = 0; round < 3; round++) {
    int sum = 0;
#pragma omp parallel num_threads(3) reduction(+ : sum)
    sum += (private_to_thread += rank) + global.rank;
    EXPECT(sum == 3 * rank * (round + 2));
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

} // namespace

int main(int argc, char **argv)
{
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int rank = global.rank = local.rank = world_rank();
  numbers.push_back(rank);
  try {
    rethrow_after_others(rank);
  } catch (const std::exception &error) {
    EXPECT(error.what() == std::to_string(rank) && numbers.size() == 4 && numbers[3] == rank);
  }

  auto start = std::chrono::steady_clock::now();
  double omp_start = omp_get_wtime();
  std::this_thread::sleep_for(std::chrono::hours(1));
  EXPECT(std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start).count() == 3600);
  EXPECT(static_cast<int>(omp_get_wtime() - omp_start + 0.5) == 3600);

  EXPECT(provided == MPI_THREAD_FUNNELED && omp_get_max_threads() == 1);
  use_openmp(rank);

  if (rank == 0)
    std::cout << std::hex;
  std::cout << "rank " << rank << std::flush;
  MPI_Barrier(MPI_COMM_WORLD);
  std::cout << " writes " << 255 << std::endl;
  std::this_thread::sleep_for(std::chrono::seconds(rank + 1));
  return MPI_Finalize();
}
