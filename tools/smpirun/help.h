/* Listings that come from the product's tables. Each ends the process. */
#pragma once

_Noreturn void help_algorithms(void);
_Noreturn void help_settings(void);
_Noreturn void help_version(void);
