package matfile

import (
	"errors"
	"fmt"
	"slices"
)

// compressed is a sparse matrix by rows or by columns: line k has the entries from starts[k] to starts[k+1].
type compressed struct {
	entries
	starts, indices []int // from 0
	byColumn        bool
}

var errSparseIndices = damaged("sparse matrix", errors.New("its indices do not fit its size"))

// expand returns the dense form of s, whose indices are not trusted.
func (r *reader) expand(s compressed, rows, cols int, dtype DType) (*grid, error) {
	lines, length := rows, cols
	if s.byColumn {
		lines, length = cols, rows
	}
	if len(s.starts) != lines+1 || s.starts[0] != 0 || !slices.IsSorted(s.starts) || s.starts[lines] > min(len(s.indices), len(s.values)) {
		return nil, errSparseIndices
	}
	if !every(s.indices[:s.starts[lines]], func(index int) bool { return 0 <= index && index < length }) {
		return nil, errSparseIndices
	}
	g, err := r.zeros(rows, cols, dtype)
	if err != nil {
		return nil, err
	}
	for line := 0; line < lines && r.ctx.Err() == nil; line++ {
		for k := s.starts[line]; k < s.starts[line+1]; k++ {
			if s.byColumn {
				r.accumulate(g, s.indices[k], line, s.at(k))
			} else {
				r.accumulate(g, line, s.indices[k], s.at(k))
			}
		}
	}
	return g, r.ctx.Err()
}

// expandTriplets returns the dense form of entries at the places (is[k], js[k]), which count from base.
func (r *reader) expandTriplets(e entries, is, js []int, base, rows, cols int, dtype DType) (*grid, error) {
	if len(is) != len(e.values) || len(js) != len(e.values) {
		return nil, errSparseIndices
	}
	g, err := r.zeros(rows, cols, dtype)
	if err != nil {
		return nil, err
	}
	for k := range is {
		i, j := is[k]-base, js[k]-base
		if i < 0 || i >= rows || j < 0 || j >= cols {
			return nil, errSparseIndices
		}
		r.accumulate(g, i, j, e.at(k))
	}
	return g, nil
}

// asIndices converts stored numbers to indices; whatever cannot be one becomes -1.
func asIndices(values []float64) []int {
	indices := make([]int, len(values))
	for i, x := range values {
		if indices[i] = -1; 0 <= x && x <= ceiling && float64(int(x)) == x {
			indices[i] = int(x)
		}
	}
	return indices
}

// joinSciPySparse replaces the members that scipy.sparse.save_npz writes by the one matrix that they describe.
func (r *reader) joinSciPySparse(members []*member) ([]*member, error) {
	format, shape, data := findMember(members, "format"), findMember(members, "shape"), findMember(members, "data")
	if format == nil || !format.labels || len(format.shape) != 0 || shape == nil || data == nil {
		return members, nil
	}
	name, err := format.read()
	if err != nil {
		return nil, err
	}
	layout := name.words[0]
	parts, known := map[string][]string{"csr": {"indptr", "indices"}, "csc": {"indptr", "indices"}, "coo": {"row", "col"}}[layout]
	if !known {
		return nil, fmt.Errorf("SciPy's sparse format %s is not supported; convert it with: scipy.sparse.save_npz('data.npz', x.tocsr())", quote(layout))
	}
	size, err := readIndices(shape)
	if err != nil || len(size) != 2 || min(size[0], size[1]) < 0 {
		return nil, damaged("sparse matrix", errors.New("its shape is not that of a matrix"))
	}
	m := &member{name: "data", shape: size, stored: "SciPy sparse " + layout + " " + data.stored, unusable: data.unusable}
	m.load = func() (*grid, error) {
		if _, err := r.Limits.checkShape(size...); err != nil {
			return nil, err
		}
		var indices [2][]int
		for i, part := range parts {
			if indices[i], err = readIndices(findMember(members, part)); err != nil {
				return nil, err
			}
		}
		stored, err := data.load()
		if err != nil {
			return nil, err
		}
		if layout == "coo" {
			return r.expandTriplets(stored.entries, indices[0], indices[1], 0, size[0], size[1], stored.dtype)
		}
		return r.expand(compressed{stored.entries, indices[0], indices[1], layout == "csc"}, size[0], size[1], stored.dtype)
	}
	return []*member{m}, nil
}

func readIndices(m *member) ([]int, error) {
	if m == nil || m.unusable != nil {
		return nil, errSparseIndices
	}
	g, err := m.read()
	if err != nil {
		return nil, err
	}
	return asIndices(g.values), nil
}
