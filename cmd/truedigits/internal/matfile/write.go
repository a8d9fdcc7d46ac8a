package matfile

import (
	"archive/zip"
	"bufio"
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"gonum.org/v1/gonum/mat"
)

// WriteCSV writes a with the fewest digits that read back as the same float64 values,
// under a header unless names is nil.
func WriteCSV(w io.Writer, a mat.Matrix, names []string) error {
	out := csv.NewWriter(w)
	if names != nil {
		if err := out.Write(names); err != nil {
			return err
		}
	}
	rows, cols := a.Dims()
	cells := make([]string, cols)
	for i := range rows {
		for j := range cells {
			cells[j] = strconv.FormatFloat(a.At(i, j), 'g', -1, 64)
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// WriteMatrixMarket writes a as a general real array, with the digits of WriteCSV.
func WriteMatrixMarket(w io.Writer, a mat.Matrix) error {
	out := bufio.NewWriter(w)
	rows, cols := a.Dims()
	fmt.Fprintf(out, "%%%%MatrixMarket matrix array real general\n%d %d\n", rows, cols)
	for j := range cols {
		for i := range rows {
			if _, err := out.Write(append(strconv.AppendFloat(out.AvailableBuffer(), a.At(i, j), 'g', -1, 64),
				'\n')); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// WriteNPY writes a as a two-dimensional float64 array.
func WriteNPY(w io.Writer, a mat.Matrix) error {
	return writeNPY(w, MatrixArray("", a))
}

// writeNPY does without npyio, which gives an empty vector one entry and leaves the data unaligned.
func writeNPY(w io.Writer, a Array) error {
	shape, count := "", 1
	for _, n := range a.Shape {
		shape, count = shape+strconv.Itoa(n)+",", count*n
	}
	if count != len(a.Data) || a.Imag != nil && count != len(a.Imag) {
		return fmt.Errorf("array %s: %s cannot have the shape %s", a.Name, counted(len(a.Data), "entry"),
			shapeText(a.Shape))
	}
	descr := "<f8"
	if a.Imag != nil {
		descr = "<c16"
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, shape)
	const headerBytes = 118 // the data then begin at 128
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%s\x01\x00%c\x00%-*s\n", npyMagic, headerBytes, headerBytes-1, header)
	for k, x := range a.Data {
		entry := binary.LittleEndian.AppendUint64(out.AvailableBuffer(), math.Float64bits(x))
		if a.Imag != nil {
			entry = binary.LittleEndian.AppendUint64(entry, math.Float64bits(a.Imag[k]))
		}
		if _, err := out.Write(entry); err != nil {
			return err
		}
	}
	return out.Flush()
}

// VectorArray returns x as a one-dimensional array, which shares its memory.
func VectorArray(name string, x []float64) Array {
	return Array{Name: name, Shape: []int{len(x)}, Data: x, DType: Float64}
}

// MatrixArray returns a copy of a as a two-dimensional array.
func MatrixArray(name string, a mat.Matrix) Array {
	raw := mat.DenseCopyOf(a).RawMatrix()
	return Array{Name: name, Shape: []int{raw.Rows, raw.Cols}, Data: raw.Data, DType: Float64}
}

// WriteNPZ writes arrays as numpy.savez does: float64, or complex128 if they have Imag.
// The same arrays always give the same bytes.
func WriteNPZ(w io.Writer, arrays ...Array) error {
	archive := zip.NewWriter(w)
	for _, a := range arrays {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: a.Name + ".npy",
			Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)})
		if err != nil {
			return err
		}
		if err := writeNPY(member, a); err != nil {
			return err
		}
	}
	return archive.Close()
}
