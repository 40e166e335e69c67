#include "process/images.h"

#include "base/text.h"
#include "base/vector.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>

typedef void Initializer(int argc, char **argv, char **envp);
typedef void Finalizer(void);

typedef struct {
  uintptr_t bias;
  const char *file_name;
  const ElfW(Dyn) * dynamic;
  ElfW(Xword) tags[DT_NUM]; /* the last value of each in its dynamic section */
  bool ordered;
} Image;

typedef struct {
  void (*found)(char *start, size_t bytes);
} Discovery;

static VECTOR(Image) images;    /* the program comes first */
static VECTOR(Image *) ordered; /* each after those that it needs; the program comes last */

static const char *const shared_images[] = {
    "ld-linux",    "libc.so",    "libm.so",    "libmvec.so",  "libdl.so",   "libpthread.so", "librt.so",
    "libgcc_s.so", "linux-vdso", "libasan.so", "libubsan.so", "liblsan.so", "libclang_rt.",  "vgpreload_",
};

/* The loader relocates some addresses of the dynamic section in place, and leaves others. */
static char *address_of(const Image *image, int tag)
{
  uintptr_t value = image->tags[tag];
  return (char *)(value < image->bias ? value + image->bias : value);
}

static bool is_shared(const Image *image)
{
  for (size_t i = 0; i < LENGTH(shared_images); i++)
    if (text_after(image->file_name, shared_images[i]))
      return true;
  return image->dynamic == _DYNAMIC;
}

static const ElfW(Phdr) * find_header(const struct dl_phdr_info *info, ElfW(Word) type)
{
  for (size_t i = 0; i < info->dlpi_phnum; i++)
    if (info->dlpi_phdr[i].p_type == type)
      return &info->dlpi_phdr[i];
  return NULL;
}

static void report_between(const Discovery *discovery, char *start, char *end)
{
  if (start < end)
    discovery->found(start, (size_t)(end - start));
}

/* Leaves out what is read-only after relocation, and the table of lazily bound functions: all can share that, and
 * each process would otherwise bind every function again. */
static void report_segment(const Discovery *discovery, const Image *image, const ElfW(Phdr) * segment,
                           const ElfW(Phdr) * relro)
{
  enum { RESERVED_SLOTS = 3 };
  char *start = (char *)(image->bias + segment->p_vaddr), *end = start + segment->p_memsz;
  if (relro && relro->p_vaddr - segment->p_vaddr < segment->p_memsz)
    start = (char *)(image->bias + relro->p_vaddr + relro->p_memsz);
  char *slots = address_of(image, DT_PLTGOT);
  char *slots_end = slots + (RESERVED_SLOTS + image->tags[DT_PLTRELSZ] / sizeof(ElfW(Rela))) * sizeof(void *);
  if (image->tags[DT_PLTGOT] && slots < end && slots_end > start) {
    report_between(discovery, start, slots);
    start = slots_end;
  }
  report_between(discovery, start, end);
}

static int visit_image(struct dl_phdr_info *info, size_t info_bytes, void *discovery)
{
  (void)info_bytes;
  const ElfW(Phdr) *dynamic = find_header(info, PT_DYNAMIC), *locals = find_header(info, PT_TLS);
  Image image = {.bias = info->dlpi_addr, .file_name = basename(info->dlpi_name)};
  image.dynamic = dynamic ? (const ElfW(Dyn) *)(image.bias + dynamic->p_vaddr) : NULL;
  if (!image.dynamic || is_shared(&image))
    return 0;
  for (const ElfW(Dyn) *entry = image.dynamic; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag < DT_NUM)
      image.tags[entry->d_tag] = entry->d_un.d_val;
  VECTOR_PUSH(images, image);
  for (const ElfW(Phdr) *header = info->dlpi_phdr; header < info->dlpi_phdr + info->dlpi_phnum; header++)
    if (header->p_type == PT_LOAD && (header->p_flags & PF_W))
      report_segment(discovery, &image, header, find_header(info, PT_GNU_RELRO));
  if (locals && info->dlpi_tls_data)
    report_between(discovery, info->dlpi_tls_data, (char *)info->dlpi_tls_data + locals->p_memsz);
  return 0;
}

static bool answers_to(const Image *image, const char *name)
{
  return strcmp(image->file_name, basename(name)) == 0 ||
         (image->tags[DT_SONAME] && strcmp(address_of(image, DT_STRTAB) + image->tags[DT_SONAME], name) == 0);
}

static void order(Image *image)
{
  if (image->ordered)
    return;
  image->ordered = true;
  for (const ElfW(Dyn) *entry = image->dynamic; entry->d_tag != DT_NULL; entry++)
    VECTOR_FOR_EACH (needed, images)
      if (entry->d_tag == DT_NEEDED && answers_to(needed, address_of(image, DT_STRTAB) + entry->d_un.d_val))
        order(needed);
  VECTOR_PUSH(ordered, image);
}

void images_discover(void (*found)(char *start, size_t bytes))
{
  dl_iterate_phdr(visit_image, &(Discovery){found});
  for (size_t i = images.count; i-- > 0;)
    order(&images.items[i]);
}

static void run_initializers(const Image *image, int array_tag, int size_tag, int argc, char **argv, char **envp)
{
  Initializer **array = (Initializer **)(void *)address_of(image, array_tag);
  for (size_t i = 0; i < image->tags[size_tag] / sizeof *array; i++)
    array[i](argc, argv, envp);
}

static void initialize(const Image *image, int argc, char **argv, char **envp)
{
  if (image->tags[DT_INIT])
    ((Initializer *)(uintptr_t)address_of(image, DT_INIT))(argc, argv, envp);
  run_initializers(image, DT_INIT_ARRAY, DT_INIT_ARRAYSZ, argc, argv, envp);
}

void images_initialize_libraries(int argc, char **argv, char **envp)
{
  run_initializers(&images.items[0], DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ, argc, argv, envp);
  for (size_t i = 0; i + 1 < ordered.count; i++)
    initialize(ordered.items[i], argc, argv, envp);
}

void images_initialize_program(int argc, char **argv, char **envp) { initialize(&images.items[0], argc, argv, envp); }

void images_finalize(void)
{
  for (size_t i = ordered.count; i-- > 0;) {
    const Image *image = ordered.items[i];
    Finalizer **array = (Finalizer **)(void *)address_of(image, DT_FINI_ARRAY);
    for (size_t k = image->tags[DT_FINI_ARRAYSZ] / sizeof *array; k-- > 0;)
      array[k]();
    if (image->tags[DT_FINI])
      ((Finalizer *)(uintptr_t)address_of(image, DT_FINI))();
  }
}
