#include "platform/script.h"

#include "base/text.h"
#include "base/vector.h"
#include "platform/sandbox.h"

#include <ctype.h>
#include <lauxlib.h>
#include <limits.h>
#include <string.h>

enum { MOST_TREE_MIB = 1024, NODE_BYTES = 256 /* roughly, for an element or an attribute */, MOST_NESTING = 100 };

typedef struct {
  char *name, *value;
  bool asked;
} Parameter;

typedef struct {
  xmlNode *parent; /* of what the script declares next */
  size_t tree_bytes;
  int nesting;
  VECTOR(Parameter) parameters;
  VECTOR(char *) asked; /* names of parameters, to suggest for a mistyped one */
} Script;

static Script script;

/* ---- Parameters ---- */

static size_t name_length(const char *text)
{
  size_t length = 0;
  while (isalnum((unsigned char)text[length]) || text[length] == '_' || (length && text[length] == '-'))
    length++;
  return isdigit((unsigned char)*text) || text[length] != '=' ? 0 : length;
}

/* A value may hold separators too, as in shape=4,4,2, so it ends only before the next name. */
static void read_parameters(const char *text)
{
  static const char separators[] = " \t\n,;";
  for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
    size_t length = name_length(text);
    if (!length)
      fatal("the parameters '%s' do not read like name=value name=value", text);
    const char *value = text + length + 1, *end = value;
    for (size_t gap; *end; end += GREATER(gap, 1))
      if ((gap = strspn(end, separators)) && (!end[gap] || name_length(end + gap)))
        break;
    VECTOR_PUSH(script.parameters, (Parameter){xstrndup(text, length), xstrndup(value, (size_t)(end - value)), false});
    text = end;
  }
}

/* parameter(name, default): the value takes the type of the default. */
static int get_parameter(lua_State *lua)
{
  const char *name = luaL_checkstring(lua, 1), *value = NULL;
  if (script.asked.count < MOST_NESTING)
    VECTOR_PUSH(script.asked, xstrndup(name, NODE_BYTES));
  VECTOR_FOR_EACH (parameter, script.parameters) {
    if (strcmp(parameter->name, name) == 0) {
      parameter->asked = true;
      value = parameter->value;
    }
  }
  lua_settop(lua, 2);
  if (!value && lua_isnil(lua, 2))
    fatal_at(sandbox_place(lua), "the script needs a parameter: -parameters %s=VALUE", name);
  if (value && lua_type(lua, 2) == LUA_TNUMBER) {
    if (!lua_stringtonumber(lua, value))
      fatal_at(sandbox_place(lua), "the parameter %s is a number, not '%s'", name, value);
  } else if (value && lua_isboolean(lua, 2)) {
    bool yes = strcmp(value, "yes") == 0 || strcmp(value, "true") == 0;
    if (!yes && strcmp(value, "no") != 0 && strcmp(value, "false") != 0)
      fatal_at(sandbox_place(lua), "the parameter %s is yes or no, not '%s'", name, value);
    lua_pushboolean(lua, yes);
  } else if (value) {
    lua_pushstring(lua, value);
  }
  return 1;
}

static void close_parameters(const char *path)
{
  VECTOR_FOR_EACH (parameter, script.parameters) {
    Nearest nearest = {.typed = parameter->name};
    VECTOR_FOR_EACH (name, script.asked)
      nearest_offer(&nearest, *name);
    if (!parameter->asked && !script.asked.count)
      fatal_at((Place){.file = path}, "the script takes no parameters");
    if (!parameter->asked)
      fatal_at((Place){.file = path}, "the script has no parameter '%s'; the nearest is '%s'", parameter->name,
               nearest.best);
    free(parameter->name);
    free(parameter->value);
  }
  VECTOR_FOR_EACH (name, script.asked)
    free(*name);
  VECTOR_FREE(script.parameters);
  VECTOR_FREE(script.asked);
}

/* ---- Elements ---- */

static void charge(lua_State *lua, const char *text)
{
  script.tree_bytes += NODE_BYTES + strlen(text);
  if (script.tree_bytes >> 20 >= MOST_TREE_MIB)
    fatal_at(sandbox_place(lua), "the script's declarations take more than the limit of %d MiB", MOST_TREE_MIB);
}

static xmlNode *add_element(lua_State *lua, xmlNode *parent, const char *tag)
{
  charge(lua, tag);
  xmlNode *element = xmlNewChild(parent, NULL, (const xmlChar *)tag, NULL);
  long line = sandbox_place(lua).line;
  element->line = line < USHRT_MAX ? (unsigned short)line : 0;
  return element;
}

static void set_attribute(lua_State *lua, xmlNode *element, const char *name, const char *value)
{
  if (!xmlCheckUTF8((const xmlChar *)value))
    fatal_at(sandbox_place(lua), "the value of %s is not text in UTF-8", name);
  charge(lua, value);
  xmlNewProp(element, (const xmlChar *)name, (const xmlChar *)value);
}

/* The text of the value on top of the stack, which it replaces. Division makes whole numbers reals; they stay whole. */
static const char *value_text(lua_State *lua, const char *name)
{
  int whole = 0;
  lua_Integer integer = lua_type(lua, -1) == LUA_TNUMBER ? lua_tointegerx(lua, -1, &whole) : 0;
  if (whole)
    lua_pushinteger(lua, integer);
  else if (lua_isboolean(lua, -1))
    lua_pushstring(lua, lua_toboolean(lua, -1) ? "yes" : "no");
  else if (lua_isstring(lua, -1))
    lua_pushvalue(lua, -1);
  else
    fatal_at(sandbox_place(lua), "%s cannot be a %s", name, luaL_typename(lua, -1));
  lua_remove(lua, -2);
  return lua_tostring(lua, -1);
}

static int by_text(const void *a, const void *b) { return strcmp(*(const char *const *)a, *(const char *const *)b); }

typedef void FieldReader(lua_State *lua, xmlNode *element, const char *key);

/* Calls `read` for each named field of the table on top, in order, with the field's value on top. */
static void for_each_field(lua_State *lua, xmlNode *element, FieldReader *read)
{
  VECTOR(char *) keys = {0};
  for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
    if (lua_type(lua, -2) == LUA_TSTRING)
      VECTOR_PUSH(keys, xstrdup(lua_tostring(lua, -2)));
  if (keys.count)
    qsort(keys.items, keys.count, sizeof(char *), by_text);
  VECTOR_FOR_EACH (key, keys) {
    lua_getfield(lua, -1, *key);
    read(lua, element, *key);
    lua_pop(lua, 1);
    free(*key);
  }
  VECTOR_FREE(keys);
}

static void add_property(lua_State *lua, xmlNode *element, const char *key)
{
  xmlNode *property = add_element(lua, element, "prop");
  set_attribute(lua, property, "id", key);
  set_attribute(lua, property, "value", value_text(lua, key));
}

static void fill_element(lua_State *lua, xmlNode *element);

static void add_field(lua_State *lua, xmlNode *element, const char *key)
{
  if (lua_istable(lua, -1) && strcmp(key, "props") == 0)
    for_each_field(lua, element, add_property);
  else if (lua_istable(lua, -1) && strcmp(key, "disk") == 0)
    fill_element(lua, add_element(lua, element, key));
  else
    set_attribute(lua, element, key, value_text(lua, key));
}

/* A function declares what is inside; anything else is a line of a trace, or a link of a route. */
static void add_item(lua_State *lua, xmlNode *element)
{
  if (lua_isfunction(lua, -1)) {
    xmlNode *outer = script.parent;
    script.parent = element;
    lua_pushvalue(lua, -1);
    lua_call(lua, 0, 0);
    script.parent = outer;
  } else if (xmlStrEqual(element->name, (const xmlChar *)"trace")) {
    const char *line = value_text(lua, "a line of a trace");
    charge(lua, line);
    xmlNodeAddContent(element, (const xmlChar *)line);
    xmlNodeAddContent(element, (const xmlChar *)"\n");
  } else if (!xmlStrcasestr(element->name, (const xmlChar *)"route")) {
    fatal_at(sandbox_place(lua), "what is inside a %s goes in a function, not a %s", (const char *)element->name,
             luaL_typename(lua, -1));
  } else if (lua_istable(lua, -1)) {
    fill_element(lua, add_element(lua, element, "link_ctn"));
  } else {
    set_attribute(lua, add_element(lua, element, "link_ctn"), "id", value_text(lua, "a link of a route"));
  }
}

/* From the table on top. */
static void fill_element(lua_State *lua, xmlNode *element)
{
  if (++script.nesting > MOST_NESTING)
    fatal_at(sandbox_place(lua), "declarations are nested deeper than the limit of %d", MOST_NESTING);
  luaL_checkstack(lua, LUA_MINSTACK, NULL);
  bool is_config = xmlStrEqual(element->name, (const xmlChar *)"config");
  for_each_field(lua, element, is_config ? add_property : add_field);
  for (lua_Integer i = 1, count = (lua_Integer)lua_rawlen(lua, -1); i <= count; i++) {
    lua_rawgeti(lua, -1, i);
    add_item(lua, element);
    lua_pop(lua, 1);
  }
  script.nesting--;
}

static int declare(lua_State *lua)
{
  const char *tag = lua_tostring(lua, lua_upvalueindex(1));
  if (lua_gettop(lua) != 1 || !lua_istable(lua, 1))
    fatal_at(sandbox_place(lua), "%s takes one table, as in %s{id = ...}", tag, tag);
  fill_element(lua, add_element(lua, script.parent, tag));
  return 0;
}

/* A mistyped variable would otherwise drop an attribute in silence. */
static int refuse_global(lua_State *lua)
{
  return luaL_error(lua, "'%s' is not defined", luaL_tolstring(lua, 2, NULL));
}

xmlDoc *script_run(const char *path, const char *parameters)
{
  static const char *const tags[] = {"config",  "zone",         "host",        "router",          "link",
                                     "cluster", "cabinet",      "peer",        "backbone",        "host_link",
                                     "route",   "zoneRoute",    "bypassRoute", "bypassZoneRoute", "link_ctn",
                                     "trace",   "trace_connect"};
  xmlDoc *document = xmlNewDoc((const xmlChar *)"1.0");
  xmlCreateIntSubset(document, (const xmlChar *)"platform", NULL, (const xmlChar *)"https://simgrid.org/simgrid.dtd");
  script = (Script){.parent = xmlNewDocNode(document, NULL, (const xmlChar *)"platform", NULL)};
  xmlDocSetRootElement(document, script.parent);
  xmlNewProp(script.parent, (const xmlChar *)"version", (const xmlChar *)"4.1");
  read_parameters(parameters);

  lua_State *lua = sandbox_open(path);
  for (size_t i = 0; i < LENGTH(tags); i++) {
    lua_pushstring(lua, tags[i]);
    lua_pushcclosure(lua, declare, 1);
    lua_setglobal(lua, tags[i]);
  }
  lua_register(lua, "parameter", get_parameter);
  lua_pushglobaltable(lua);
  lua_newtable(lua);
  lua_pushcfunction(lua, refuse_global);
  lua_setfield(lua, -2, "__index");
  lua_setmetatable(lua, -2);
  sandbox_run(lua);
  close_parameters(path);
  return document;
}
