/* Info objects, attributes, names, error codes and handlers. */
#include "cases.h"

static int class_of(int code)
{
  int class;
  MPI_Error_class(code, &class);
  return class;
}

static void info_keeps_order(void)
{
  MPI_Info info, copy;
  char text[MPI_MAX_INFO_KEY + 1];
  int flag, count, room = 3;
  MPI_Info_create(&info);
  MPI_Info_set(info, "a", "first");
  MPI_Info_set(info, "b", "second");
  MPI_Info_set(info, "c", "third");
  MPI_Info_set(info, "b", "replaced");
  MPI_Info_delete(info, "a");
  MPI_Info_dup(info, &copy);
  MPI_Info_free(&info);
  MPI_Info_get_nkeys(copy, &count);
  MPI_Info_get_nthkey(copy, 0, text);
  EXPECT(info == MPI_INFO_NULL && count == 2 && strcmp(text, "b") == 0);
  MPI_Info_get_string(copy, "b", &room, text, &flag);
  EXPECT(flag && room == 9 && strcmp(text, "re") == 0);
  MPI_Info_get(copy, "a", 10, text, &flag);
  EXPECT(!flag);
  MPI_Info_free(&copy);
  MPI_Info_get(MPI_INFO_ENV, "maxprocs", 10, text, &flag);
  EXPECT(flag && strcmp(text, "3") == 0);
}

static char deleted[8];

static int note_deletion(int handle, int keyval, void *value, void *extra_state)
{
  (void)handle, (void)keyval, (void)extra_state;
  deleted[strlen(deleted)] = *(char *)value;
  return MPI_SUCCESS;
}

static void attributes_are_copied_and_deleted(void)
{
  MPI_Comm first, second;
  int copied, dropped, flag;
  char *value;
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, note_deletion, &copied, NULL);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_deletion, &dropped, NULL);
  MPI_Comm_dup(MPI_COMM_WORLD, &first);
  MPI_Comm_set_attr(first, copied, "a");
  MPI_Comm_set_attr(first, copied, "b");
  MPI_Comm_set_attr(first, dropped, "c");
  MPI_Comm_dup(first, &second);
  MPI_Comm_get_attr(second, dropped, (void *)&value, &flag);
  EXPECT(!flag);
  MPI_Comm_get_attr(second, copied, (void *)&value, &flag);
  EXPECT(flag && *value == 'b');
  MPI_Comm_free_keyval(&copied);
  MPI_Comm_free_keyval(&dropped);
  MPI_Comm_free(&first);
  MPI_Comm_free(&second);
  EXPECT(strcmp(deleted, "acbb") == 0);
}

static void predefined_types_are_private_to_each_rank(void)
{
  char mine[MPI_MAX_OBJECT_NAME], name[MPI_MAX_OBJECT_NAME];
  int keyval, flag, length;
  void *value;
  MPI_Type_get_name(MPI_INT, name, &length);
  EXPECT(strcmp(name, "MPI_INT") == 0 && length == 7);
  MPI_Type_get_name(MPI_C_COMPLEX, name, &length);
  EXPECT(strcmp(name, "MPI_C_COMPLEX") == 0);
  snprintf(mine, sizeof mine, "int of %d", world_rank());
  MPI_Type_set_name(MPI_INT, mine);
  MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &keyval, NULL);
  if (world_rank() == 0)
    MPI_Type_set_attr(MPI_INT, keyval, mine);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Type_get_name(MPI_INT, name, &length);
  MPI_Type_get_attr(MPI_INT, keyval, (void *)&value, &flag);
  EXPECT(strcmp(name, mine) == 0 && flag == (world_rank() == 0));
}

static void a_name_lasts_as_long_as_its_type(void)
{
  MPI_Datatype inner, outer, again;
  char name[MPI_MAX_OBJECT_NAME];
  int length;
  MPI_Type_contiguous(2, MPI_INT, &inner);
  MPI_Type_set_name(inner, "pair");
  MPI_Type_dup(inner, &outer);
  MPI_Type_get_contents(outer, 0, 0, 1, NULL, NULL, &again);
  MPI_Type_free(&again);
  MPI_Type_get_name(inner, name, &length);
  EXPECT(strcmp(name, "pair") == 0);
  MPI_Type_free(&outer);
  again = inner;
  MPI_Type_free(&inner);
  MPI_Type_contiguous(3, MPI_INT, &inner);
  MPI_Type_get_name(inner, name, &length);
  EXPECT(inner == again && length == 0);
  MPI_Type_free(&inner);
}

static void predefined_attributes(void)
{
  int *value, flag;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, (void *)&value, &flag);
  EXPECT(flag && *value >= 32767);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, (void *)&value, &flag);
  EXPECT(!flag);
}

static int handled;

static void handle_error(MPI_Comm *comm, int *error, ...) // NOLINT(readability-non-const-parameter)
{
  EXPECT(*comm == MPI_COMM_SELF);
  handled = *error;
}

static void added_errors_reach_handlers(void)
{
  MPI_Errhandler handler;
  char text[MPI_MAX_ERROR_STRING];
  int class, code, length, *last, flag;
  MPI_Add_error_class(&class);
  MPI_Add_error_code(class, &code);
  MPI_Add_error_string(code, "my own");
  MPI_Error_string(code, text, &length);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, (void *)&last, &flag);
  EXPECT(class_of(code) == class && strcmp(text, "my own") == 0 && *last >= class);
  MPI_Comm_create_errhandler(handle_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  MPI_Errhandler_free(&handler);
  EXPECT(MPI_Comm_call_errhandler(MPI_COMM_SELF, code) == MPI_SUCCESS && handled == code);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}

static void unset_handlers_follow_the_world(void)
{
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  EXPECT(class_of(MPI_Comm_split(comm, 0, 0, NULL)) == MPI_ERR_ARG);
  MPI_Comm_free(&comm);
}

static void errors_have_their_classes(void)
{
  MPI_Comm world = MPI_COMM_WORLD, comm, freed;
  char text[MPI_MAX_ERROR_STRING];
  int numbers[3] = {0}, length;
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  EXPECT(class_of(MPI_Cart_create(world, 1, (int[]){4}, numbers, 0, &comm)) == MPI_ERR_ARG && comm == MPI_COMM_NULL);
  EXPECT(class_of(MPI_Comm_set_attr(world, MPI_TAG_UB, NULL)) == MPI_ERR_KEYVAL);
  EXPECT(class_of(MPI_Info_set(MPI_INFO_NULL, "a", "b")) == MPI_ERR_INFO);
  EXPECT(class_of(MPI_Info_delete(MPI_INFO_ENV, "absent")) == MPI_ERR_INFO_NOKEY);
  EXPECT(class_of(MPI_Comm_remote_size(world, numbers)) == MPI_ERR_COMM);
  EXPECT(class_of(MPI_Cartdim_get(world, numbers)) == MPI_ERR_TOPOLOGY);
  EXPECT(class_of(MPI_Dims_create(7, 2, (int[]){2, 0})) == MPI_ERR_DIMS);
  EXPECT(class_of(MPI_Allgather(numbers + world_rank(), 1, MPI_INT, numbers, 1, MPI_INT, world)) == MPI_ERR_BUFFER);
  EXPECT(class_of(MPI_Exscan(numbers, numbers, 1, MPI_INT, MPI_SUM, world)) == MPI_ERR_BUFFER);
  EXPECT(class_of(MPI_Comm_join(-1, &comm)) == MPI_ERR_ARG);
  MPI_Comm_dup(world, &comm);
  freed = comm;
  MPI_Comm_free(&comm);
  MPI_Comm_dup(world, &comm);
  MPI_Error_string(MPI_Barrier(freed), text, &length);
  EXPECT(strstr(text, "MPI_ERR_COMM") && strstr(text, "MPI_Barrier") && strstr(text, "freed"));
  MPI_Comm_free(&comm);
  MPI_Comm_set_errhandler(world, MPI_ERRORS_ARE_FATAL);
}

static void assertions_are_remembered(void)
{
  MPI_Info info;
  MPI_Comm comm;
  char text[8];
  int flag;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_assert_no_any_source", "true");
  MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm);
  MPI_Info_free(&info);
  MPI_Comm_get_info(comm, &info);
  MPI_Info_get(info, "mpi_assert_no_any_source", 7, text, &flag);
  EXPECT(flag && strcmp(text, "true") == 0);
  MPI_Info_free(&info);
  MPI_Comm_free(&comm);
}

static void logical_xor_takes_reals(void)
{
  double in[] = {0.5, 0.5}, inout[] = {0, 2};
  MPI_Reduce_local(in, inout, 2, MPI_DOUBLE, MPI_LXOR);
  EXPECT(inout[0] == 1 && inout[1] == 0);
}

RUN_CASES(CASE(info_keeps_order), CASE(attributes_are_copied_and_deleted),
          CASE(predefined_types_are_private_to_each_rank), CASE(a_name_lasts_as_long_as_its_type),
          CASE(predefined_attributes), CASE(added_errors_reach_handlers), CASE(unset_handlers_follow_the_world),
          CASE(errors_have_their_classes), CASE(assertions_are_remembered), CASE(logical_xor_takes_reals))
