/* Rules in Lua. They run in a module of their own, so that the runtime loads Lua only for a run that has some. */
#pragma once

#include <stdint.h>

typedef struct {
  const char *algorithm; /* NULL for no choice; it lasts until the next call */
  int64_t segment_bytes, radix;
} LuaChoice;

/* Both return NULL, or what went wrong. */
typedef struct {
  const char *(*open)(const char *text, const char *file);
  const char *(*choose)(const char *collective, int64_t ranks, int64_t nodes, int64_t bytes, LuaChoice *choice);
} LuaRules;

#define LUA_RULES_MODULE "lua_rules.so"
#define LUA_RULES_SYMBOL "sluice_lua_rules"
