/* The name of the machine is that of the simulated host. */
#include "process/libc/replace.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

EXPORTED int __gethostname_chk(char *name, size_t bytes, size_t room);

static const char *host_name(char name[HOST_NAME_BYTES])
{
  const Process *process = process_in_place();
  return process ? platform_host_name(processes_platform(), process->host, name) : NULL;
}

EXPORTED int gethostname(char *name, size_t bytes)
{
  char simulated[HOST_NAME_BYTES];
  if (!host_name(simulated))
    return REAL(gethostname)(name, bytes);
  size_t needed = strlen(simulated) + 1;
  memcpy(name, simulated, LESSER(needed, bytes));
  return needed > bytes ? fail_with(ENAMETOOLONG) : 0;
}

int __gethostname_chk(char *name, size_t bytes, size_t room) { return gethostname(name, LESSER(bytes, room)); }

EXPORTED int uname(struct utsname *system)
{
  char simulated[HOST_NAME_BYTES];
  int result = REAL(uname)(system);
  if (result == 0 && host_name(simulated))
    snprintf(system->nodename, sizeof system->nodename, "%.*s", (int)sizeof system->nodename - 1, simulated);
  return result;
}
