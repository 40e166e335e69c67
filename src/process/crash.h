/* Says which process a fatal signal came from. */
#pragma once

void crashes_report(void);
