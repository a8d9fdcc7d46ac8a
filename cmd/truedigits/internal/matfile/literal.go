package matfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

var (
	assignment   = pattern(`^\s*(?:[A-Za-z_][\w.]*\s*=|>>>?(?:\s*[A-Za-z_]\w*\s*=)?|Out\[\d+\]:)\s*`)
	literalStart = pattern(`^(?:[A-Za-z_][\w.]*\(\s*)*(?:\[\s*\[|(?:[\[{]|\(\s*\(|\([^()]*, )[\s\[{(]*` +
		`(?:$|[-+−.\d\]]|"-?\d|"?(?i:nan|inf|infinity|null|none|true|false)\b|(?:np\.\w+|array|tensor)\())`)
	keywords = pattern(`^(?:\s*(?:dtype|device|grad_fn|requires_grad)\s*=[^,()]*,?)+`)
	// wrappers are the functions that leave the numbers in them as they are, up to rounding.
	wrappers = []string{"array", "asarray", "matrix", "Matrix", "tensor", "Array", "float64", "float32", "int64",
		"int32", "double", "single"}
)

// startsLiteral says whether the text begins as a pasted array does.
func startsLiteral(text []byte) bool {
	return literalStart().Match(bytes.TrimSpace(text[len(assignment().Find(text)):]))
}

// literalReader reads an array as Python, NumPy, PyTorch, JSON, MATLAB, Julia or Mathematica write it.
type literalReader struct {
	*lineReader
	grid      *grid
	open      []opening
	depth     int  // of the brackets, not counting calls
	leafDepth int  // where the numbers are
	finished  bool // the outermost bracket of a whole matrix has closed
	inRow     int  // entries so far
	last      byte // the last punctuation, or '0' after a number
	wrapped   bool // a line of a flat list ended with a comma
	matlab    bool // a semicolon has ended a row
	called    bool // it is the argument of a Python function
	single    bool
}

// opening is a bracket or a call that has not closed yet.
type opening struct {
	closer byte
	isCall bool
}

func (l *lineReader) readLiteral() (*grid, error) {
	p := &literalReader{lineReader: l, grid: &grid{dtype: Text}}
	l.noteFormat("array literal")
	for at, ok := l.next(); ok; at, ok = l.next() {
		if isComment(at.text) {
			continue
		}
		if p.last == 0 {
			at.text = at.text[len(assignment().Find(at.text)):]
		}
		if err := p.readLine(at.text); err != nil {
			return nil, at.errorf("%w", err)
		}
	}
	g := p.grid
	switch {
	case l.err != nil:
		return nil, l.err
	case len(p.open) > 0:
		return nil, fmt.Errorf("the text ends before the closing %c; paste the whole array",
			p.open[len(p.open)-1].closer)
	case p.wrapped && !p.matlab && g.rows > 1 && g.cols > 1:
		return nil, errors.New("the lines may be the rows of a matrix or one long list; end each row with ; " +
			"or put the list on one line")
	case p.called && p.leafDepth == 1 && g.rows == 1:
		g.rows, g.cols, g.oneD = g.cols, 1, true
	}
	if p.single {
		l.note("rounded to float32 as it says")
		for i, x := range g.values {
			g.set(i, number{value: float64(float32(x))})
		}
	}
	return g, nil
}

func (p *literalReader) readLine(text []byte) error {
	text = []byte(strings.ReplaceAll(toUnicode(string(text)), "\u00a0", " "))
	continued := false
	for steps := 1; ; steps++ {
		if text = bytes.TrimLeft(text, " \t"); len(text) == 0 || text[0] == '#' || text[0] == '%' {
			break
		}
		if steps%4096 == 0 && p.ctx.Err() != nil {
			return p.ctx.Err()
		}
		used, err := 1, error(nil)
		switch end := bytes.IndexAny(text, " \t,;[](){}"); {
		case end == 0:
			err = p.punctuation(text[0])
		case bytes.HasPrefix(text, []byte("...")) && p.depth <= 1 && p.leafDepth <= 1 && !p.called &&
			len(bytes.TrimSpace(text)) == 3:
			used, continued = len(text), true
		case end < 0:
			used, err = p.word(text, nil)
		default:
			used, err = p.word(text[:end], text)
		}
		if err != nil {
			return err
		}
		text = text[used:]
	}
	if p.depth != 1 || p.leafDepth != 1 || p.called || continued {
		return nil
	}
	p.wrapped = p.wrapped || p.last == ','
	return p.endRow()
}

// word takes a number, a function's name or its keyword arguments from the start of text, and returns their length.
func (p *literalReader) word(word, text []byte) (int, error) {
	if len(text) > len(word) && text[len(word)] == '(' && classify(word) == wordCell {
		name := string(word[bytes.LastIndexByte(word, '.')+1:])
		if !slices.Contains(wrappers, name) || len(p.open) > 8 {
			return 0, fmt.Errorf("%s is code, which is not run; paste only the array", quote(string(word)+"(…)"))
		}
		p.single = p.single || name == "float32" || name == "single"
		p.called = p.called || p.depth == 0 && name != "single" && name != "double"
		p.open, p.last = append(p.open, opening{')', true}), '('
		return len(word) + 1, nil
	}
	if n := len(p.open); n > 0 && p.open[n-1].isCall && p.last == ',' {
		arguments := keywords().Find(text)
		if arguments == nil {
			return 0, fmt.Errorf("the argument %s is not understood; paste only the array", quote(word))
		}
		if p.single = p.single || bytes.Contains(arguments, []byte("float32")); bytes.Contains(arguments,
			[]byte("float16")) {
			p.warn("the literal says float16, but its digits are read as float64; " +
				"save it with numpy.save to keep its values")
		}
		return len(arguments), nil
	}
	return len(word), p.entry(word)
}

func (p *literalReader) entry(word []byte) error {
	if p.leafDepth == 0 {
		p.leafDepth = p.depth
	}
	switch {
	case string(word) == "..." || string(word) == "…":
		return errors.New(`"..." stands for entries that were not printed; ` + fromPrintout)
	case p.depth == 0 || p.finished:
		return fmt.Errorf("%s stands outside the array; "+
			"keep one array, and nothing else, in the file, or give --input-format csv", quote(word))
	case p.depth > 2:
		return fmt.Errorf("the array is %d-D, not a matrix; %s", p.depth, fromManyAxes)
	case p.depth != p.leafDepth:
		return fmt.Errorf("%s is not inside as many brackets as the entries before it; correct the brackets",
			quote(word))
	}
	x, err := p.numbers.entry(word)
	if err != nil {
		return fmt.Errorf("row %d, column %d: %w", p.grid.rows+1, p.inRow+1,
			withRemedy(err, "write every entry as a number"))
	}
	if err := p.reserve(&p.grid.entries, 1, 0); err != nil {
		return err
	}
	p.grid.add(x)
	p.inRow, p.last = p.inRow+1, '0'
	return nil
}

func (p *literalReader) punctuation(b byte) error {
	previous := p.last
	switch p.last = b; b {
	case ',':
		if strings.IndexByte(",;[({", previous) >= 0 {
			return fmt.Errorf("row %d, column %d: the entry is empty; fill it in", p.grid.rows+1, p.inRow+1)
		}
		return nil
	case ';':
		if p.depth > 1 {
			return errors.New("a semicolon inside inner brackets makes blocks, which are not put together; " +
				"write out the rows")
		}
		p.matlab = p.matlab || p.depth == 1
		return p.endRow()
	case '[', '(', '{':
		if p.depth++; p.depth > 32 {
			return errors.New("the brackets are nested past any limit; a matrix needs two levels")
		}
		p.open = append(p.open, opening{closer: "])}"[strings.IndexByte("[({", b)]})
		return nil
	}
	n := len(p.open) - 1
	if n < 0 || p.open[n].closer != b {
		return fmt.Errorf("%c closes nothing; correct the brackets", b)
	}
	closed := p.open[n]
	if p.open = p.open[:n]; closed.isCall {
		return nil
	}
	if p.depth--; p.depth == 1 && strings.IndexByte("[({", previous) >= 0 {
		return fmt.Errorf("row %d is empty; fill it in or remove it", p.grid.rows+1)
	}
	// Flat lists may follow one another as rows.
	p.finished = p.finished || p.depth == 0 && (p.leafDepth > 1 || p.matlab || p.called)
	return p.endRow()
}

func (p *literalReader) endRow() error {
	g := p.grid
	switch {
	case p.inRow == 0:
		return nil
	case g.rows > 0 && p.inRow != g.cols:
		return fmt.Errorf("row %d has %s, but row 1 has %d; "+
			"correct it or, if this is one long list, put it on one line", g.rows+1, counted(p.inRow, "entry"), g.cols)
	}
	g.rows, g.cols, p.inRow = g.rows+1, p.inRow, 0
	return nil
}
