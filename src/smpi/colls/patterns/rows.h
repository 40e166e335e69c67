/* Rows for the algorithms of real libraries. What follows the name is the function, the description and any fields. */
#pragma once

#include "smpi/colls/registry.h"

/* clang-format off */
#define TUNED(name, number, ...) {"tuned_" name, __VA_ARGS__, .native = #number}
#define LIBNBC(name, number, ...) {"libnbc_" name, __VA_ARGS__, .native = #number}
#define MPICH_ROW(name, ...) {"mpich_" name, __VA_ARGS__, .native = name}
/* MPICH has most algorithms twice: for blocking calls, and as a schedule for nonblocking ones. */
#define MPICH_ROWS(name, ...) MPICH_ROW(name, __VA_ARGS__), MPICH_ROW("sched_" name, __VA_ARGS__)
/* For any other. */
#define NAMED(name, ...) {name, __VA_ARGS__, .native = NULL}
/* clang-format on */
