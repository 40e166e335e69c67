/* The fluid network model: a transfer waits out its route's latency, then shares the route's links with the others.
 * docs/model.md gives the formulas. */
#pragma once

#include "platform/platform.h"

/* Fills in the settings that network/model presets, and prepares the links of `platform`. */
void network_open(const Platform *platform);

/* Starts a flow of `bytes` now. `arrived` is called from the event loop, so it must not block. */
void network_transfer(HostId from, HostId to, double bytes, void (*arrived)(void *argument), void *argument);
