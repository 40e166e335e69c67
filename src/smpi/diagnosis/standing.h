/* Says where ranks stand. Those in the same call at the same line share one line, so any run fits a screen. */
#pragma once

#include "smpi/core/rank.h"

typedef VECTOR(int) RankList;

/* "rank 3" or "ranks 0-6 by 2, 9", for ids in rising order; a long list is cut short. The caller frees it. */
char *rank_list_text(const RankList *ranks);

void standing_report_rank(const Rank *rank);
void standing_report_all(void);
