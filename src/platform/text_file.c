#include "platform/text_file.h"

#include "base/vector.h"

#include <errno.h>
#include <iconv.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { MOST_BYTES = 1 << 29, CHUNK_BYTES = 1 << 16 };

typedef VECTOR(char) Bytes;

static bool starts_with(const Bytes *bytes, const char *mark)
{
  return bytes->count >= strlen(mark) && memcmp(bytes->items, mark, strlen(mark)) == 0;
}

static bool is_utf16(const Bytes *bytes) { return starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff"); }

static const char *read_bytes(FILE *file, Bytes *bytes)
{
  for (size_t got = 1; got; bytes->count += got) {
    if (bytes->count > MOST_BYTES)
      return "it is larger than the limit of 512 MiB";
    VECTOR_RESERVE(*bytes, bytes->count + CHUNK_BYTES + 1);
    got = fread(bytes->items + bytes->count, 1, CHUNK_BYTES, file);
    if (!is_utf16(&(Bytes){bytes->items, bytes->count + got, 0}) && memchr(bytes->items + bytes->count, 0, got))
      return "it is not a text file";
  }
  return ferror(file) ? strerror(errno) : NULL;
}

static const char *decode_utf16(Bytes *bytes)
{
  size_t room = 2 * bytes->count;
  char *decoded = xmalloc(room + 1), *in = bytes->items, *out = decoded;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  bool valid = iconv(converter, &in, &bytes->count, &out, &room) != (size_t)-1;
  iconv_close(converter);
  free(bytes->items);
  *bytes = (Bytes){decoded, (size_t)(out - decoded), 0};
  return valid && !memchr(decoded, 0, bytes->count) ? NULL : "it is not valid UTF-16";
}

char *text_file_read(const char *path, Place place)
{
  Bytes bytes = {0};
  FILE *file = fopen(path, "re");
  const char *problem = file ? read_bytes(file, &bytes) : strerror(errno);
  if (!problem && is_utf16(&bytes))
    problem = decode_utf16(&bytes);
  if (problem || !file)
    fatal_at(place, "cannot read '%s': %s", path, problem);
  fclose(file);
  char *out = bytes.items;
  bytes.items[bytes.count] = '\0';
  for (const char *in = bytes.items + (starts_with(&bytes, "\xef\xbb\xbf") ? 3 : 0); *in; in++) {
    if (*in != '\r')
      *out++ = *in;
    else if (in[1] != '\n')
      *out++ = '\n';
  }
  *out = '\0';
  return bytes.items;
}
