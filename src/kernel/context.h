/* Boost.Context's two primitives, under the symbol names that configure found. */
#pragma once

#include <stddef.h>

/* Where a jump came from, and what it brought. */
typedef struct {
  void *context, *data;
} Jump;

Jump jump_fcontext(void *context, void *data) __asm__(JUMP_FCONTEXT_SYMBOL);
void *make_fcontext(void *top, size_t bytes, void (*entry)(Jump from)) __asm__(MAKE_FCONTEXT_SYMBOL);
