package matfile

import (
	"context"
	"io"
)

// ReadBlocks reads the matrix in the file at path as Read does, and hands it to each in blocks of at most
// that many rows, in order. A block has its numbers, names and type, and belongs to each. An error of each
// ends the reading, and is returned as it is. A later block may still turn out to be bad.
//
// An .npy file of real numbers and delimited text take only the memory of one block, and the limit on
// entries holds for a block. Other formats, labels, --factor and --numeric-only need the whole file in memory.
// The table that is returned says how the file was read, and holds no numbers.
// Only a batch, where that is allowed, is returned whole and not handed to each.
func ReadBlocks(ctx context.Context, path string, o Options, rows int, each func(block *Table) error) (*Table, error) {
	o.KeepSparse = false
	var stopped error
	sink := &blockSink{rows: max(rows, 1), each: func(block *Table) error {
		stopped = each(block)
		return stopped
	}}
	account, err := withReader(ctx, path, o, func(r *reader) (*Table, error) {
		r.blocks = sink
		return r.table()
	})
	if stopped != nil {
		return nil, stopped
	}
	return account, err
}

// blockSink is where the blocks go.
type blockSink struct {
	rows int
	each func(*Table) error
}

// streams says whether rows may be handed on as they come, since none depends on those that follow.
func (r *reader) streams() bool {
	return r.blocks != nil && r.TargetKind != LabelTarget && len(r.Factors) == 0 && !r.NumericOnly
}

// deliver arranges the rows that g holds, hands them on, and empties g for those that follow.
func (r *reader) deliver(g *grid) error {
	if err := r.prepare(g); err != nil {
		return err
	}
	block := *g
	g.firstRow += g.rows
	g.rows = 0
	g.entries, g.rowNames = entries{}, nil
	t, err := r.arranged(&block)
	if t == nil || err != nil {
		return err
	}
	for from := 0; from < block.rows; from += r.blocks.rows {
		if err := r.blocks.each(t.rows(from, min(from+r.blocks.rows, block.rows))); err != nil {
			return err
		}
	}
	return nil
}

// streamsNPY says whether the array can be read a block at a time. One in Fortran order needs a file that can seek.
func (r *reader) streamsNPY(h npyHeader) bool {
	return r.streams() && len(h.shape) == 2 && h.shape[1] > 0 && h.kind != 'c' && h.size <= 8 &&
		(!h.fortran || r.src.file != nil)
}

// streamNPY delivers all rows of the array, and returns the empty grid that they went through.
func (r *reader) streamNPY(h npyHeader) (*grid, error) {
	rows, cols := h.shape[0], h.shape[1]
	if _, err := r.Limits.checkShape(min(rows, r.blocks.rows), cols); err != nil {
		return nil, err
	}
	if rows > ceiling/cols {
		return nil, r.Limits.tooManyEntries()
	}
	p := r.afterHeader(h.bytes)
	if err := p.checkHolds(rows*cols, h.size); err != nil {
		return nil, err
	}
	g := &grid{cols: cols, dtype: h.dtype()}
	for g.firstRow < rows {
		g.rows = min(r.blocks.rows, rows-g.firstRow)
		var err error
		if h.fortran {
			err = r.readByColumns(payload{r.columnPieces(h, g), p.size, true}, h.element, g)
		} else {
			g.entries, err = r.readElements(p, h.element, g.rows*cols)
		}
		if err != nil {
			return nil, err
		}
		if err := r.deliver(g); err != nil {
			return nil, err
		}
	}
	if h.fortran {
		return g, checkEnd(io.NewSectionReader(r.src.file, int64(h.bytes+rows*cols*h.size), 1))
	}
	return g, checkEnd(p)
}

// columnPieces joins what each column of an array in Fortran order has of the rows of g.
func (r *reader) columnPieces(h npyHeader, g *grid) io.Reader {
	pieces := make([]io.Reader, g.cols)
	for j := range pieces {
		start := h.bytes + (j*h.shape[0]+g.firstRow)*h.size
		pieces[j] = io.NewSectionReader(r.src.file, int64(start), int64(g.rows*h.size))
	}
	return io.MultiReader(pieces...)
}
