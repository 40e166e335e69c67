/* The profile as one HTML page, with charts in SVG. It has no scripts and loads nothing. */
#pragma once

#include "trace/findings.h"
#include "trace/output.h"

void page_write(Output *page, const Findings *findings);
