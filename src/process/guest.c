/* The loader refuses to open an executable, so it gets a copy without the flag that marks one. Two things that a linker
 * does for an executable hold for the first one only, and are refused: it fixes the places of thread-local variables,
 * and moves the variables that it uses out of their libraries. */
#include "process/guest.h"

#include "base/diag.h"
#include "base/text.h"
#include "base/vector.h"
#include "process/images.h"
#include "process/linkage.h"
#include "process/machine.h"
#include "process/process.h"
#include "process/real.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

struct Guest {
  char *command;
  struct stat file;
  int copy; /* a descriptor, or -1 for the running program */
  char *bytes;
  bool loaded;
};

static VECTOR(Guest *) guests;
static const char *const streams[] = {"stdin", "stdout", "stderr"};

static struct {
  int argc;
  char **argv;
} entering;

static bool is_same_file(const struct stat *a, const struct stat *b)
{
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_runnable(const char *path)
{
  struct stat file;
  return access(path, X_OK) == 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

/* As MPICH does, it looks in the working directory first. */
static char *find_command(const char *command, const char *own_name)
{
  if (is_runnable(command))
    return xstrdup(command);
  if (strcmp(command, basename(own_name)) == 0)
    return xstrdup("/proc/self/exe");
  for (const char *folder = strchr(command, '/') ? NULL : getenv("PATH"); folder && *folder;) {
    size_t length = strcspn(folder, ":");
    char *path = xformat("%.*s/%s", (int)length, folder, command);
    if (is_runnable(path))
      return path;
    free(path);
    folder += length + (folder[length] != '\0');
  }
  return NULL;
}

/* NULL where the file is too short. */
static void *part_of(const Guest *guest, size_t offset, size_t bytes)
{
  size_t size = (size_t)guest->file.st_size;
  return offset <= size && bytes <= size - offset ? guest->bytes + offset : NULL;
}

static const ElfW(Ehdr) * header_of(const Guest *guest) { return part_of(guest, 0, sizeof(ElfW(Ehdr))); }

static const ElfW(Shdr) * section_at(const Guest *guest, size_t index)
{
  const ElfW(Ehdr) *header = header_of(guest);
  return index < header->e_shnum ? part_of(guest, header->e_shoff + index * sizeof(ElfW(Shdr)), sizeof(ElfW(Shdr)))
                                 : NULL;
}

static const ElfW(Shdr) * find_section(const Guest *guest, ElfW(Word) type, ElfW(Xword) flags)
{
  const ElfW(Shdr) * section;
  for (size_t i = 0; (section = section_at(guest, i)); i++)
    if ((section->sh_type == type || section->sh_flags & flags) &&
        (section->sh_type == SHT_NOBITS || part_of(guest, section->sh_offset, section->sh_size)))
      return section;
  return NULL;
}

/* The pointers to the streams never change, nor do C++'s tables of types. */
static bool may_stand_twice(const char *variable)
{
  for (size_t i = 0; i < LENGTH(streams); i++)
    if (strcmp(variable, streams[i]) == 0)
      return true;
  return text_after(variable, "_ZT") || strcmp(variable, "_IO_stdin_used") == 0;
}

static bool is_copied_from_library(const Guest *guest, size_t symbol)
{
  const ElfW(Shdr) *section = find_section(guest, SHT_RELA, 0);
  const ElfW(Rela) *relocations = section ? part_of(guest, section->sh_offset, section->sh_size) : NULL;
  for (size_t i = 0; relocations && i < section->sh_size / sizeof *relocations; i++)
    if (relocations[i].r_info == ELF64_R_INFO(symbol, MACHINE_COPY_RELOCATION))
      return true;
  return false;
}

/* The loader finds the original of a copy only in a library that is loaded already. */
static const char *find_variable_in_common(const Guest *guest)
{
  const ElfW(Shdr) *table = find_section(guest, SHT_DYNSYM, 0), *names = section_at(guest, table->sh_link);
  const ElfW(Sym) *symbols = part_of(guest, table->sh_offset, table->sh_size);
  for (size_t i = 0; names && i < table->sh_size / sizeof *symbols; i++) {
    const char *name = part_of(guest, names->sh_offset + symbols[i].st_name, 1);
    if (name && symbols[i].st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbols[i].st_info) == STT_OBJECT &&
        (dlsym(RTLD_DEFAULT, name) ? !may_stand_twice(name) : is_copied_from_library(guest, i)))
      return name;
  }
  return NULL;
}

static const char *find_obstacle(const Guest *guest)
{
  static char text[256];
  const ElfW(Ehdr) *header = header_of(guest);
  if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
    return "it is not a compiled program";
  if (header->e_type != ET_DYN || !header->e_entry || !find_section(guest, SHT_DYNSYM, 0) ||
      !find_section(guest, SHT_DYNAMIC, 0))
    return "it is not a position-independent executable; build it with -fPIC -pie";
  if (find_section(guest, SHT_LOUSER, SHF_TLS))
    return "it has thread-local variables, which only the first executable may; move them into a library";
  const char *variable = find_variable_in_common(guest);
  if (!variable)
    return NULL;
  snprintf(text, sizeof text, "it has a copy of its own of '%.80s'; build it with -fPIC, or make the two one program",
           variable);
  return text;
}

static void unmark_as_executable(const Guest *guest)
{
  const ElfW(Shdr) *section = find_section(guest, SHT_DYNAMIC, 0);
  ElfW(Dyn) *entries = part_of(guest, section->sh_offset, section->sh_size);
  for (size_t i = 0; i < section->sh_size / sizeof *entries; i++)
    if (entries[i].d_tag == DT_FLAGS_1)
      entries[i].d_un.d_val &= ~(ElfW(Xword))DF_1_PIE;
}

/* A byte of zero after the copy ends any name in it. */
static const char *copy_file(Guest *guest, const char *path)
{
  size_t size = (size_t)guest->file.st_size;
  int source = open(path, O_RDONLY | O_CLOEXEC);
  guest->copy = source < 0 ? -1 : memfd_create(basename(path), MFD_CLOEXEC);
  bool copied = guest->copy >= 0 && sendfile(guest->copy, source, NULL, size) == (ssize_t)size &&
                ftruncate(guest->copy, (off_t)size + 1) == 0;
  guest->bytes = copied ? mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_SHARED, guest->copy, 0) : MAP_FAILED;
  const char *obstacle = guest->bytes == MAP_FAILED ? strerror(errno) : find_obstacle(guest);
  if (!obstacle) {
    unmark_as_executable(guest);
  } else if (guest->copy >= 0) {
    munmap(guest->bytes, size + 1);
    close(guest->copy);
  }
  if (source >= 0)
    close(source);
  return obstacle;
}

static Guest *latest_named(const char *command)
{
  for (size_t i = guests.count; i-- > 0;)
    if (strcmp(guests.items[i]->command, command) == 0)
      return guests.items[i];
  return NULL;
}

const char *guest_prepare(const char *command, const char *own_name)
{
  Guest guest = {.copy = -1}, *known = latest_named(command);
  struct stat running;
  char *path = find_command(command, own_name);
  const char *obstacle = !path || stat(path, &guest.file) != 0 ? "there is no such program" : NULL;
  bool is_new = !obstacle && !(known && is_same_file(&known->file, &guest.file));
  if (is_new && !(stat("/proc/self/exe", &running) == 0 && is_same_file(&running, &guest.file)))
    obstacle = copy_file(&guest, path);
  if (is_new && !obstacle) {
    guest.command = xstrdup(command);
    VECTOR_PUSH(guests, xmemdup(&guest, sizeof guest));
  }
  free(path);
  return obstacle;
}

Guest *guest_named(const char *command)
{
  Guest *guest = latest_named(command);
  return guest && guest->copy >= 0 ? guest : NULL;
}

/* A guest takes its pointers from libc, whose own are stale if the running program has moved them. */
static void update_streams_in_libc(void)
{
  for (size_t i = 0; i < LENGTH(streams); i++)
    *(FILE **)dlsym(RTLD_NEXT, streams[i]) = *(FILE **)dlsym(RTLD_DEFAULT, streams[i]);
}

void guest_run(Guest *guest, int argc, char **argv)
{
  const char *obstacle = guest->loaded ? NULL : find_obstacle(guest); /* another guest may have come first */
  char *path = xformat("/proc/%d/fd/%d", (int)real_process_id(), guest->copy);
  update_streams_in_libc();
  images_leave_out_program();
  images_begin_loading();
  const struct link_map *image = obstacle ? NULL : REAL(dlopen)(path, RTLD_LAZY | RTLD_GLOBAL | RTLD_NODELETE);
  if (!image)
    fatal("cannot start '%s': %s", guest->command, obstacle ? obstacle : dlerror());
  free(path);
  guest->loaded = true;
  linkage_check();
  images_end_loading(image, argc, argv, environ);
  entering.argc = argc;
  entering.argv = argv;
  ((void (*)(void))(image->l_addr + header_of(guest)->e_entry))();
  abort();
}

void guest_call_main(int (*main)(int argc, char **argv, char **envp))
{
  process_exit(main(entering.argc, entering.argv, environ));
}
