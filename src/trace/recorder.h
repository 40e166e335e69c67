#pragma once

enum { TRACE_FORMAT_TIMED, TRACE_FORMAT_INDEPENDENT }; /* the options of tracing/smpi/format */
