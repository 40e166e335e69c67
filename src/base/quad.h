/* Real and complex numbers of quadruple precision. */
#pragma once

#include <float.h>

#if LDBL_MANT_DIG == 113
typedef long double Quad;
typedef long double _Complex QuadComplex;
#else
__extension__ typedef __float128 Quad;
__extension__ typedef _Complex float __attribute__((mode(TC))) QuadComplex;
#endif
