/* Disks. Reads share a disk's read bandwidth equally, writes its write bandwidth, and both together the greater. */
#pragma once

#include "platform/platform.h"

void disks_open(const Platform *platform);

/* Blocks the current actor until the host's disk has moved the bytes. Where it has none, no time passes. */
void disk_access(HostId host, double bytes, bool writing);
