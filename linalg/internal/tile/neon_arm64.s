#include "textflag.h"

// V0 to V23 hold the tile, four registers to a row.

#define CLEAR(c0, c1, c2, c3) \
	VEOR c0.B16, c0.B16, c0.B16; \
	VEOR c1.B16, c1.B16, c1.B16; \
	VEOR c2.B16, c2.B16, c2.B16; \
	VEOR c3.B16, c3.B16, c3.B16

// Adds the next entry of a times b, which is in V24 to V27, to one row.
#define ACCUMULATE(factor, c0, c1, c2, c3) \
	VLD1R.P 8(R1), [factor.D2]; \
	VFMLA   V24.D2, factor.D2, c0.D2; \
	VFMLA   V25.D2, factor.D2, c1.D2; \
	VFMLA   V26.D2, factor.D2, c2.D2; \
	VFMLA   V27.D2, factor.D2, c3.D2

// Sets x to x − p·round(x/p), with p in V24 and 1/p in V25. Adding 3·2⁵¹ (V30)
// and taking it off again (times the 1 in V31) rounds to an integer.
#define REDUCE(x) \
	VMOV  V30.B16, V26.B16; \
	VFMLA V25.D2, x.D2, V26.D2; \
	VFMLS V31.D2, V30.D2, V26.D2; \
	VFMLS V24.D2, V26.D2, x.D2

#define STORE(c0, c1, c2, c3) \
	VLD1R.P 8(R5), [V24.D2]; \
	VLD1R.P 8(R5), [V25.D2]; \
	REDUCE(c0); \
	REDUCE(c1); \
	REDUCE(c2); \
	REDUCE(c3); \
	VST1    [c0.D2, c1.D2, c2.D2, c3.D2], (R3); \
	ADD     R4<<3, R3, R3

// func productNEON(terms int, a, b, c *float64, stride int, moduli *Moduli, ahead *float64)
TEXT ·productNEON(SB), NOSPLIT, $0-56
	MOVD terms+0(FP), R0
	MOVD a+8(FP), R1
	MOVD b+16(FP), R2
	MOVD c+24(FP), R3
	MOVD stride+32(FP), R4
	MOVD moduli+40(FP), R5
	MOVD ahead+48(FP), R7
	CLEAR(V0, V1, V2, V3)
	CLEAR(V4, V5, V6, V7)
	CLEAR(V8, V9, V10, V11)
	CLEAR(V12, V13, V14, V15)
	CLEAR(V16, V17, V18, V19)
	CLEAR(V20, V21, V22, V23)

term:
	PRFM   (R7), PLDL2KEEP
	ADD    $16, R7
	VLD1.P 64(R2), [V24.D2, V25.D2, V26.D2, V27.D2]
	ACCUMULATE(V28, V0, V1, V2, V3)
	ACCUMULATE(V29, V4, V5, V6, V7)
	ACCUMULATE(V30, V8, V9, V10, V11)
	ACCUMULATE(V31, V12, V13, V14, V15)
	ACCUMULATE(V28, V16, V17, V18, V19)
	ACCUMULATE(V29, V20, V21, V22, V23)
	SUBS   $1, R0, R0
	BNE    term

	MOVD $0x4338000000000000, R6
	VDUP R6, V30.D2
	MOVD $0x3ff0000000000000, R6
	VDUP R6, V31.D2
	STORE(V0, V1, V2, V3)
	STORE(V4, V5, V6, V7)
	STORE(V8, V9, V10, V11)
	STORE(V12, V13, V14, V15)
	STORE(V16, V17, V18, V19)
	STORE(V20, V21, V22, V23)
	RET
