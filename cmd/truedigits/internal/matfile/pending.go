package matfile

import (
	"bytes"
	"errors"
	"io"
)

var errPending = errors.New("this format is not supported yet")

func isMAT(head []byte) bool                                      { return bytes.HasPrefix(head, []byte("MATLAB 5")) }
func startsLiteral([]line) bool                                   { return false }
func looksLikeLIBSVM([]line) bool                                 { return false }
func (l *lineReader) readLIBSVM() (*grid, error)                  { return nil, errPending }
func (l *lineReader) readLiteral() (*grid, error)                 { return nil, errPending }
func (r *reader) matMembers(*io.SectionReader) ([]*member, error) { return nil, errPending }
func (r *reader) joinSciPySparse(m []*member) ([]*member, error)  { return m, nil }

// readDelimited reads comma-separated numbers under an optional header.
func (l *lineReader) readDelimited() (*grid, error) {
	l.noteFormat("comma-separated text")
	g := &grid{dtype: Text, selected: true}
	var c *columns
	var t targetCells
	for at, ok := l.next(); ok; at, ok = l.next() {
		cells := bytes.Split(at.text, []byte(","))
		if c == nil {
			c = &columns{roles: make([]role, len(cells))}
			if classify(cells[0]) == wordCell {
				for _, cell := range cells {
					c.names = append(c.names, cleanName(cell))
				}
			}
			if err := l.assignRoles(c, l.TargetKind != NoTarget); err != nil {
				return nil, err
			}
			if g.cols, g.names = c.features(); c.names != nil {
				continue
			}
		}
		if len(cells) != len(c.roles) {
			return nil, at.errorf("it has %d cells, not %d", len(cells), len(c.roles))
		}
		for j, cell := range cells {
			var x number
			var err error
			if c.roles[j] == target {
				err = l.addTarget(&t, cell)
			} else if c.roles[j] == feature {
				x, err = l.numbers.entry(cell)
				g.add(x)
			}
			if err != nil {
				return nil, at.errorf("%s: %w", c.label(j), err)
			}
		}
		g.rows++
	}
	if l.err == nil && l.TargetKind != NoTarget {
		g.target, l.err = l.finishTarget(c.targetName(), &t)
	}
	return g, l.err
}
