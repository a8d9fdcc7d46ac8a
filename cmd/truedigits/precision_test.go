package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"math/big"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"gonum.org/v1/gonum/mat"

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

func TestExactInputRoundsNoImaginaryPartOfATarget(t *testing.T) {
	// A long double of the x87 has 64 bits of significand, an exponent, and padding. y is (1 + 2⁻⁶³)i.
	const header = "\x93NUMPY\x01\x00\x3a\x00{'descr': '<c32', 'fortran_order': False, 'shape': (1,)} \n"
	y := header + strings.Repeat("\x00", 16) + "\x01\x00\x00\x00\x00\x00\x00\x80\xff\x3f\x00\x00\x00\x00\x00\x00"
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	x, _ := archive.Create("X.npy")
	xErr := npy.Write(x, mat.NewDense(1, 1, []float64{2}))
	target, _ := archive.Create("y.npy")
	_, yErr := io.WriteString(target, y)
	if err := errors.Join(xErr, yErr, archive.Close()); err != nil {
		t.Fatal(err)
	}
	inFolderWith(t, map[string]string{"fit.npz": file.String()})
	wantRefusal(t, "lstsq fit.npz --var X --target y --exact-input", "no imaginary parts beyond")
}
