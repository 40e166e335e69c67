/* Rules in Lua. They run in a module of their own, so that the runtime loads Lua only for a run that has some. */
#pragma once

#include <stdint.h>

typedef struct {
  const char *algorithm; /* NULL for no choice; it lasts until the next call */
  int64_t segment_bytes, radix;
} LuaChoice;

/* A fault in the rules is fatal; `program` starts its message. */
typedef struct {
  void (*open)(const char *path, const char *program);
  LuaChoice (*choose)(const char *collective, int64_t ranks, int64_t nodes, int64_t bytes);
} LuaRules;

#define LUA_RULES_MODULE "lua_rules.so"
#define LUA_RULES_SYMBOL "sluice_lua_rules"
