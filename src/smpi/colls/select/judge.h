/* A copy of this process that stays as it was, and answers questions from that state. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The judge ends when this process does. */
void judge_start(int (*answer)(const void *question));
bool judge_has_started(void);

/* -1 when the judge has failed. */
int judge_ask(const void *question, size_t bytes);

/* For the judge: runs `trial` in a further copy, and returns what that passes to judge_conclude(). */
double judge_try(void (*trial)(void));
_Noreturn void judge_conclude(double result);
