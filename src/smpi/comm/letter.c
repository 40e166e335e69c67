#include "smpi/comm/letter.h"

#include "smpi/p2p/transfer.h"

void letter_send(int to, int64_t subject, const void *data, size_t bytes)
{
  Transfer send;
  transfer_init(&send, &transfer_class, NULL, buffer_of_bytes(data, (int64_t)bytes));
  transfer_send(&send, rank_with_id(to), (Envelope){LETTER_CONTEXT, process_current()->id, subject}, SEND_STANDARD);
  transfer_wait(&send);
}

int letter_receive(int from, int64_t subject, void *data, size_t bytes)
{
  Transfer receive;
  transfer_init(&receive, &transfer_class, NULL, buffer_of_bytes(data, (int64_t)bytes));
  transfer_receive(&receive, (Envelope){LETTER_CONTEXT, from, subject});
  transfer_wait(&receive);
  return receive.request.status.MPI_SOURCE;
}
