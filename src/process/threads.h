/* Threads that a process starts are real ones. They run only while its first thread is in user code, and are parked
 * whenever that enters the simulator, so they never see another process's globals. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* The signal that parks a thread. */
#define PARKING_SIGNAL (SIGRTMAX - 2)

/* The current process has threads, and they are not parked. */
extern bool threads_are_running;

bool thread_is_secondary_slowly(void);

/* Whether the caller is not the first thread of its process. */
static inline bool thread_is_secondary(void) { return threads_are_running && thread_is_secondary_slowly(); }

/* pthread_create() for the process in place. */
int thread_start(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *argument), void *argument);

/* Returns how many were alive since they were last let run. */
int threads_park(void);
void threads_release(void);

/* In the child of a fork(), which has only the thread that called it. */
void threads_forget(void);
