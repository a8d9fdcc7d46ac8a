#include "textflag.h"

// addTerm, for the four entries of the row at the offset. It takes xHigh from Y14.
#define TERM(offset, high, low, xLow) \
	VMOVUPD     offset(SI)(AX*8), Y8; \
	VMOVAPD     high, Y9; \
	VFMADD231PD Y14, Y8, high; \
	VSUBPD      high, Y9, Y9; \
	VFMADD231PD Y14, Y8, Y9; \
	VFMADD231PD xLow, Y8, Y9; \
	VADDPD      Y9, low, low

// func addMultipleInLanes(n int, high, low, row *float64, xHigh, xLow float64)
TEXT ·addMultipleInLanes(SB), NOSPLIT, $0-48
	MOVQ         n+0(FP), CX
	MOVQ         high+8(FP), DI
	MOVQ         low+16(FP), DX
	MOVQ         row+24(FP), SI
	VBROADCASTSD xHigh+32(FP), Y14
	VBROADCASTSD xLow+40(FP), Y13
	XORQ         AX, AX

four:
	PREFETCHT0 2048(SI)(AX*8)
	VMOVUPD    (DI)(AX*8), Y0
	VMOVUPD    (DX)(AX*8), Y1
	TERM(0, Y0, Y1, Y13)
	VMOVUPD    Y0, (DI)(AX*8)
	VMOVUPD    Y1, (DX)(AX*8)
	ADDQ       $4, AX
	CMPQ       AX, CX
	JLT        four
	VZEROUPPER
	RET

#define START(high, low) \
	VMOVAPD Y10, high; \
	VXORPD  low, low, low

#define DOT(offset, high, low) \
	VMOVUPD offset(BX)(AX*8), Y14; \
	TERM(offset, high, low, offset(R8)(AX*8))

#define STORE(offset, high, low) \
	VMOVUPD high, offset(DI); \
	VMOVUPD low, offset(DX)

// func dotInLanes(n int, highs, lows *[16]float64, row, xHigh, xLow *float64, offset float64)
TEXT ·dotInLanes(SB), NOSPLIT, $0-56
	MOVQ         n+0(FP), CX
	MOVQ         highs+8(FP), DI
	MOVQ         lows+16(FP), DX
	MOVQ         row+24(FP), SI
	MOVQ         xHigh+32(FP), BX
	MOVQ         xLow+40(FP), R8
	VBROADCASTSD offset+48(FP), Y10
	XORQ         AX, AX
	START(Y0, Y1)
	START(Y2, Y3)
	START(Y4, Y5)
	START(Y6, Y7)

sixteen:
	PREFETCHT0 2048(SI)(AX*8)
	PREFETCHT0 2112(SI)(AX*8)
	DOT(0, Y0, Y1)
	DOT(32, Y2, Y3)
	DOT(64, Y4, Y5)
	DOT(96, Y6, Y7)
	ADDQ       $16, AX
	CMPQ       AX, CX
	JLT        sixteen
	STORE(0, Y0, Y1)
	STORE(32, Y2, Y3)
	STORE(64, Y4, Y5)
	STORE(96, Y6, Y7)
	VZEROUPPER
	RET
