/* Tunes malloc for a heap that thousands of processes share. */
#pragma once

void heap_prepare_for_many_processes(void);
