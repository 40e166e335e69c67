/* What every generated entry point needs. */
#pragma once

#include "smpi/comm/comm.h"
#include "smpi/core/call.h"
#include "smpi/core/counts.h"
#include "smpi/environment/errhandler.h"
#include "smpi/environment/info.h"
#include "smpi/op/op.h"
