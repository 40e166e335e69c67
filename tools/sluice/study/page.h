/* HTML pages that stand alone: no scripts, and nothing fetched. */
#pragma once

#include "common/files.h"

#include <stdbool.h>

OutputFile page_open(const char *path, const char *title);
/* Ends it with the command that made it. */
void page_close(OutputFile *page, const char *command_line);

void page_write_text(FILE *page, const char *text);
/* <tag>text</tag> */
void page_write_element(FILE *page, const char *tag, const char *text);

/* The colour of the nth series; grey from the ninth on. */
const char *page_colour(size_t index);
enum { PAGE_COLOURS = 8 };

typedef struct {
  const char *name;
  const double *x, *y; /* those that are not both positive are left out */
  size_t count;
  size_t colour;
  bool line, dots, dashed;
} Curve;

typedef enum { AXIS_BYTES, AXIS_RANKS, AXIS_SECONDS } Axis;

/* A log-log plot with seconds upward, as an SVG element. The legend lists the curves that have a colour and a name. */
void page_write_plot(FILE *page, const Curve *curves, size_t count, Axis axis, const char *x_label,
                     const char *y_label);
