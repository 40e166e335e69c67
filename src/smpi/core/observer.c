#include "smpi/core/observer.h"

#include "base/vector.h"

bool observed;

#define DEFINE_HOOK(hook, Subject)                      \
  typedef void hook##_listener(const Subject *subject); \
  static VECTOR(hook##_listener *) hook##_listeners;    \
  void observers_##hook(const Subject *subject)         \
  {                                                     \
    for (size_t i = 0; i < hook##_listeners.count; i++) \
      hook##_listeners.items[i](subject);               \
  }
FOR_EACH_HOOK(DEFINE_HOOK)

void observer_add_dormant(Observer observer)
{
#define SUBSCRIBE(hook, Subject) \
  if (observer.hook)             \
    VECTOR_PUSH(hook##_listeners, observer.hook);
  FOR_EACH_HOOK(SUBSCRIBE)
}

void observer_add(Observer observer)
{
  observer_add_dormant(observer);
  observed = true;
}
