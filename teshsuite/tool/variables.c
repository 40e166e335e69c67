/* MPI_T, on four ranks. */
#include "cases.h"

#include <unistd.h>

enum { ROOM = 4096 };

static MPI_T_cvar_handle control(const char *name)
{
  int index, count;
  MPI_T_cvar_handle handle;
  EXPECT(MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS);
  EXPECT(MPI_T_cvar_handle_alloc(index, NULL, &handle, &count) == MPI_SUCCESS);
  return handle;
}

static MPI_T_pvar_handle performance(MPI_T_pvar_session session, const char *name, int class)
{
  int index, count;
  MPI_T_pvar_handle handle;
  EXPECT(MPI_T_pvar_get_index(name, class, &index) == MPI_SUCCESS);
  EXPECT(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count) == MPI_SUCCESS && count == 1);
  return handle;
}

static unsigned long long reading(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
  unsigned long long value;
  EXPECT(MPI_T_pvar_read(session, handle, &value) == MPI_SUCCESS);
  return value;
}

static void opening(void)
{
  int count;
  EXPECT(MPI_T_cvar_get_num(&count) == MPI_T_ERR_NOT_INITIALIZED);
  MPI_T_init_thread(MPI_THREAD_SINGLE, &count);
  MPI_T_init_thread(MPI_THREAD_SINGLE, &count);
  MPI_T_finalize();
  EXPECT(MPI_T_cvar_get_num(&count) == MPI_SUCCESS && count > 0);
}

static void names_lead_back_to_indices(void)
{
  int count, length, found, class, elements;
  char name[ROOM], value[2 * ROOM];
  MPI_Datatype type;
  MPI_T_cvar_get_num(&count);
  for (int i = 0; i < count; i++) {
    MPI_T_cvar_handle handle;
    MPI_T_cvar_get_info(i, name, (length = ROOM, &length), NULL, &type, NULL, NULL, NULL, NULL, NULL);
    EXPECT(length == (int)strlen(name) + 1 && MPI_T_cvar_get_index(name, &found) == MPI_SUCCESS && found == i);
    EXPECT(type == MPI_INT || type == MPI_UNSIGNED || type == MPI_UNSIGNED_LONG_LONG || type == MPI_DOUBLE ||
           type == MPI_CHAR);
    MPI_Type_size(type, &length);
    MPI_T_cvar_handle_alloc(i, NULL, &handle, &elements);
    value[elements * length] = 'x';
    EXPECT(MPI_T_cvar_read(handle, value) == MPI_SUCCESS && value[elements * length] == 'x');
  }
  EXPECT(MPI_T_cvar_get_info(count, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL) == MPI_T_ERR_INVALID_INDEX);
  MPI_T_pvar_get_num(&count);
  for (int i = 0; i < count; i++) {
    MPI_T_pvar_get_info(i, name, (length = ROOM, &length), NULL, &class, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                        NULL);
    EXPECT(MPI_T_pvar_get_index(name, class, &found) == MPI_SUCCESS && found == i);
    EXPECT(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_STATE, &found) == MPI_T_ERR_INVALID_NAME);
  }
}

static void every_type_of_setting(void)
{
  int whole;
  unsigned natural;
  unsigned long long size;
  double real;
  char text[ROOM];
  EXPECT(MPI_T_cvar_read(control("network/crosstraffic"), &whole) == MPI_SUCCESS && whole == 1);
  EXPECT(MPI_T_cvar_read(control("smpi/exact-polls"), &whole) == MPI_SUCCESS && whole == -1);
  EXPECT(MPI_T_cvar_read(control("contexts/stack-size"), &natural) == MPI_SUCCESS && natural == 512);
  EXPECT(MPI_T_cvar_read(control("smpi/send-is-detached-thresh"), &size) == MPI_SUCCESS && size == 65536);
  EXPECT(MPI_T_cvar_read(control("network/weight-S"), &real) == MPI_SUCCESS && real == 20537);
  EXPECT(MPI_T_cvar_read(control("network/latency-factor"), text) == MPI_SUCCESS && strcmp(text, "13.01") == 0);
  EXPECT(MPI_T_cvar_write(control("network/weight-S"), &real) == MPI_T_ERR_CVAR_SET_NEVER);
}

static void note_written(MPI_T_event_instance instance, MPI_T_event_registration registration, MPI_T_cb_safety safety,
                         void *written)
{
  (void)registration;
  (void)safety;
  MPI_T_event_read(instance, 0, written);
}

static void choosing_an_algorithm(void)
{
  int index, event, choice = -1, length, data[4];
  char name[ROOM] = "";
  MPI_T_enum algorithms;
  MPI_T_cvar_get_index("smpi/gather", &index);
  MPI_T_cvar_get_info(index, NULL, NULL, NULL, NULL, &algorithms, NULL, NULL, NULL, NULL);
  for (int item = 0; strcmp(name, "ompi_linear_sync") != 0; item++)
    EXPECT(MPI_T_enum_get_item(algorithms, item, &choice, name, (length = ROOM, &length)) == MPI_SUCCESS);

  MPI_Count written = -1;
  MPI_T_event_registration registration;
  MPI_T_event_get_index("control_variable_written", &event);
  MPI_T_event_handle_alloc(event, NULL, MPI_INFO_NULL, &registration);
  MPI_T_event_register_callback(registration, MPI_T_CB_REQUIRE_THREAD_SAFE, MPI_INFO_NULL, &written, note_written);
  EXPECT(MPI_T_cvar_write(control("smpi/gather"), &choice) == MPI_SUCCESS && written == index);
  MPI_T_event_handle_free(registration, NULL, NULL);

  /* Only this algorithm has the root send anything: a go-ahead for each rank. */
  MPI_T_pvar_session session;
  MPI_T_pvar_session_create(&session);
  MPI_T_pvar_handle sent = performance(session, "messages_sent", MPI_T_PVAR_CLASS_COUNTER);
  MPI_T_pvar_start(session, sent);
  MPI_Gather(&choice, 1, MPI_INT, data, 1, MPI_INT, 0, MPI_COMM_WORLD);
  EXPECT(reading(session, sent) == (world_rank() == 0 ? 3 : 2));
  MPI_T_pvar_session_free(&session);
}

static void counting(void)
{
  MPI_T_pvar_session session, other;
  MPI_T_pvar_session_create(&session);
  MPI_T_pvar_session_create(&other);
  usleep(1000); /* until the barrier's messages are gone */
  MPI_T_pvar_handle bytes = performance(session, "bytes_received", MPI_T_PVAR_CLASS_AGGREGATE);
  MPI_T_pvar_handle idle = performance(other, "bytes_received", MPI_T_PVAR_CLASS_AGGREGATE);
  MPI_T_pvar_handle waited = performance(session, "time_waited", MPI_T_PVAR_CLASS_TIMER);
  MPI_T_pvar_handle length = performance(session, "unexpected_queue_length", MPI_T_PVAR_CLASS_LEVEL);
  MPI_T_pvar_handle peak = performance(session, "unexpected_queue_peak", MPI_T_PVAR_CLASS_HIGHWATERMARK);
  EXPECT(MPI_T_pvar_start(session, length) == MPI_T_ERR_PVAR_NO_STARTSTOP);
  EXPECT(MPI_T_pvar_start(session, idle) == MPI_T_ERR_INVALID_HANDLE);
  MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES);
  char data[100] = "";
  for (int i = 0; i < 5; i++)
    MPI_Send(data, 100, MPI_CHAR, world_rank(), 0, MPI_COMM_WORLD);
  EXPECT(reading(session, length) == 5);
  double start = MPI_Wtime(), seconds;
  for (int i = 0; i < 5; i++) {
    if (i == 3)
      MPI_T_pvar_stop(session, bytes);
    MPI_Recv(data, 100, MPI_CHAR, world_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_T_pvar_read(session, waited, &seconds);
  EXPECT(seconds > 0 && __builtin_fabs(seconds - (MPI_Wtime() - start)) < 1e-12);
  EXPECT(reading(session, bytes) == 300 && reading(other, idle) == 0);
  EXPECT(reading(session, length) == 0 && reading(session, peak) == 5);
  MPI_T_pvar_reset(session, MPI_T_PVAR_ALL_HANDLES);
  EXPECT(reading(session, bytes) == 0 && reading(session, peak) == 0);
  MPI_T_pvar_session_free(&session);
  MPI_T_pvar_session_free(&other);
  usleep(1000);
}

static void categories_hold_every_variable(void)
{
  int categories, controls, performances;
  MPI_T_category_get_num(&categories);
  MPI_T_cvar_get_num(&controls);
  MPI_T_pvar_get_num(&performances);
  for (int i = 0; i < categories; i++) {
    int own_controls, own_performances;
    MPI_T_category_get_info(i, NULL, NULL, NULL, NULL, &own_controls, &own_performances, NULL);
    controls -= own_controls;
    performances -= own_performances;
  }
  EXPECT(controls == 0 && performances == 0);
}

RUN_CASES(CASE(opening), CASE(names_lead_back_to_indices), CASE(every_type_of_setting), CASE(choosing_an_algorithm),
          CASE(counting), CASE(categories_hold_every_variable))
