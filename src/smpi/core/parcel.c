#include "smpi/core/parcel.h"

#include "base/pool.h"
#include "kernel/network.h"

enum { HEADER_BYTES = 16 };

static const Parcel *arriving;

static void arrive_observed(void *argument)
{
  Parcel *parcel = argument;
  observers_parcel_arrived(parcel);
  arriving = parcel;
  parcel->arrived(parcel->argument);
  arriving = NULL;
  observers_parcel_spent(parcel);
  pool_give(parcel, sizeof *parcel);
}

void parcel_send(Rank *sender, Rank *receiver, int64_t bytes, void (*arrived)(void *argument), void *argument)
{
  sender->counters.messages_sent++;
  sender->counters.bytes_sent += (uint64_t)bytes;
  receiver->counters.messages_received++;
  receiver->counters.bytes_received += (uint64_t)bytes;
  messages_sent++;
  if (UNLIKELY(observed)) {
    Parcel *parcel = pool_take(sizeof *parcel);
    *parcel = (Parcel){sender, receiver, bytes, messages_sent, arriving, .arrived = arrived, .argument = argument};
    observers_parcel_sent(parcel);
    arrived = arrive_observed;
    argument = parcel;
  }
  network_transfer(sender->process.host, receiver->process.host, (double)(bytes + HEADER_BYTES), arrived, argument);
}
