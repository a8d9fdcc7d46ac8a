package main

import (
	"math/big"
	"testing"

	"github.com/truedigits/truedigits/cmd/truedigits/internal/matfile"
	"github.com/truedigits/truedigits/verify"
)

func TestRoundedImaginaryPartsAreNotJudgedAsLongDoubles(t *testing.T) {
	reader := resultReader{audit: &audit{}}
	reader.arrays = map[string]matfile.Array{"x": {DType: matfile.LongDouble, ExactImag: []*big.Rat{big.NewRat(1, 3)}}}
	if got := reader.settlePrecision(); got != verify.Float64 || len(reader.warnings) != 1 {
		t.Errorf("got %s, with the warnings %q", got, reader.warnings)
	}
}
