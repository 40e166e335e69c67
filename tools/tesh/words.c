#include "tesh/words.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* `text` follows a $. Returns where the reference ends, or `text` when there is none. */
static const char *expand_variable(const char *text, FILE *out)
{
  bool braced = *text == '{';
  const char *name = text + braced, *end = name;
  while (isalnum((unsigned char)*end) || *end == '_')
    end++;
  const char *close = braced ? strchr(end, '}') : end;
  bool has_default = braced && strncmp(end, ":=", 2) == 0;
  if (end == name || !close || (close != end && !has_default))
    return text;
  char *key = xstrndup(name, (size_t)(end - name));
  const char *value = getenv(key);
  free(key);
  if (value)
    fputs(value, out);
  else if (has_default)
    fwrite(end + 2, 1, (size_t)(close - end - 2), out);
  return close + braced;
}

char *words_expand(const char *text)
{
  char *result;
  size_t length;
  FILE *out = open_memstream(&result, &length);
  for (const char *start = text; *text;) {
    bool refers = *text == '$' && (text == start || text[-1] != '\\');
    const char *after = refers ? expand_variable(text + 1, out) : text + 1;
    if (after == text + 1)
      fputc(*text, out);
    text = after;
  }
  fclose(out);
  return result;
}

static char *read_word(const char **text, Place place)
{
  char *word = xmalloc(strlen(*text) + 1), *end = word, quote = 0;
  const char *at = *text;
  for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
    if (*at == quote)
      quote = 0;
    else if (!quote && (*at == '"' || *at == '\''))
      quote = *at;
    else if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\", at[1]))))
      *end++ = *++at;
    else
      *end++ = *at;
  }
  if (quote)
    fatal_at(place, "the command has a %c that is never closed", quote);
  *end = '\0';
  *text = at;
  return word;
}

Lines words_split(const char *text, Place place)
{
  Lines words = {0};
  while (*(text += strspn(text, " \t\n\v\f\r"))) {
    char *word = read_word(&text, place);
    VECTOR_PUSH(words, word);
  }
  return words;
}
