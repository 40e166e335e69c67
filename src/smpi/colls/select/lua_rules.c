#include "smpi/colls/select/lua_rules.h"

#include "platform/sandbox.h"

/* The function lies at the bottom of the stack. */
static lua_State *lua;

static void open_rules(const char *path, const char *program)
{
  diag_program = program;
  lua = sandbox_open(path);
  sandbox_load(lua);
  sandbox_call(lua, 0, 0);
  lua_pushglobaltable(lua);
  lua_pushliteral(lua, "choose");
  if (lua_rawget(lua, -2) != LUA_TFUNCTION)
    fatal_at(sandbox_place(lua), "there is no function choose(collective, ranks, nodes, bytes)");
  lua_replace(lua, 1);
}

static int64_t parameter(int index)
{
  int whole;
  lua_Integer value = lua_tointegerx(lua, index, &whole);
  if (!lua_isnil(lua, index) && (!whole || value < 0))
    fatal_at(sandbox_place(lua), "the segment size and the radix that choose returns must be whole numbers");
  return value;
}

static LuaChoice choose(const char *collective, int64_t ranks, int64_t nodes, int64_t bytes)
{
  lua_settop(lua, 1);
  lua_pushvalue(lua, 1);
  lua_pushstring(lua, collective);
  lua_pushinteger(lua, ranks);
  lua_pushinteger(lua, nodes);
  lua_pushinteger(lua, bytes);
  sandbox_call(lua, 4, 3);
  if (lua_toboolean(lua, 2) && lua_type(lua, 2) != LUA_TSTRING)
    fatal_at(sandbox_place(lua), "choose must return the name of an algorithm, or nil");
  return (LuaChoice){lua_tostring(lua, 2), parameter(3), parameter(4)};
}

EXPORTED const LuaRules sluice_lua_rules = {open_rules, choose};
