#include "trace/flows.h"

#include "base/vector.h"

static VECTOR(FlowObserver *) observers;

static void relay(const FlowReport *flow, bool ended)
{
  VECTOR_FOR_EACH (observer, observers)
    (*observer)(flow, ended);
}

void flows_observe(FlowObserver *observer)
{
  VECTOR_PUSH(observers, observer);
  network_observe(observers.count > 1 ? relay : observer);
}
