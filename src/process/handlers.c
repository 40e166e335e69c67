#include "process/handlers.h"

#include "base/vector.h"
#include "process/facet.h"

#include <pthread.h>
#include <string.h>

typedef VECTOR(Handler) Handlers;

static void destroy(void *state)
{
  for (size_t i = 0; i < OCCASION_COUNT; i++)
    VECTOR_FREE(((Handlers *)state)[i]);
}

static const Facet facet = {OCCASION_COUNT * sizeof(Handlers), .destroy = destroy};

void handlers_add(Occasion occasion, Handler handler)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  Handlers *handlers = (Handlers *)facet_state(&facet) + occasion;
  pthread_mutex_lock(&lock);
  VECTOR_PUSH(*handlers, handler);
  pthread_mutex_unlock(&lock);
}

void handlers_run(Occasion occasion, const void *image, int status)
{
  Handlers *handlers = facet_find(&facet);
  if (!handlers)
    return;
  handlers += occasion;
  for (size_t i = handlers->count; i-- > 0;) {
    Handler handler = handlers->items[i];
    if (image && handler.image != image)
      continue;
    memmove(&handlers->items[i], &handlers->items[i + 1], (--handlers->count - i) * sizeof handler);
    if (handler.run)
      handler.run(handler.argument);
    else
      handler.run_with_status(status, handler.argument);
    i = handlers->count; /* it may have registered more */
  }
}
