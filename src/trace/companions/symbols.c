/* For each line "OFFSET IMAGE" on standard input, prints "FUNCTION<tab>FILE:LINE", leaving out what is unknown. */
#include "base/hash.h"
#include "base/map.h"

#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <string.h>

char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

/* NULL when it cannot be read. */
static Dwfl_Module *open_image(const char *path)
{
  static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                           .find_debuginfo = dwfl_standard_find_debuginfo};
  static Map images;
  Dwfl_Module *image = (Dwfl_Module *)(uintptr_t)map_get(&images, hash_text(path));
  if (image)
    return image;
  Dwfl *session = dwfl_begin(&callbacks);
  image = dwfl_report_elf(session, path, path, -1, 0, true);
  dwfl_report_end(session, NULL, NULL);
  if (image)
    map_put(&images, hash_text(path), (uintptr_t)image);
  return image;
}

static void print_function(Dwfl_Module *image, Dwarf_Addr address)
{
  const char *name = dwfl_module_addrname(image, address);
  char *plain = name && strncmp(name, "_Z", 2) == 0 ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
  if (name)
    printf("%.*s", (int)strcspn(plain ? plain : name, "@\t\n"), plain ? plain : name);
  free(plain);
}

/* The units are searched one by one, since Clang writes no index of their addresses. */
static void print_line(Dwfl_Module *image, Dwarf_Addr address)
{
  Dwarf_Addr bias;
  for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(image, unit, &bias));) {
    Dwarf_Line *line = dwarf_haspc(unit, address - bias) > 0 ? dwarf_getsrc_die(unit, address - bias) : NULL;
    const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    int number;
    if (file && dwarf_lineno(line, &number) == 0) {
      printf("%.*s:%d", (int)strcspn(file, "\n"), file, number);
      return;
    }
  }
}

int main(void)
{
  char *question = NULL, *path;
  for (size_t room = 0; getline(&question, &room, stdin) > 0;) {
    question[strcspn(question, "\n")] = '\0';
    Dwarf_Addr address = strtoull(question, &path, 16);
    Dwfl_Module *image = *path ? open_image(path + 1) : NULL;
    if (image) {
      print_function(image, address);
      putchar('\t');
      print_line(image, address);
    }
    putchar('\n');
    fflush(stdout);
  }
  free(question);
  return 0;
}
