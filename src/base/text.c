#include "base/text.h"

#include "base/compiler.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *text_trim(char *text)
{
  while (isspace((unsigned char)*text))
    text++;
  size_t length = strlen(text);
  while (length > 0 && isspace((unsigned char)text[length - 1]))
    text[--length] = '\0';
  return text;
}

const char *text_after(const char *text, const char *prefix)
{
  size_t length = strlen(prefix);
  return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_to_integer(const char *text, long long least, long long most, long long *value)
{
  char *end;
  errno = 0;
  *value = strtoll(text, &end, 10);
  return end != text && errno == 0 && end[strspn(end, " \t\r\n")] == '\0' && *value >= least && *value <= most;
}

/* Edits that turn one name into the other, letter case aside. Only their beginnings count. */
static size_t edit_distance(const char *a, const char *b)
{
  enum { COMPARED = 127 };
  size_t row[COMPARED + 1], a_length = strnlen(a, COMPARED), b_length = strnlen(b, COMPARED);
  for (size_t j = 0; j <= b_length; j++)
    row[j] = j;
  for (size_t i = 0; i < a_length; i++) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b_length; j++) {
      size_t replace = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
      size_t skip = LESSER(row[j], row[j + 1]) + 1;
      diagonal = row[j + 1];
      row[j + 1] = LESSER(replace, skip);
    }
  }
  return row[b_length];
}

void nearest_offer(Nearest *nearest, const char *candidate)
{
  /* A name that holds the typed one whole is a better guess than the count of missing letters says. */
  size_t edits = edit_distance(nearest->typed, candidate);
  size_t distance = strcasestr(candidate, nearest->typed) ? edits : 8 * edits;
  if (nearest->best[0] && distance >= nearest->distance)
    return;
  nearest->distance = distance;
  snprintf(nearest->best, sizeof nearest->best, "%s", candidate);
}
