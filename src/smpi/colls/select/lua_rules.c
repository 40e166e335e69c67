#include "smpi/colls/select/lua_rules.h"

#include "base/compiler.h"

#include <lauxlib.h>
#include <lualib.h>
#include <string.h>

enum { MOST_INSTRUCTIONS = 50 * 1000 * 1000 };

static lua_State *lua;

/* From here on every instruction fails, so that pcall cannot carry on. */
static void stop_endless_loop(lua_State *state, lua_Debug *where)
{
  (void)where;
  lua_sethook(state, stop_endless_loop, LUA_MASKCOUNT, 1);
  luaL_error(state, "the rules are still running after %d instructions", MOST_INSTRUCTIONS);
}

static const char *call(int arguments, int results)
{
  lua_sethook(lua, stop_endless_loop, LUA_MASKCOUNT, MOST_INSTRUCTIONS);
  if (lua_pcall(lua, arguments, results, 0) == LUA_OK)
    return NULL;
  return lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "an error without a message";
}

/* The rules reach no file, and load no code. */
static const char *open_rules(const char *text, const char *file)
{
  static const luaL_Reg libraries[] = {
      {LUA_GNAME, luaopen_base}, {"math", luaopen_math}, {"string", luaopen_string}, {"table", luaopen_table}};
  static const char *const withheld[] = {"dofile", "load", "loadfile"};
  lua = luaL_newstate();
  if (!lua)
    return "no memory for Lua";
  for (size_t i = 0; i < LENGTH(libraries); i++)
    luaL_requiref(lua, libraries[i].name, libraries[i].func, 1);
  for (size_t i = 0; i < LENGTH(withheld); i++) {
    lua_pushnil(lua);
    lua_setglobal(lua, withheld[i]);
  }
  if (luaL_loadbufferx(lua, text, strlen(text), lua_pushfstring(lua, "@%s", file), "t") != LUA_OK)
    return lua_tostring(lua, -1);
  const char *problem = call(0, 0);
  if (problem)
    return problem;
  lua_pushglobaltable(lua);
  lua_pushliteral(lua, "choose");
  if (lua_rawget(lua, -2) != LUA_TFUNCTION)
    return "there is no function choose(collective, ranks, nodes, bytes)";
  lua_replace(lua, 1);
  return NULL;
}

static const char *choose(const char *collective, int64_t ranks, int64_t nodes, int64_t bytes, LuaChoice *choice)
{
  lua_settop(lua, 1);
  lua_pushvalue(lua, 1);
  lua_pushstring(lua, collective);
  lua_pushinteger(lua, ranks);
  lua_pushinteger(lua, nodes);
  lua_pushinteger(lua, bytes);
  const char *problem = call(4, 3);
  if (problem)
    return problem;
  int has_segment, has_radix;
  *choice = (LuaChoice){lua_type(lua, 2) == LUA_TSTRING ? lua_tostring(lua, 2) : NULL,
                        lua_tointegerx(lua, 3, &has_segment), lua_tointegerx(lua, 4, &has_radix)};
  if ((!choice->algorithm && lua_toboolean(lua, 2)) || (!has_segment && !lua_isnil(lua, 3)) ||
      (!has_radix && !lua_isnil(lua, 4)) || choice->segment_bytes < 0 || choice->radix < 0)
    return "choose must return nil or a name, and may add a segment size and a radix, as whole numbers";
  return NULL;
}

EXPORTED const LuaRules sluice_lua_rules = {open_rules, choose};
