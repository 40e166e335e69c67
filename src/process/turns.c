#include "process/turns.h"

#include "base/pool.h"
#include "kernel/context.h"
#include "process/compute.h"
#include "process/facet.h"
#include "process/images.h"
#include "process/real.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Slices double while no thread calls. Where computation is not timed, only a long one is taken for a busy wait. */
#define SHORTEST_SLICE_SECONDS 5e-5
#define LONGEST_SLICE_SECONDS 1e-3
#define LONGEST_UNTIMED_SLICE_SECONDS 2e-2
enum { WAITING_STACK_BYTES = 64 << 10 };

typedef struct {
  Actor warden;          /* it gives the turns while the first thread is inside */
  Actor *resting;        /* between turns, until a visitor returns */
  ThreadActivity others; /* of the threads in user code, at the end of the latest turn */
  double slice;
  int visitors;
  bool first_is_inside, has_warden;
} Turns;

typedef struct Visitor {
  Actor helper;
  struct Visitor *next; /* among the arrivals */
  Turns *turns;
  Thread *thread;
  void *call_context, *helper_context;
  void *word;
  char waiting_stack[WAITING_STACK_BYTES];
} Visitor;

static _Atomic(Visitor *) arrivals; /* in this turn */
static timer_t bell;
static volatile sig_atomic_t bell_has_rung;
static volatile sig_atomic_t first_is_sheltered; /* threads run, but it is in the simulator */

/* It goes on ringing, since the first thread cannot be interrupted everywhere. Zero silences it. */
static void ring_in(double seconds)
{
  struct itimerspec setting = {.it_interval.tv_nsec = (long)(SHORTEST_SLICE_SECONDS * 1e9),
                               .it_value.tv_nsec = (long)(seconds * 1e9)};
  timer_settime(bell, 0, &setting, NULL);
}

/* ---- Turns ---- */

static void hear_bell(int signal, siginfo_t *information, void *context);
static void serve(Actor *helper);

static void install_bell(void)
{
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TURN_SIGNAL};
  event._sigev_un._tid = real_process_id();
  sigaction(TURN_SIGNAL,
            &(struct sigaction){.sa_sigaction = hear_bell, .sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER}, NULL);
  if (timer_create(CLOCK_MONOTONIC, &event, &bell) != 0)
    fatal("cannot make the timer that lets threads call MPI: %m");
}

static void need_bell(void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install_bell);
}

/* The warden may outlast its process, so the record stays. */
static void create_turns(void *state)
{
  need_bell();
  Turns *turns = *(Turns **)state = pool_take(sizeof *turns);
  *turns = (Turns){.slice = SHORTEST_SLICE_SECONDS};
}

static void destroy_turns(void *state) { (*(Turns **)state)->first_is_inside = false; }

static const Facet turns_facet = {sizeof(Turns *), create_turns, .destroy = destroy_turns};

static Turns *turns_in_place(void) { return *(Turns **)facet_state(&turns_facet); }

bool turns_have_visitors(void)
{
  Process *process = process_current();
  if (!process->threads_may_call)
    return false;
  globals_activate(&process->globals);
  return facet_find(&turns_facet) && turns_in_place()->visitors;
}

static void begin_turn(const Turns *turns, bool timing)
{
  first_is_sheltered = true;
  bell_has_rung = false;
  if (turns->visitors || turns->first_is_inside)
    ring_in(turns->slice);
  threads_release();
  compute_count_threads();
  if (timing)
    compute_start_stopwatch();
  first_is_sheltered = turns->first_is_inside;
}

static Turns *end_turn(void)
{
  first_is_sheltered = true;
  compute_park_threads();
  first_is_sheltered = false;
  Turns *turns = turns_in_place();
  ring_in(0);
  turns->others = threads_activity();
  return turns;
}

/* Calls begin once the work before them is charged. Returns whether that was timed. */
static bool admit_visitors(Turns *turns)
{
  Visitor *arrived = atomic_exchange(&arrivals, NULL);
  for (const Visitor *visitor = arrived; visitor; visitor = visitor->next)
    turns->visitors++;
  bool timing = compute_pause();
  for (Visitor *visitor = arrived; visitor; visitor = visitor->next) {
    visitor->turns = turns;
    turns->slice = SHORTEST_SLICE_SECONDS;
    process_start_helper(&visitor->helper, serve);
  }
  return timing;
}

/* Comes between two turns, of which the first has taken its whole slice. Time must pass for those inside, even if the
 * others have nothing to be charged for. */
static void rest(Turns *turns, ThreadActivity first)
{
  actor_yield();
  ThreadActivity activity = GREATER(turns->others, first);
  bool untimed = activity == THREAD_BUSY && !settings.simulate_computation;
  double longest = untimed ? LONGEST_UNTIMED_SLICE_SECONDS : LONGEST_SLICE_SECONDS, slice = turns->slice;
  turns->slice = LESSER(2 * slice, longest);
  Actor *self = actor_current;
  turns->resting = self;
  if (activity == THREAD_IDLE && turns->visitors && !turns->first_is_inside)
    actor_block();
  else if (slice >= longest && (untimed || activity == THREAD_STALLED))
    actor_doze(slice);
  turns->resting = turns->resting == self ? NULL : turns->resting;
}

static void dismiss_warden(Actor *warden) { CONTAINER_OF(warden, Turns, warden)->has_warden = false; }

static void give_turns(Actor *warden)
{
  Turns *turns = CONTAINER_OF(warden, Turns, warden);
  while (turns->first_is_inside && turns->others != THREAD_IDLE) {
    globals_activate(&process_current()->globals);
    begin_turn(turns, settings.simulate_computation);
    while (!bell_has_rung)
      syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
    compute_count_threads(); /* waiting is no work of the first thread's */
    admit_visitors(end_turn());
    if (turns->first_is_inside)
      rest(turns, THREAD_IDLE);
  }
  actor_exit(dismiss_warden);
}

static void call_warden(Turns *turns)
{
  if (turns->first_is_inside && turns->others != THREAD_IDLE && !turns->has_warden) {
    turns->has_warden = true;
    process_start_helper(&turns->warden, give_turns);
  }
}

/* ---- The first thread ---- */

bool turns_enter_first(void)
{
  Turns *turns = end_turn();
  bool timing = admit_visitors(turns);
  if (turns->visitors)
    actor_yield();
  turns->first_is_inside = true;
  call_warden(turns);
  globals_activate(&process_current()->globals);
  return timing;
}

void turns_leave_first(bool timing)
{
  Turns *turns = turns_in_place();
  turns->first_is_inside = false;
  begin_turn(turns, timing && process_current()->threads_may_call);
}

static void hear_bell(int signal, siginfo_t *information, void *context)
{
  (void)signal;
  (void)information;
  bell_has_rung = true;
  MachineState machine = machine_state(context);
  if (!threads_are_running || first_is_sheltered || images_are_loading() || !thread_can_pause_at(machine) ||
      !threads_can_park())
    return;
  first_is_sheltered = true;
  int error = errno;
  bool spins = thread_spins;
  thread_spins = false;
  float_word_set(FLOAT_DEFAULT | FLOAT_INEXACT);
  Turns *turns = end_turn();
  ThreadActivity first = thread_activity_at(machine);
  bool timing = admit_visitors(turns);
  rest(turns, first);
  globals_activate(&process_current()->globals);
  begin_turn(turns, timing);
  thread_spins = spins;
  errno = error;
}

/* ---- Visitors ---- */

static void serve(Actor *helper)
{
  Visitor *visitor = CONTAINER_OF(helper, Visitor, helper);
  Turns *turns = visitor->turns;
  globals_activate(&process_current()->globals);
  visitor->call_context = jump_fcontext(visitor->call_context, visitor).context;
  thread_recall(visitor->thread);
  turns->visitors--;
  turns->others = THREAD_BUSY;
  turns->slice = SHORTEST_SLICE_SECONDS;
  if (turns->resting)
    actor_wake(turns->resting);
  call_warden(turns);
  actor_exit(NULL);
}

static void wait_aside(Jump from)
{
  Visitor *visitor = from.data;
  visitor->call_context = from.context;
  ring_in(1e-9);
  visitor->next = arrivals;
  while (!atomic_compare_exchange_weak(&arrivals, &visitor->next, visitor)) {
  }
  thread_stand_aside();
  jump_fcontext(visitor->call_context, NULL);
}

void turns_enter_visitor(void)
{
  Thread *thread = thread_prepare_to_stand_aside();
  need_bell();
  Visitor *visitor = xmalloc(sizeof *visitor);
  visitor->thread = thread;
  visitor->word = NULL;
  void *aside = make_fcontext(visitor->waiting_stack + WAITING_STACK_BYTES, WAITING_STACK_BYTES, wait_aside);
  visitor->helper_context = jump_fcontext(aside, visitor).context;
}

void turns_leave_visitor(void)
{
  compute_catch_up();
  Visitor *visitor = CONTAINER_OF(actor_current, Visitor, helper);
  jump_fcontext(visitor->helper_context, NULL);
  free(visitor);
}

void **turns_visitor_word(void)
{
  return actor_current->run == serve ? &CONTAINER_OF(actor_current, Visitor, helper)->word : NULL;
}
