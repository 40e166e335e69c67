/* Ports, and the names under which they are published. They reach no further than the simulation. */
#include "base/text.h"
#include "smpi/calls/communicators.h"
#include "smpi/calls/processes.h"
#include "smpi/colls/internal.h"
#include "smpi/comm/bridge.h"
#include "smpi/comm/letter.h"
#include "smpi/core/call.h"
#include "smpi/core/poll.h"
#include "smpi/environment/info.h"

#include <stdio.h>
#include <string.h>

#define PORT_PREFIX "sluice-port-"

enum { CLOSED = -1 };

static VECTOR(int) port_owners; /* by the port's number */

static int find_port(const char *name, int *port)
{
  TRY(check_pointer(name, "port_name"));
  const char *digits = text_after(name, PORT_PREFIX);
  long long number;
  if (!digits || !text_to_integer(digits, 0, (long long)port_owners.count - 1, &number) ||
      port_owners.items[number] == CLOSED)
    return FAIL(MPI_ERR_PORT, "'%s' is not an open port of this simulation", name);
  *port = (int)number;
  return MPI_SUCCESS;
}

static int find_own_port(const char *name, int *port)
{
  TRY(find_port(name, port));
  return port_owners.items[*port] == process_current()->id
             ? MPI_SUCCESS
             : FAIL(MPI_ERR_PORT, "another rank opened the port '%s'", name);
}

int mpi_open_port(Info *info, char *port_name)
{
  (void)info;
  snprintf(port_name, MPI_MAX_PORT_NAME, PORT_PREFIX "%zu", port_owners.count);
  VECTOR_PUSH(port_owners, process_current()->id);
  return MPI_SUCCESS;
}

int mpi_close_port(const char *port_name)
{
  int port;
  TRY(find_own_port(port_name, &port));
  port_owners.items[port] = CLOSED;
  bridge_refuse_all(SUBJECT_PORTS + (int64_t)port, MPI_ERR_PORT);
  return MPI_SUCCESS;
}

int mpi_comm_accept(const char *port_name, MPI_Info info, int root, Comm *comm, MPI_Comm *newcomm)
{
  (void)info;
  TRY(comm_check_member(comm, root, MPI_ERR_ROOT));
  Bridge bridge = {0};
  int port;
  if (comm->rank == root && !(bridge.error = find_own_port(port_name, &port)))
    bridge = bridge_grant(comm->group, MPI_ANY_SOURCE, SUBJECT_PORTS + (int64_t)port);
  return bridge_announce(comm, root, bridge, newcomm);
}

int mpi_comm_connect(const char *port_name, MPI_Info info, int root, Comm *comm, MPI_Comm *newcomm)
{
  (void)info;
  TRY(comm_check_member(comm, root, MPI_ERR_ROOT));
  Bridge bridge = {0};
  int port;
  if (comm->rank == root && !(bridge.error = find_port(port_name, &port)))
    bridge = bridge_request(comm->group, port_owners.items[port], SUBJECT_PORTS + (int64_t)port);
  return bridge_announce(comm, root, bridge, newcomm);
}

int mpi_comm_disconnect(Comm *comm, MPI_Comm *comm_handle)
{
  if (comm->object.references > 0)
    internal_barrier(comm_whole(comm));
  call_reclaim();
  return mpi_comm_free(comm, comm_handle);
}

int mpi_comm_join(int fd, MPI_Comm *intercomm)
{
  (void)fd;
  *intercomm = MPI_COMM_NULL;
  return FAIL(MPI_ERR_UNSUPPORTED_OPERATION,
              "a real socket cannot join simulated ranks; use MPI_Comm_accept and MPI_Comm_connect");
}

/* ---- Names ---- */

static Info *services(void)
{
  static Info *ports_by_name;
  if (!ports_by_name)
    ports_by_name = info_create();
  return ports_by_name;
}

int mpi_publish_name(const char *service_name, Info *info, const char *port_name)
{
  (void)info;
  if (info_get(services(), service_name))
    return FAIL(MPI_ERR_SERVICE, "'%s' is published already", service_name);
  info_set(services(), service_name, port_name);
  return MPI_SUCCESS;
}

int mpi_unpublish_name(const char *service_name, Info *info, const char *port_name)
{
  (void)info;
  (void)port_name;
  return info_remove(services(), service_name) ? MPI_SUCCESS
                                               : FAIL(MPI_ERR_SERVICE, "'%s' is not published", service_name);
}

int mpi_lookup_name(const char *service_name, Info *info, char *port_name)
{
  (void)info;
  const char *port = info_get(services(), service_name);
  if (port) {
    snprintf(port_name, MPI_MAX_PORT_NAME, "%s", port);
    return MPI_SUCCESS;
  }
  poll_failed(settings.probe_delay); /* a client may ask until the server has published */
  return FAIL(MPI_ERR_NAME, "'%s' is not published", service_name);
}
