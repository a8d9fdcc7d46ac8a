package matfile

import (
	"archive/zip"
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"time"

	"codeberg.org/sbinet/npyio/npy"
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
			if _, err := out.Write(append(strconv.AppendFloat(out.AvailableBuffer(), a.At(i, j), 'g', -1, 64), '\n')); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// WriteNPY writes a as a two-dimensional float64 array.
func WriteNPY(w io.Writer, a mat.Matrix) error {
	dense, ok := a.(*mat.Dense)
	if !ok {
		dense = mat.DenseCopyOf(a)
	}
	return writeNPY(w, dense)
}

func writeNPY(w io.Writer, value any) error {
	out := bufio.NewWriter(w)
	if err := npy.Write(out, value); err != nil {
		return err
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

// WriteNPZ writes float64 arrays as numpy.savez does. The same arrays always give the same bytes.
func WriteNPZ(w io.Writer, arrays ...Array) error {
	archive := zip.NewWriter(w)
	for _, a := range arrays {
		var value any
		switch n := len(a.Data); {
		case len(a.Shape) == 0 && n == 1:
			value = a.Data[0]
		case len(a.Shape) == 1 && n == a.Shape[0]:
			value = a.Data
		case len(a.Shape) == 2 && n == a.Shape[0]*a.Shape[1] && n > 0:
			value = mat.NewDense(a.Shape[0], a.Shape[1], a.Data)
		default:
			return fmt.Errorf("array %s: %s cannot be written with the shape %s", a.Name, counted(n, "entry"), shapeText(a.Shape))
		}
		member, err := archive.CreateHeader(&zip.FileHeader{Name: a.Name + ".npy", Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)})
		if err != nil {
			return err
		}
		if err := writeNPY(member, value); err != nil {
			return err
		}
	}
	return archive.Close()
}
